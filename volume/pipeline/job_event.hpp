#pragma once

#include <optional>
#include "volume/io/files/input_file.hpp"

namespace vxs {

/// Something that a running command reports. A child process sends each event to the window as one
/// line of JSON on its standard error.
struct JobEvent {
  enum class Kind {
    Progress,
    Notice,
    Error,
    Rank,
    Started,
    Done,
    Unchanged,
    Skipped,
    Failed,
    Table,
    Key
  };

  Kind kind = Kind::Notice;
  std::string text = {};
  /// The input of a batch that the event is about, or the table or key that was written.
  Path path = {};
  double fraction = 0;  ///< For `Progress`, the completed share of the current stage.
};

std::string_view nameOf(JobEvent::Kind kind);
/// Formats an event as JSON, without a line break.
std::string toJsonLine(const JobEvent& event);
/// Returns nothing for a line that is not an event, such as a message from a library.
std::optional<JobEvent> parseJobEvent(std::string_view line);

}  // namespace vxs
