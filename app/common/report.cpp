#include "app/common/report.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "volume/io/files/input_file.hpp"

namespace vxs::app {

bool reportsJson() {
  const char* format = std::getenv("VOXELSMITH_EVENTS");
  return format != nullptr && std::string_view(format) == "json";
}

void report(const JobEvent& event, std::string_view heading) {
  std::string line(heading.empty() ? nameOf(event.kind) : heading);
  if (!event.path.empty()) line += ": " + displayName(event.path);
  if (!event.text.empty()) line += ": " + event.text;
  if (isatty(STDERR_FILENO) != 0) line.insert(0, "\r\x1B[K");  // erases the progress line
  std::fputs(((reportsJson() ? toJsonLine(event) : line) + '\n').c_str(), stderr);
}

void printNotice(const std::string& notice) { report({JobEvent::Kind::Notice, notice}); }

int reportFailures(const std::function<int()>& body) {
  try {
    const int status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw FileError("standard output", "cannot write", errno);
    return status;
  } catch (const UsageError& error) {
    report({JobEvent::Kind::Error, error.what()});
    return 2;
  } catch (const std::bad_alloc&) {
    report({JobEvent::Kind::Error, "out of memory"});
  } catch (const std::exception& error) {
    report({JobEvent::Kind::Error, error.what()});
  }
  return 1;
}

}  // namespace vxs::app
