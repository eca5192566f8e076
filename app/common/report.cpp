#include "app/common/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "volume/io/files/input_file.hpp"

namespace vxs::app {
namespace {

NoticeRedirect::Taker redirect;

}  // namespace

void printLine(std::string_view kind, std::string_view text) {
  const char* overProgress = isatty(STDERR_FILENO) != 0 ? "\r\x1B[K" : "";
  std::fputs(fmt::format("{}{}: {}\n", overProgress, kind, text).c_str(), stderr);
}

int reportFailures(const std::function<int()>& body) {
  try {
    const int status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw FileError("standard output", "cannot write", errno);
    return status;
  } catch (const UsageError& error) {
    printLine("error", error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    printLine("error", "out of memory");
  } catch (const std::exception& error) {
    printLine("error", error.what());
  }
  return 1;
}

void printNotices(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices)
    redirect ? redirect(notice) : printLine("notice", notice);
}

NoticeRedirect::NoticeRedirect(Taker take) : earlier_(std::exchange(redirect, std::move(take))) {}

NoticeRedirect::~NoticeRedirect() { redirect = std::move(earlier_); }

NoticeLog::NoticeLog()
    : redirect_([this, onwards = redirect](const std::string& notice) {
        notices_.push_back(notice);
        onwards ? onwards(notice) : printLine("notice", notice);
      }) {}

}  // namespace vxs::app
