# The builds of scripts/check-sanitizers, scripts/fuzz and scripts/coverage.

if(VOXELSMITH_INSTRUMENT STREQUAL "address")
  set(flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # libFuzzer follows the parsers alone, as its counters would slow the kernels' tests.
  add_compile_options($<$<IN_LIST:$<TARGET_PROPERTY:NAME>,voxelsmith_volume$<SEMICOLON>voxelsmith_gl>:-fsanitize=fuzzer-no-link>
                      -fsanitize-coverage-allowlist=${CMAKE_CURRENT_LIST_DIR}/parsers.txt)
elseif(VOXELSMITH_INSTRUMENT STREQUAL "thread")
  set(flags -fsanitize=thread)
elseif(VOXELSMITH_INSTRUMENT STREQUAL "coverage")
  set(flags -fprofile-instr-generate -fcoverage-mapping)
elseif(VOXELSMITH_INSTRUMENT)
  message(FATAL_ERROR "VOXELSMITH_INSTRUMENT must be address, thread or coverage.")
endif()

if(VOXELSMITH_INSTRUMENT)
  add_compile_options(${flags} -gline-tables-only -w)  # warnings are checked with GCC
  add_link_options(${flags})
endif()
