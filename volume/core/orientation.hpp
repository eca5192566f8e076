#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "volume/core/grid.hpp"

// Orientations as three letters: the sides of the patient towards which i, j and k run.
namespace vxs {

/// The two sides of each LPS axis, the positive one first.
inline constexpr std::string_view kSideLetters = "LRPASI";

/// Parses an orientation code such as `RAS`, in any case. Fails unless it names each axis once.
std::optional<glm::dmat3> directionFromLetters(std::string_view letters);

/// The letters that come nearest to `direction`. They always name three different axes.
std::string lettersOf(const glm::dmat3& direction);

/// Returns the grid axis nearest to inferior-superior, or k if the orientation is unknown.
inline int uprightAxis(const Grid& grid) {
  return grid.oriented ? static_cast<int>(lettersOf(grid.direction).find_first_of("SI")) : 2;
}

}  // namespace vxs
