#include "volume/document/json_records.hpp"

#include <glm/geometric.hpp>

#include <glm/common.hpp>
#include "volume/core/text.hpp"
#include "volume/io/dicom/origin.hpp"

namespace vxs::records {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(std::string("an impossible ") + what);
}

std::string toLine(const Json& json) { return printable(json.get<std::string>()); }

std::vector<std::string> toLines(const Json& json) {
  std::vector<std::string> lines;
  for (const Json& line : json) lines.push_back(toLine(line));
  return lines;
}

ValueRange toRange(const Json& json) {
  const ValueRange range{json.at(0), json.at(1)};
  require(range.low <= range.high, "range");
  return range;
}

SampleType toSampleType(const Json& json) {
  const auto type = sampleTypeNamed(json.get<std::string>());
  require(type.has_value(), "sample type");
  return type.value();
}

RegionOfInterest toRegionOfInterest(const Json& json, Int3 size) {
  const glm::dvec3 from = glm::clamp(toPoint(json.at("from")), -1.0, double{kMaxSide});
  const RegionOfInterest roi{
      toSize(json.at("of")), {toInt3(from), toSize(json.at("size"))}, toSize(json.at("bin"))};
  require(fitsIn(roi.box, roi.wholeSize) && roi.size() == size, "excerpt");
  return roi;
}

Json ofOrigin(const dicom::Origin& origin) {
  Json images = Json::array();
  for (const dicom::ImageReference& image : origin.images) {
    images.push_back({{"class", image.classUid},
                      {"instance", image.instanceUid},
                      {"frame", image.frameNumber},
                      {"position", of(image.position)}});
    if (!image.pet.empty()) images.back()["pet"] = image.pet;
  }
  return {{"study", origin.studyUid},
          {"series", origin.seriesUid},
          {"frameOfReference", origin.frameOfReference},
          {"images", images}};
}

dicom::Origin toOrigin(const Json& json, std::string_view attributes) {
  dicom::Origin origin{json.at("study"),
                       json.at("series"),
                       json.at("frameOfReference"),
                       {},
                       dicom::decodeAttributes(attributes)};
  for (const Json& image : json.at("images")) {
    origin.images.push_back({image.at("class"), image.at("instance"), image.at("frame"),
                             toPoint(image.at("position")),
                             image.value("pet", dicom::PetAttributes())});
  }
  require(origin.attributes && !origin.images.empty(), "DICOM series");
  return origin;
}

}  // namespace

std::string toText(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json ofBytes(const std::string& bytes) {
  if (printable(bytes) == bytes) return bytes;
  return std::vector<std::uint8_t>(bytes.begin(), bytes.end());
}

std::string toBytes(const Json& json) {
  if (json.is_string()) return json;
  const std::vector<std::uint8_t> bytes = json;
  return {bytes.begin(), bytes.end()};
}

Json of(Int3 size) { return {size.x, size.y, size.z}; }

Int3 toSize(const Json& json) {
  const glm::dvec3 size = toPoint(json);
  require(smallestOf(size) >= 1 && largestOf(size) <= kMaxSide, "size");
  return toInt3(size);
}

Json of(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

glm::dvec3 toPoint(const Json& json) {
  return {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<double>()};
}

glm::dvec3 toSpacing(const Json& json) {
  const glm::dvec3 spacing = toPoint(json);
  require(smallestOf(spacing) > 0, "spacing");
  return spacing;
}

Json of(const glm::dmat3& direction) {
  return {of(direction[0]), of(direction[1]), of(direction[2])};
}

glm::dmat3 toDirection(const Json& json) {
  const glm::dmat3 axes{toPoint(json.at(0)), toPoint(json.at(1)), toPoint(json.at(2))};
  for (int axis = 0; axis < 3; ++axis) {
    require(std::abs(glm::length(axes[axis]) - 1) < 0.01 &&
                std::abs(glm::dot(axes[axis], axes[(axis + 1) % 3])) < 0.01,
            "orientation");
  }
  return axes;
}

Json of(const SourceLink& link) {
  Json json{{"identity", ofBytes(link.identity)}};
  if (const auto* number = std::get_if<std::size_t>(&link.options.volume)) json["volume"] = *number;
  if (std::holds_alternative<LargestVolume>(link.options.volume)) json["volume"] = "largest";
  if (link.options.fillGaps) json["fillGaps"] = true;
  if (const auto& raw = link.options.raw) {
    json["raw"] = {{"size", of(raw->size)},
                   {"type", nameOf(raw->type)},
                   {"endian", raw->order == std::endian::big ? "big" : "little"},
                   {"offset", raw->offset}};
  }
  return json;
}

SourceLink toLink(const Json& json) {
  SourceLink link;
  link.identity = toBytes(json.at("identity"));
  link.options.fillGaps = json.value("fillGaps", false);
  if (const auto volume = json.find("volume"); volume != json.end()) {
    link.options.volume =
        *volume == "largest" ? VolumeChoice(LargestVolume{}) : volume->get<std::size_t>();
  }
  if (const auto raw = json.find("raw"); raw != json.end()) {
    link.options.raw = {toSize(raw->at("size")), toSampleType(raw->at("type")),
                        raw->at("endian") == "big" ? std::endian::big : std::endian::little,
                        raw->at("offset")};
  }
  return link;
}

Json of(const Fingerprint& fingerprint) {
  const Grid& grid = fingerprint.grid;
  Json json{{"size", of(grid.size)},          {"spacing", of(grid.spacing)},
            {"origin", of(grid.origin)},      {"direction", of(grid.direction)},
            {"oriented", grid.oriented},      {"spacingKnown", grid.spacingKnown},
            {"step", fingerprint.scale.step}, {"offset", fingerprint.scale.offset},
            {"crc32", fingerprint.checksum}};
  if (grid.space != CoordinateSpace::Scanner) json["space"] = static_cast<int>(grid.space);
  if (const auto& roi = fingerprint.roi) {
    json["excerpt"] = {{"of", of(roi->wholeSize)},
                       {"from", of(roi->box.origin)},
                       {"size", of(roi->box.size)},
                       {"bin", of(roi->bin)}};
  }
  return json;
}

Fingerprint toFingerprint(const Json& json) {
  require(json.at("step").get<double>() > 0, "scale");
  const int space = json.value("space", static_cast<int>(CoordinateSpace::Scanner));
  require(space >= 0 && space <= static_cast<int>(CoordinateSpace::Template), "space");
  return {{toSize(json.at("size")), toSpacing(json.at("spacing")), toPoint(json.at("origin")),
           toDirection(json.at("direction")), json.at("oriented"), json.at("spacingKnown"),
           static_cast<CoordinateSpace>(space)},
          {json.at("step"), json.at("offset")},
          json.at("crc32"),
          json.contains("excerpt")
              ? std::optional(toRegionOfInterest(json.at("excerpt"), toSize(json.at("size"))))
              : std::nullopt};
}

Json of(const ImportedLabels& labels) {
  Json styles = Json::array();
  for (const auto& [label, style] : labels.styles) {
    styles.push_back({{"label", label}, {"name", style.name}, {"lock", style.locked}});
    if (style.colour) styles.back()["color"] = *style.colour;
    for (const auto& [keyword, term] : style.coding.concepts)
      styles.back()["concepts"][keyword] = {term.scheme, term.value, term.meaning};
    if (!style.coding.texts.empty()) styles.back()["texts"] = style.coding.texts;
  }
  Json json{{"styles", styles}, {"notices", labels.notices}};
  if (!labels.file.empty()) json["absolutePath"] = ofBytes(labels.file);
  return json;
}

ImportedLabels toImportedLabels(const Json& json) {
  ImportedLabels labels{nullptr, {}, toLines(json.at("notices"))};
  if (json.contains("absolutePath")) labels.file = toBytes(json.at("absolutePath"));
  for (const Json& record : json.at("styles")) {
    LabelStyle& style = labels.styles[record.at("label").get<Level>()];
    style.name = toLine(record.at("name"));
    style.locked = record.at("lock");
    if (record.contains("color")) style.colour = record.at("color").get<Colour>();
    const Json concepts = record.value("concepts", Json::object());
    for (const auto& [keyword, term] : concepts.items())
      style.coding.concepts[keyword] = {toLine(term.at(0)), toLine(term.at(1)), toLine(term.at(2))};
    const Json texts = record.value("texts", Json::object());
    for (const auto& [keyword, text] : texts.items()) style.coding.texts[keyword] = toLine(text);
  }
  return labels;
}

Json detailsOf(const Scan& scan) {
  const ScanInfo& info = scan.info;
  Json json{{"range", {scan.range.low, scan.range.high}},
            {"type", nameOf(scan.sourceType)},
            {"modality", info.modality},
            {"unit", info.unit},
            {"description", info.description},
            {"notices", info.notices},
            {"inverted", info.inverted}};
  if (info.window) json["window"] = {info.window->low, info.window->high};
  if (scan.dicom) json["dicom"] = ofOrigin(*scan.dicom);
  return json;
}

void readDetails(const Json& json, std::string_view dicomAttributes, Scan& scan) {
  scan.range = toRange(json.at("range"));
  scan.sourceType = toSampleType(json.at("type"));
  scan.info = {toLine(json.at("modality")),    toLine(json.at("unit")),
               toLine(json.at("description")), std::nullopt,
               toLines(json.at("notices")),    json.at("inverted")};
  if (json.contains("window")) scan.info.window = toRange(json.at("window"));
  if (json.contains("dicom"))
    scan.dicom = std::make_shared<dicom::Origin>(toOrigin(json.at("dicom"), dicomAttributes));
}

}  // namespace vxs::records
