#pragma once

#include <functional>
#include <string>
#include <vector>

namespace vxs::app {

/// Runs the body of a `main`, and turns what it throws into a message on standard error and an exit
/// status: 1 if the input or the work failed, 2 for wrong usage.
int reportFailures(const std::function<int()>& body);

/// Prints `kind: text` to stderr in one write, so that lines from several processes do not mix.
void printLine(std::string_view kind, std::string_view text);
void printNotices(const std::vector<std::string>& notices);

/// While this object lives, the notices of every thread go to `take` and are not printed.
class NoticeRedirect {
 public:
  using Taker = std::function<void(const std::string& notice)>;

  explicit NoticeRedirect(Taker take);
  NoticeRedirect(const NoticeRedirect&) = delete;
  NoticeRedirect& operator=(const NoticeRedirect&) = delete;
  ~NoticeRedirect();

 private:
  Taker earlier_;
};

/// While this object lives, it records a copy of each notice and passes the notice on.
class NoticeLog {
 public:
  NoticeLog();
  const std::vector<std::string>& notices() const { return notices_; }

 private:
  std::vector<std::string> notices_;
  NoticeRedirect redirect_;
};

}  // namespace vxs::app
