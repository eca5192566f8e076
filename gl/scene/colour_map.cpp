#include "gl/scene/colour_map.hpp"

#include <algorithm>
#include <glm/common.hpp>

namespace vxs::gl {

ColourStops stopsOf(ColourMap map, bool inverted) {
  // All maps but the spectrum rise steadily in lightness, so that they stay readable in greyscale.
  using Codes = std::array<unsigned, std::tuple_size_v<ColourStops>>;
  constexpr std::array<Codes, 4> kCodes{{
      {0x000000, 0x3A0608, 0x780E08, 0xB32406, 0xE04E05, 0xF8840F, 0xFFB836, 0xFFE387, 0xFFFFFF},
      {0x000000, 0x0C1830, 0x14325C, 0x1C5088, 0x2E73AC, 0x509AC8, 0x84C0DE, 0xC0E2F0, 0xFFFFFF},
      {0x2E1A66, 0x33408F, 0x28649E, 0x1C859C, 0x22A28C, 0x4CBB6E, 0x8ECE4C, 0xCFDC3A, 0xFDEE6B},
      {0x2A1E8C, 0x2458E0, 0x1C9CF0, 0x22D2BE, 0x58E45C, 0xC4E630, 0xFCB81C, 0xF4661A, 0xC8141E},
  }};
  ColourStops stops;
  for (std::size_t i = 0; i < stops.size(); ++i) {
    if (map == ColourMap::Grey) {
      stops.at(i) = glm::vec3(static_cast<float>(i) / (stops.size() - 1.F));
    } else {
      const unsigned code = kCodes.at(static_cast<std::size_t>(map) - 1).at(i);
      stops.at(i) = glm::vec3(code >> 16, code >> 8 & 0xFF, code & 0xFF) / 255.F;
    }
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
