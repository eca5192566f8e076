#pragma once

#include <functional>
#include <string_view>
#include "volume/pipeline/job_event.hpp"

namespace vxs::app {

/// Runs the body of a `main`, and turns what it throws into a message on standard error and an exit
/// status: 1 if the input or the work failed, 2 for wrong usage.
int reportFailures(const std::function<int()>& body);

/// Whether events are written as JSON lines for a program to read, which `VOXELSMITH_EVENTS=json`
/// asks for.
bool reportsJson();

/// Writes an event to standard error in one piece, so that the lines of several processes do not
/// mix. As text, it is `kind: path: text`, with `heading` in place of the kind if it is given.
void report(const JobEvent& event, std::string_view heading = {});

void printNotice(const std::string& notice);

}  // namespace vxs::app
