#include "app/batch/task.hpp"

#include <array>

#include "volume/io/files/json.hpp"

namespace vxs {

inline constexpr std::array<std::string_view, 4> kStatusNames{"new", "started", "failed", "done"};
template <>
struct CheckedConversion<app::batch::Record::Status> : EnumByName<kStatusNames> {};

}  // namespace vxs

namespace vxs::app::batch {
namespace {

// Text that may not be UTF-8 is converted as a `Path`, which keeps every byte.
using Json = SortedJson;

std::string toName(const Json& json) {
  std::string name = json.get<Path>();
  requirePossible(isPlainName(name), "name");
  return name;
}

}  // namespace

// The library finds these by argument-dependent lookup, which skips unnamed namespaces.
// NOLINTBEGIN(readability-identifier-naming, misc-use-anonymous-namespace)
static void to_json(Json& json, const MeasureCells& measure) {
  json = {
      {"name", Path(measure.name)}, {"cells", Path(measure.cells)}, {"figures", measure.figures}};
}

static void from_json(const Json& json, MeasureCells& measure) {
  measure = {json.at("name").get<Path>(), json.at("cells").get<Path>()};
  readIfPresent(json, "figures", measure.figures);
}

static void to_json(Json& json, const Record& record) {
  json = {{"source", record.source},       {"sourceFromOut", record.sourceFromOut},
          {"folder", Path(record.folder)}, {"status", record.status},
          {"reason", Path(record.reason)}, {"stamp", record.fingerprint},
          {"onGpu", record.onGpu},         {"outputs", Json::array()},
          {"measures", record.measures},   {"notices", record.notices}};
  for (const auto& [name, written] : record.outputs)
    json["outputs"].push_back(
        {{"name", Path(name)}, {"stamp", written.fingerprint}, {"checksum", written.checksum}});
}

static void from_json(const Json& json, Record& record) {
  record = {json.at("source").get<Path>(),
            json.at("sourceFromOut").get<Path>(),
            toName(json.at("folder")),
            json.at("status"),
            json.at("reason").get<Path>(),
            json.at("stamp"),
            json.at("onGpu")};
  for (const Json& output : json.at("outputs"))
    record.outputs[toName(output.at("name"))] = {output.at("stamp"), output.value("checksum", "")};
  json.at("measures").get_to(record.measures);
  readIfPresent(json, "notices", record.notices);
}

static void to_json(Json& json, const Task& task) {
  json = {{"row", task.row},
          {"input", task.input},
          {"record", task.record},
          {"companions", task.companions}};
}

static void from_json(const Json& json, Task& task) {
  task = {json.at("row"), json.at("input").get<Path>(), json.at("record").get<Record>(),
          json.at("companions").get<Companions>()};
}
// NOLINTEND(readability-identifier-naming, misc-use-anonymous-namespace)

std::string encode(const Record& record) { return toText(record, 1); }

std::string encode(const Task& task) { return toText(task); }

std::string encode(const Report& report) {
  return toText({{"ended", report.ended},
                 {"unchanged", report.unchanged},
                 {"declined", report.declined},
                 {"farewell", report.stopReason}});
}

std::optional<Record> decodeRecord(const std::string& text) {
  try {
    return Json::parse(text).get<Record>();
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

Task decodeTask(const std::string& text) { return Json::parse(text).get<Task>(); }

Report decodeReport(const std::string& text) {
  const Json json = Json::parse(text);
  Report report{.unchanged = json.at("unchanged"), .stopReason = json.at("farewell")};
  json.at("ended").get_to(report.ended);
  json.at("declined").get_to(report.declined);
  return report;
}

bool isPlainName(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

}  // namespace vxs::app::batch
