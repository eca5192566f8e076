#include "app/common/process_setup.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace vxs::app {
namespace {

/// Opens /dev/null on closed standard streams, as the next file opened would otherwise take that
/// descriptor and receive the output. It is read-only, so a write to such a stream still fails.
void occupyClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

/// Each of the allocator's arenas reserves 64 MB of addresses, which count against `ulimit -v`.
void economiseOnAddresses() {
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, 1);
}

}  // namespace

void setUpProcess() {
  occupyClosedStreams();
  economiseOnAddresses();
  // A closed pipe or a limit on the size of files then fails the write, like a full disk.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

}  // namespace vxs::app
