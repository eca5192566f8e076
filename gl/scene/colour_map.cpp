#include "gl/scene/colour_map.hpp"

#include <algorithm>
#include <glm/common.hpp>

#include "gl/core/embedded.hpp"
#include "volume/core/text.hpp"

namespace vxs::gl {
namespace {

/// Reads a file of `data/colormaps/`, in which each line has red, green and blue from 0 to 1.
ColourStops readTable(std::string_view file) {
  const std::vector<double> numbers = parseNumbers(embeddedFiles().at(file), ",\n").value();
  ColourStops stops;
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 3)
    stops.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
  return stops;
}

}  // namespace

ColourStops stopsOf(ColourMap map, bool inverted) {
  // These maps, but for the spectrum, rise steadily in lightness, so that they stay readable in
  // greyscale.
  using Codes = std::array<unsigned, 9>;
  constexpr std::array<Codes, 4> kCodes{{
      {0x000000, 0x3A0608, 0x780E08, 0xB32406, 0xE04E05, 0xF8840F, 0xFFB836, 0xFFE387, 0xFFFFFF},
      {0x000000, 0x0C1830, 0x14325C, 0x1C5088, 0x2E73AC, 0x509AC8, 0x84C0DE, 0xC0E2F0, 0xFFFFFF},
      {0x2E1A66, 0x33408F, 0x28649E, 0x1C859C, 0x22A28C, 0x4CBB6E, 0x8ECE4C, 0xCFDC3A, 0xFDEE6B},
      {0x2A1E8C, 0x2458E0, 0x1C9CF0, 0x22D2BE, 0x58E45C, 0xC4E630, 0xFCB81C, 0xF4661A, 0xC8141E},
  }};
  static const std::array tables{readTable("viridis.csv"), readTable("inferno.csv"),
                                 readTable("hot.csv"), readTable("coolwarm.csv")};
  ColourStops stops;
  if (map == ColourMap::Grey) {
    stops = {glm::vec3(0), glm::vec3(1)};
  } else if (isSingleHue(map)) {
    constexpr std::array<glm::vec3, 5> kHues{
        {{1, 0, 0}, {0, 1, 0}, {0.15, 0.35, 1}, {1, 0, 1}, {0, 1, 1}}};
    stops = {glm::vec3(0), kHues.at(static_cast<int>(map) - static_cast<int>(ColourMap::Red))};
  } else if (map >= ColourMap::Viridis) {
    stops = tables.at(static_cast<int>(map) - static_cast<int>(ColourMap::Viridis));
  } else {
    for (const unsigned code : kCodes.at(static_cast<std::size_t>(map) - 1))
      stops.push_back(glm::vec3(code >> 16, code >> 8 & 0xFF, code & 0xFF) / 255.F);
  }
  if (inverted) std::ranges::reverse(stops);
  return stops;
}

glm::vec3 colourAt(const ColourStops& stops, double fraction) {
  const double place = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  return glm::mix(stops.at(stop), stops.at(stop + 1), place - static_cast<double>(stop));
}

}  // namespace vxs::gl
