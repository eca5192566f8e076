#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <string_view>

namespace vxs::gl {

/// The names of an enumeration's values in commands and files, in the order of the enumeration.
template <std::size_t Count>
using Names = std::array<std::string_view, Count>;

enum class ColourMap { Grey, Heat, Ice, Meadow, Spectrum };
inline constexpr Names<5> kColourMapNames{"grey", "heat", "ice", "meadow", "spectrum"};

/// Colours in sRGB at even steps from a window's low end to its high end.
using ColourStops = std::array<glm::vec3, 9>;

ColourStops stopsOf(ColourMap map, bool inverted = false);
glm::vec3 colourAt(const ColourStops& stops, double fraction);

}  // namespace vxs::gl
