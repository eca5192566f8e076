#pragma once

#include "app/common/request.hpp"

namespace vxs::app {

// Both parsers return nullopt after printing help or the version, and may throw a `UsageError`.
std::optional<Request> parseCliArguments(int count, const char* const* arguments);
std::optional<Request> parseWindowArguments(int count, const char* const* arguments);

}  // namespace vxs::app
