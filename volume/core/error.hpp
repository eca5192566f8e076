#pragma once

#include <stdexcept>

namespace vxs {

/// The base class of failures that are shown to the user. The message has at most three lines, and
/// names the file or parameter at fault.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request itself is wrong: a misspelt step, a missing unit, an unknown output format.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// An engine ran out of memory. Freeing checkpoints and trying again may succeed.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// Thrown by a task whose `Progress` was cancelled.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace vxs
