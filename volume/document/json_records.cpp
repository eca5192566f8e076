#include "volume/document/json_records.hpp"

#include <glm/geometric.hpp>

#include "volume/io/dicom/origin.hpp"

namespace vxs {
namespace {

std::string toLine(const SortedJson& json) { return printable(json.get<std::string>()); }

std::vector<std::string> toLines(const SortedJson& json) {
  std::vector<std::string> lines;
  for (const SortedJson& line : json) lines.push_back(toLine(line));
  return lines;
}

ValueRange toRange(const SortedJson& json) {
  const auto range = json.get<ValueRange>();
  requirePossible(range.low <= range.high, "range");
  return range;
}

LevelRange toLevels(const SortedJson& json) {
  const ValueRange range = toRange(json);
  requirePossible(range.low >= 0 && range.high <= kMaxLevel, "padding");
  return {static_cast<int>(range.low), static_cast<int>(range.high)};
}

}  // namespace

// The library finds these by argument-dependent lookup, which skips unnamed namespaces.
// NOLINTBEGIN(readability-identifier-naming, misc-use-anonymous-namespace)
namespace dicom {

static void to_json(SortedJson& json, const ImageReference& image) {
  json = {{"class", image.classUid},
          {"instance", image.instanceUid},
          {"frame", image.frameNumber},
          {"position", image.position}};
  if (!image.pet.empty()) json["pet"] = image.pet;
}

static void from_json(const SortedJson& json, ImageReference& image) {
  image = {json.at("class"), json.at("instance"), json.at("frame"),
           json.at("position").get<glm::dvec3>(), json.value("pet", PetAttributes())};
}

}  // namespace dicom

static void to_json(SortedJson& json, const CodedConcept& term) {
  json = {term.scheme, term.value, term.meaning};
}

static void from_json(const SortedJson& json, CodedConcept& term) {
  term = {toLine(json.at(0)), toLine(json.at(1)), toLine(json.at(2))};
}

static void to_json(SortedJson& json, const RegionOfInterest& roi) {
  json = {
      {"of", roi.wholeSize}, {"from", roi.box.origin}, {"size", roi.box.size}, {"bin", roi.bin}};
}

static void from_json(const SortedJson& json, RegionOfInterest& roi) {
  const auto from = json.at("from").get<Int3>();
  requirePossible(std::max({from.x, from.y, from.z}) < kMaxSide, "excerpt");
  roi = {toSize(json.at("of")), {from, toSize(json.at("size"))}, toSize(json.at("bin"))};
  requirePossible(fitsIn(roi.box, roi.wholeSize), "excerpt");
}
// NOLINTEND(readability-identifier-naming, misc-use-anonymous-namespace)

void to_json(SortedJson& json, const SourceLink& link) {
  json = {{"identity", Path(link.identity)}};
  if (const auto* number = std::get_if<std::size_t>(&link.options.volume)) json["volume"] = *number;
  if (std::holds_alternative<LargestVolume>(link.options.volume)) json["volume"] = "largest";
  if (link.options.fillGaps) json["fillGaps"] = true;
  if (link.options.raw) json["raw"] = link.options.raw;
}

void from_json(const SortedJson& json, SourceLink& link) {
  link.identity = json.at("identity").get<Path>();
  readIfPresent(json, "fillGaps", link.options.fillGaps);
  readIfPresent(json, "raw", link.options.raw);
  if (const auto volume = json.find("volume"); volume != json.end()) {
    link.options.volume =
        *volume == "largest" ? VolumeChoice(LargestVolume{}) : volume->get<std::size_t>();
  }
}

void to_json(SortedJson& json, const Fingerprint& fingerprint) {
  const Grid& grid = fingerprint.grid;
  json = {{"size", grid.size},
          {"spacing", grid.spacing},
          {"origin", grid.origin},
          {"direction", grid.direction},
          {"oriented", grid.oriented},
          {"spacingKnown", grid.spacingKnown},
          {"step", fingerprint.scale.step},
          {"offset", fingerprint.scale.offset},
          {"crc32", fingerprint.checksum}};
  if (grid.space != CoordinateSpace::Scanner) json["space"] = grid.space;
  if (fingerprint.type == VoxelType::Float32) json["floats"] = true;
  if (fingerprint.roi) json["excerpt"] = fingerprint.roi;
}

void from_json(const SortedJson& json, Fingerprint& fingerprint) {
  requirePossible(json.at("step").get<double>() > 0, "scale");
  const int space = json.value("space", static_cast<int>(CoordinateSpace::Scanner));
  requirePossible(space >= 0 && space <= static_cast<int>(CoordinateSpace::Template), "space");
  fingerprint = {
      {toSize(json.at("size")), records::toSpacing(json.at("spacing")),
       json.at("origin").get<glm::dvec3>(), records::toDirection(json.at("direction")),
       json.at("oriented"), json.at("spacingKnown"), static_cast<CoordinateSpace>(space)},
      {json.at("step"), json.at("offset")},
      json.at("crc32")};
  if (json.value("floats", false)) fingerprint.type = VoxelType::Float32;
  readIfPresent(json, "excerpt", fingerprint.roi);
  requirePossible(!fingerprint.roi || fingerprint.roi->size() == fingerprint.grid.size, "excerpt");
}

void to_json(SortedJson& json, const ImportedLabels& labels) {
  json = {{"styles", SortedJson::array()}, {"notices", labels.notices}};
  for (const auto& [label, style] : labels.styles) {
    SortedJson record{{"label", label}, {"name", style.name}, {"lock", style.locked}};
    if (style.number) record["number"] = style.number;
    if (style.colour) record["color"] = style.colour;
    if (!style.coding.concepts.empty()) record["concepts"] = style.coding.concepts;
    if (!style.coding.texts.empty()) record["texts"] = style.coding.texts;
    json["styles"].push_back(std::move(record));
  }
  json["files"] = labels.files;
  json["layers"] = labels.layers.size();
}

void from_json(const SortedJson& json, ImportedLabels& labels) {
  labels = {{}, {}, toLines(json.at("notices"))};
  if (json.contains("absolutePath")) labels.files = {json.at("absolutePath").get<Path>()};
  readIfPresent(json, "files", labels.files);
  for (const SortedJson& record : json.at("styles")) {
    LabelStyle& style = labels.styles[record.at("label").get<Level>()];
    style.name = toLine(record.at("name"));
    style.locked = record.at("lock");
    readIfPresent(record, "color", style.colour);
    readIfPresent(record, "number", style.number);
    requirePossible(style.number != 0, "label number");
    readIfPresent(record, "concepts", style.coding.concepts);
    readIfPresent(record, "texts", style.coding.texts);
    for (auto& [keyword, text] : style.coding.texts) text = printable(text);
  }
}

glm::dvec3 records::toSpacing(const Json& json) {
  const auto spacing = json.get<glm::dvec3>();
  requirePossible(smallestOf(spacing) > 0, "spacing");
  return spacing;
}

glm::dmat3 records::toDirection(const Json& json) {
  const auto axes = json.get<glm::dmat3>();
  for (int axis = 0; axis < 3; ++axis) {
    requirePossible(std::abs(glm::length(axes[axis]) - 1) < 0.01 &&
                        std::abs(glm::dot(axes[axis], axes[(axis + 1) % 3])) < 0.01,
                    "orientation");
  }
  return axes;
}

SortedJson records::detailsOf(const Scan& scan) {
  const ScanInfo& info = scan.info;
  Json json{
      {"range", scan.range},      {"type", scan.sourceType},         {"modality", info.modality},
      {"unit", info.unit},        {"description", info.description}, {"notices", info.notices},
      {"inverted", info.inverted}};
  if (scan.hasNonFinite) json["nonFinite"] = true;
  if (const auto& exact = scan.exact)
    json["exact"] = {
        {"type", exact->type}, {"step", exact->rescale.step}, {"offset", exact->rescale.offset}};
  if (info.window) json["window"] = info.window;
  if (const auto& padding = scan.padding) {
    json["padding"] = {{"levels", {padding->levels.low, padding->levels.high}},
                       {"valid", {padding->valid.low, padding->valid.high}}};
  }
  if (const auto& origin = scan.dicom) {
    json["dicom"] = {{"study", origin->studyUid},
                     {"series", origin->seriesUid},
                     {"frameOfReference", origin->frameOfReference},
                     {"images", origin->images}};
  }
  return json;
}

void records::readDetails(const Json& json, std::string_view dicomAttributes, Scan& scan) {
  scan.range = toRange(json.at("range"));
  json.at("type").get_to(scan.sourceType);
  scan.info = {toLine(json.at("modality")),    toLine(json.at("unit")),
               toLine(json.at("description")), std::nullopt,
               toLines(json.at("notices")),    json.at("inverted")};
  scan.hasNonFinite = json.value("nonFinite", false);
  if (const auto exact = json.find("exact"); exact != json.end())
    scan.exact = {
        exact->at("type").get<SampleType>(), {exact->at("step"), exact->at("offset")}, {}};
  requirePossible(!scan.exact || bytesOf(scan.exact->type) >= sizeof(float), "exact type");
  requirePossible(scan.voxelType == VoxelType::Float32
                      ? scan.scale == ValueScale{} && !json.contains("padding")
                      : !scan.hasNonFinite && !scan.exact,
                  "voxel type");
  if (json.contains("window")) scan.info.window = toRange(json.at("window"));
  if (const auto padding = json.find("padding"); padding != json.end()) {
    scan.padding = {toLevels(padding->at("levels")), toLevels(padding->at("valid"))};
    requirePossible(intersection(scan.padding->levels, scan.padding->valid).empty(), "padding");
  }
  if (const auto series = json.find("dicom"); series != json.end()) {
    dicom::Origin origin{series->at("study"), series->at("series"), series->at("frameOfReference"),
                         series->at("images"), dicom::decodeAttributes(dicomAttributes)};
    requirePossible(origin.attributes && !origin.images.empty(), "DICOM series");
    scan.dicom = std::make_shared<dicom::Origin>(std::move(origin));
  }
}

}  // namespace vxs
