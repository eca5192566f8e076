/* Debian compiles HDF5's static library for programs, and so it addresses `stdout` and `stderr` in
 * a way that a shared library cannot. The linker's --wrap leads it to these copies. */

#include <stdio.h>

extern FILE* __real_stdout;
extern FILE* __real_stderr;
__attribute__((visibility("hidden"))) FILE* __wrap_stdout;
__attribute__((visibility("hidden"))) FILE* __wrap_stderr;

__attribute__((constructor(101))) static void copyStreams(void) {
  __wrap_stdout = __real_stdout;
  __wrap_stderr = __real_stderr;
}
