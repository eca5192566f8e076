#include "gl/scene/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

#include "gl/scene/panorama.hpp"
#include "volume/core/text.hpp"

namespace vxs::gl {
namespace {

/// A round light with a soft edge. Its azimuth runs from the viewer towards the viewer's right.
struct Softbox {
  double azimuthDegrees;
  double elevationDegrees;
  double radiusDegrees;
  glm::dvec3 power;  ///< Its radiance, averaged over the whole sphere.
};

struct Studio {
  glm::dvec3 below;
  glm::dvec3 above;
  std::vector<Softbox> lights = {};
};

/// The studios, in the order of `kStudioNames`.
Studio studioAt(std::ptrdiff_t index) {
  const std::array<Studio, kStudioNames.size()> studios{{
      {{0.1, 0.09, 0.08},
       {0.2, 0.22, 0.26},
       {{-54, 40, 17, {0.56, 0.52, 0.46}},
        {62, 4, 28, {0.08, 0.09, 0.115}},
        {140, 32, 14, {0.2, 0.22, 0.26}}}},
      {{0.2, 0.17, 0.13}, {0.42, 0.56, 0.85}, {{-42, 46, 3.5, {0.66, 0.58, 0.46}}}},
      {{0.03, 0.03, 0.035},
       {0.06, 0.065, 0.08},
       {{-112, 22, 15, {0.46, 0.36, 0.26}},
        {118, 18, 15, {0.24, 0.33, 0.48}},
        {-15, 50, 24, {0.24, 0.235, 0.23}}}},
      {{0.2, 0.2, 0.2}, {1.2, 1.2, 1.22}, {{-25, 45, 50, {0.3, 0.3, 0.3}}}},
      {glm::dvec3(1), glm::dvec3(1)},
  }};
  return studios.at(index);
}

/// A direction with x to the viewer's right, y up, and z towards the viewer.
glm::dvec3 directionAt(double azimuth, double elevation) {
  return {std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
          std::cos(azimuth) * std::cos(elevation)};
}

glm::dvec3 directionOfTexel(int index) {
  const int row = index / Environment::kColumns;
  const double turns = (index % Environment::kColumns + 0.5) / Environment::kColumns;
  return directionAt(-2 * std::numbers::pi * turns,
                     std::asin(2 * (row + 0.5) / Environment::kRows - 1));
}

Environment lightOf(const Studio& studio) {
  constexpr int kTexels = Environment::kRows * Environment::kColumns;
  Environment map;
  for (int i = 0; i < kTexels; ++i)
    map.texels.push_back(glm::mix(studio.below, studio.above, (directionOfTexel(i).y + 1) / 2));
  for (const auto& [azimuth, elevation, radius, power] : studio.lights) {
    const glm::dvec3 centre = directionAt(glm::radians(azimuth), glm::radians(elevation));
    const double shareOfSphere = (1 - std::cos(glm::radians(radius))) / 2;
    for (int i = 0; i < kTexels; ++i) {
      const double away = std::acos(std::clamp(glm::dot(centre, directionOfTexel(i)), -1.0, 1.0));
      map.texels[i] +=
          power / shareOfSphere * (1 - glm::smoothstep(0.8, 1.2, glm::degrees(away) / radius));
    }
  }
  return map;
}

/// Calls `use` with each of `count` unit cells that the span from `low` to `high` overlaps.
void forOverlaps(double low, double high, int count, const auto& use) {
  for (int cell = std::max(static_cast<int>(low), 0); cell < count && cell < high; ++cell)
    use(cell, std::min(high, cell + 1.0) - std::max<double>(low, cell));
}

/// Resamples by exact areas, so that a sun of a few pixels keeps its power.
Environment lightOf(const Panorama& panorama) {
  constexpr int kRows = Environment::kRows;
  constexpr int kColumns = Environment::kColumns;
  Environment map{std::vector(std::size_t{kRows} * kColumns, glm::dvec3(0))};
  const auto rowAt = [&](int y) {
    return kRows * (std::cos(std::numbers::pi * y / panorama.height) + 1) / 2;
  };
  const double columnsPerPixel = double{kColumns} / panorama.width;
  for (int y = 0; y < panorama.height; ++y) {
    std::vector line(kColumns, glm::dvec3(0));
    for (int x = 0; x < panorama.width; ++x) {
      const glm::dvec3 light(panorama.pixels[static_cast<std::size_t>(y) * panorama.width + x]);
      if (!std::isfinite(luminanceOf(light))) continue;
      forOverlaps(x * columnsPerPixel, (x + 1) * columnsPerPixel, kColumns,
                  [&](int column, double share) { line[column] += share * glm::max(light, 0.0); });
    }
    forOverlaps(rowAt(y + 1), rowAt(y), kRows, [&](int row, double share) {
      for (int x = 0; x < kColumns; ++x) map.texels[row * kColumns + x] += share * line[x];
    });
  }
  return map;
}

}  // namespace

double luminanceOf(const glm::dvec3& light) { return glm::dot(light, {0.2126, 0.7152, 0.0722}); }

bool isStudio(const Path& name) { return std::ranges::count(kStudioNames, name.string()) > 0; }

Environment findEnvironment(const Path& nameOrFile) {
  const std::string name = nameOrFile.string();
  if (!isStudio(nameOrFile) && name.find_first_of("./") == std::string::npos) {
    throw UsageError(fmt::format("unknown environment '{}'; {}", printable(name),
                                 suggest(name, {kStudioNames.begin(), kStudioNames.end()})));
  }
  Environment map =
      isStudio(nameOrFile)
          ? lightOf(studioAt(std::ranges::find(kStudioNames, name) - kStudioNames.begin()))
          : lightOf(readPanorama(nameOrFile));
  double total = 0;
  for (const glm::dvec3& texel : map.texels) total += luminanceOf(texel);
  if (total == 0) throw FileError(nameOrFile, "the panorama is black, so it would light nothing");
  for (glm::dvec3& texel : map.texels) texel *= static_cast<double>(map.texels.size()) / total;
  return map;
}

}  // namespace vxs::gl
