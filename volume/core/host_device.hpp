#pragma once

/// Marks arithmetic that is written once and compiled for both the CPU and the GPU.
#ifdef __CUDACC__
#define VXS_HOST_DEVICE __host__ __device__ __forceinline__
#define VXS_UNROLL _Pragma("unroll")
#else
#define VXS_HOST_DEVICE inline __attribute__((always_inline))
#define VXS_UNROLL _Pragma("GCC unroll 32")
#endif
