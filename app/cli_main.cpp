#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "app/common/process_setup.hpp"
#include "app/common/report.hpp"
#include "app/options/command_line.hpp"
#include "volume/io/dicom/image.hpp"

namespace {

vxs::Progress progress;

/// The first signal cancels the work, so that no partial output is left. A second one kills.
void cancelOnSignals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { progress.cancel(); };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  std::signal(SIGHUP, SIG_IGN);  // the work goes on when its terminal is closed
}

/// Prints the current stage's progress every half second. On a terminal it rewrites one line; for a
/// program that reads the output, it prints a new line each time.
void showProgress(const std::stop_token& stop) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  constexpr std::chrono::milliseconds kInterval{500};
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wakeUp;
  bool shown = false;
  while (!wakeUp.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    if (vxs::app::reportsJson()) {
      vxs::app::report({.kind = vxs::JobEvent::Kind::Progress, .fraction = progress.fraction()});
      continue;
    }
    // Unlike fmt::print, fputs does not throw when the reader has closed the pipe.
    std::fputs(fmt::format("working: {:3.0f}%{}", 100 * progress.fraction(), terminal ? '\r' : '\n')
                   .c_str(),
               stderr);
    shown = terminal;
  }
  if (shown) std::fputs("\x1B[K", stderr);
}

}  // namespace

int main(int count, char** arguments) {
  vxs::app::setUpProcess();
  vxs::dicom::skipPrivateDictionary();
  return vxs::app::reportFailures([&] {
    if (const auto request = vxs::app::parseCliArguments(count, arguments)) {
      cancelOnSignals();
      std::jthread meter;
      const bool watched = isatty(STDERR_FILENO) != 0 || vxs::app::reportsJson() ||
                           std::getenv("VOXELSMITH_PROGRESS") != nullptr;
      const bool hasInput = !request->input.empty() || !request->batch.folder.empty();
      if (watched && hasInput) meter = std::jthread(showProgress);
      request->command(*request, progress);
    }
    return 0;
  });
}
