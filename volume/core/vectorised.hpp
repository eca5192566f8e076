#pragma once

/// Compiles a function once for each generation of x86-64 vector instructions. The loader picks the
/// best that the machine has, so one binary runs everywhere. Callees are inlined, because they
/// would otherwise be compiled for the baseline instructions only.
#if defined(__x86_64__) && !defined(__clang__)
#define VXS_VECTORISED \
  __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VXS_VECTORISED
#endif
