#include "volume/io/nrrd/segments.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"

namespace vxs {
namespace {

/// NRRD doubles each backslash in the value of a pair.
std::string replacedAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (std::size_t at = 0; (at = text.find(from)) != std::string::npos;
       text.remove_prefix(at + from.size()))
    replaced.append(text.substr(0, at)).append(to);
  return replaced.append(text);
}

}  // namespace

FileLabelStyles readSegmentPairs(const std::map<std::string, std::string>& pairs, int layer,
                                 int layers) {
  FileLabelStyles styles;
  for (int segment = 0;; ++segment) {
    const auto field = [&](std::string_view name) {
      const auto found = pairs.find(fmt::format("segment{}_{}", segment, name));
      return found != pairs.end() ? found->second : "";
    };
    if (field("labelvalue").empty() && field("id").empty()) return styles;
    // Before 3D Slicer 4.11, each segment was a layer of zeros and ones.
    const std::int64_t value = parseInteger(field("labelvalue")).value_or(1);
    if (value < 1 || value > UINT32_MAX ||
        (layers > 1 && parseInteger(field("layer")).value_or(segment) != layer))
      continue;
    LabelStyle& style = styles[static_cast<LabelNumber>(value)];
    style.name = printable(replacedAll(field("name"), R"(\\)", R"(\)"));
    if (const auto rgb = parseNumbers(field("color"), " "); rgb && rgb->size() == 3)
      style.colour = colourFromUnitRgb((*rgb)[0], (*rgb)[1], (*rgb)[2]);
  }
}

std::string formatSegmentPairs(const OutputHeader& header) {
  std::map<LabelNumber, std::pair<Level, std::size_t>> byNumber;
  for (std::size_t layer = 0; layer < header.layers.size(); ++layer) {
    for (const Level label : header.layers[layer])
      byNumber[numberOf(label, header.labelStyles)] = {label, layer};
  }
  const Int3 last = header.grid.size - Int3{1, 1, 1};
  std::string text;
  for (int segment = 0; const auto& [number, place] : byNumber) {
    const auto [red, green, blue] = colourOf(place.first, header.labelStyles);
    text += fmt::format(
        "Segment{0}_ID:=Segment_{1}\nSegment{0}_Name:={2}\nSegment{0}_Color:={3:.6g} {4:.6g} "
        "{5:.6g}\n"
        "Segment{0}_LabelValue:={1}\nSegment{0}_Layer:={6}\nSegment{0}_Extent:=0 {7} 0 {8} 0 {9}\n",
        segment++, number, replacedAll(nameOf(place.first, header.labelStyles), R"(\)", R"(\\)"),
        red / 255.0, green / 255.0, blue / 255.0, place.second, last.x, last.y, last.z);
  }
  return text +
         "Segmentation_ContainedRepresentationNames:=Binary labelmap|\n"
         "Segmentation_MasterRepresentation:=Binary labelmap\n"
         "Segmentation_ReferenceImageExtentOffset:=0 0 0\n";
}

}  // namespace vxs
