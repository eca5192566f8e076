#include "volume/pipeline/job_event.hpp"
#include "volume/io/files/json.hpp"

namespace vxs {

namespace {

constexpr auto kEventNames =
    std::to_array<std::string_view>({"progress", "notice", "error", "rank", "started", "done",
                                     "unchanged", "skipped", "failed", "table", "key"});

}  // namespace

std::string_view nameOf(JobEvent::Kind kind) {
  return kEventNames.at(static_cast<std::size_t>(kind));
}

std::string toJsonLine(const JobEvent& event) {
  return toText({{"event", nameOf(event.kind)},
                 {"text", event.text},
                 {"path", event.path},
                 {"fraction", event.fraction}});
}

std::optional<JobEvent> parseJobEvent(std::string_view line) {
  try {
    const SortedJson json = SortedJson::parse(line);
    JobEvent event{{}, json.at("text"), json.at("path").get<Path>(), json.at("fraction")};
    EnumByName<kEventNames>::from_json(json.at("event"), event.kind);
    return event;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace vxs
