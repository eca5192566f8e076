#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <string_view>
#include <vector>

namespace vxs::gl {

/// The names of an enumeration's values in commands and files, in the order of the enumeration.
template <std::size_t Count>
using Names = std::array<std::string_view, Count>;

enum class ColourMap {
  Grey,
  Heat,
  Ice,
  Meadow,
  Spectrum,
  Viridis,
  Inferno,
  Hot,
  Coolwarm,
  Red,
  Green,
  Blue,
  Magenta,
  Cyan
};
inline constexpr Names<14> kColourMapNames{"grey",    "heat",    "ice",     "meadow",   "spectrum",
                                           "viridis", "inferno", "hot",     "coolwarm", "red",
                                           "green",   "blue",    "magenta", "cyan"};
/// Whether the map runs from black to one hue. Over another image it adds its light, as the
/// channels of a fluorescence microscope do.
constexpr bool isSingleHue(ColourMap map) { return map >= ColourMap::Red; }

/// From 2 to 256 colours in sRGB, at even steps from a window's low end to its high end.
using ColourStops = std::vector<glm::vec3>;

ColourStops stopsOf(ColourMap map, bool inverted = false);
glm::vec3 colourAt(const ColourStops& stops, double fraction);

}  // namespace vxs::gl
