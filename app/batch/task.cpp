#include "app/batch/task.hpp"

#include <algorithm>
#include <array>

#include "volume/document/json_records.hpp"

namespace vxs::app::batch {
namespace {

using records::Json;
using records::ofBytes;
using records::toBytes;

constexpr std::array<std::string_view, 4> kStatusNames{"new", "started", "failed", "done"};

std::string toName(const Json& json) {
  std::string name = toBytes(json);
  if (!isPlainName(name)) throw std::invalid_argument("an impossible name");
  return name;
}

Record::Status toStatus(const Json& json) {
  const auto* found = std::ranges::find(kStatusNames, json.get<std::string>());
  if (found == kStatusNames.end()) throw std::invalid_argument("an impossible status");
  return static_cast<Record::Status>(found - kStatusNames.begin());
}

Json of(const Record& record) {
  Json outputs = Json::array();
  for (const auto& [name, written] : record.outputs)
    outputs.push_back(
        {{"name", ofBytes(name)}, {"stamp", written.fingerprint}, {"checksum", written.checksum}});
  Json measures = Json::array();
  for (const auto& [name, cells] : record.measures)
    measures.push_back({{"name", ofBytes(name)}, {"cells", ofBytes(cells)}});
  return {{"source", ofBytes(record.source)},
          {"sourceFromOut", ofBytes(record.sourceFromOut)},
          {"folder", ofBytes(record.folder)},
          {"status", kStatusNames.at(static_cast<std::size_t>(record.status))},
          {"reason", ofBytes(record.reason)},
          {"stamp", record.fingerprint},
          {"onGpu", record.onGpu},
          {"outputs", outputs},
          {"measures", measures},
          {"notices", record.notices}};
}

Record toRecord(const Json& json) {
  Record record{toBytes(json.at("source")),
                toBytes(json.at("sourceFromOut")),
                toName(json.at("folder")),
                toStatus(json.at("status")),
                toBytes(json.at("reason")),
                json.at("stamp"),
                json.at("onGpu")};
  for (const Json& output : json.at("outputs"))
    record.outputs[toName(output.at("name"))] = {output.at("stamp"), output.value("checksum", "")};
  for (const Json& measure : json.at("measures"))
    record.measures.push_back({toBytes(measure.at("name")), toBytes(measure.at("cells"))});
  record.notices = json.value("notices", std::vector<std::string>());
  return record;
}

Json of(const Task& task) {
  return {{"row", task.row}, {"input", ofBytes(task.input)}, {"record", of(task.record)}};
}

Task toTask(const Json& json) {
  return {json.at("row"), toBytes(json.at("input")), toRecord(json.at("record"))};
}

}  // namespace

std::string encode(const Record& record) { return records::toText(of(record), 1); }

std::string encode(const Task& task) { return records::toText(of(task)); }

std::string encode(const Report& report) {
  return records::toText({{"ended", report.ended ? of(*report.ended) : Json()},
                          {"unchanged", report.unchanged},
                          {"declined", report.declined ? Json(*report.declined) : Json()},
                          {"farewell", report.stopReason}});
}

std::optional<Record> decodeRecord(const std::string& text) {
  try {
    return toRecord(Json::parse(text));
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

Task decodeTask(const std::string& text) { return toTask(Json::parse(text)); }

Report decodeReport(const std::string& text) {
  const Json json = Json::parse(text);
  Report report{.unchanged = json.at("unchanged"), .stopReason = json.at("farewell")};
  if (const Json& task = json.at("ended"); !task.is_null()) report.ended = toTask(task);
  if (const Json& row = json.at("declined"); !row.is_null())
    report.declined = row.get<std::size_t>();
  return report;
}

bool isPlainName(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

}  // namespace vxs::app::batch
