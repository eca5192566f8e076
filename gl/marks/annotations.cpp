#include "gl/marks/annotations.hpp"

#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vxs::gl {
namespace {

constexpr glm::vec4 kInk(0.92, 0.93, 0.95, 1);
// The margin and the text height are in logical pixels.
constexpr float kMargin = 14;
constexpr float kSmallText = 8.5;

/// Formats `value` with enough decimals to resolve about a hundredth of `window`.
std::string formatValue(double value, const ValueRange& window) {
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(window.width())));
  if (decimals > 6 || std::abs(value) >= 1e7) return fmt::format("{:.3g}", value);
  return fmt::format("{:.{}f}", value + 0.0, std::max(decimals, 0));
}

/// Converts a horizontal distance to the scan's `lengthUnit`: voxels, if the spacing is unknown.
double inLengthUnit(double distance, const ShownState& scan, const ViewAxes& axes) {
  return scan.grid.spacingKnown ? distance : distance / scan.sourceGrid.spacingAlong(axes.right);
}

}  // namespace

glm::vec3 colourOf(Plane plane) {
  constexpr std::array<glm::vec3, 3> kColours{
      {{0.95, 0.33, 0.28}, {0.42, 0.78, 0.35}, {0.95, 0.84, 0.3}}};
  return kColours.at(static_cast<std::size_t>(plane));
}

char sideLetter(const glm::dvec3& direction) {
  const glm::dvec3 size = glm::abs(direction);
  if (size.x >= size.y && size.x >= size.z) return direction.x > 0 ? 'L' : 'R';
  if (size.y >= size.z) return direction.y > 0 ? 'P' : 'A';
  return direction.z > 0 ? 'S' : 'I';
}

double roundLength(double mm) {
  const double decade = std::pow(10, std::floor(std::log10(mm)));
  return decade * (mm >= 5 * decade ? 5 : (mm >= 2 * decade ? 2 : 1));
}

void Annotations::addForSlice(const ShownState& state, const Appearance& appearance,
                              const SliceGeometry& geometry, const std::string& unit) {
  const Grid& grid = state.grid;
  if (grid.oriented) addOrientationLetters(geometry.axes);
  if (!hasRoom()) return;
  addScaleBar(grid, inLengthUnit(geometry.mmPerPixel, state, geometry.axes));
  addLegend(state, appearance, appearance.window, unit);
}

void Annotations::addForVolume(const ShownState& state, const Appearance& appearance,
                               const Camera& camera, const std::string& unit) {
  const Grid& grid = state.grid;
  if (grid.oriented) addOrientationLetters(camera.axes);
  if (!hasRoom()) return;
  if (grid.oriented) addOrientationCube(camera.axes);
  // A perspective view has no single scale, so it gets no scale bar.
  if (camera.projection == Projection::Parallel)
    addScaleBar(grid, inLengthUnit(camera.mmPerPixel(size_), state, camera.axes));
  addLegend(
      state, appearance,
      isProjection(appearance.mode) ? std::optional(appearance.projectionWindow) : std::nullopt,
      unit);
}

void Annotations::addOrientationLetters(const ViewAxes& axes) {
  const glm::vec2 middle = size_ / 2.F;
  const glm::vec2 reach = middle - kMargin * scale_;
  for (const glm::vec2 edge :
       {glm::vec2(1, 0), glm::vec2(-1, 0), glm::vec2(0, 1), glm::vec2(0, -1)}) {
    const char letter = sideLetter(axes.right * double{edge.x} + axes.up * double{edge.y});
    addText({&letter, 1}, middle + edge * reach, 12, 0.5);
  }
}

void Annotations::addOrientationCube(const ViewAxes& axes) {
  const float half = 15 * scale_;
  const glm::vec2 centre(kMargin * scale_ / 2 + 2 * half);
  const auto projected = [&](const glm::dvec3& vector) {
    return half * glm::vec2(axes.project(vector));
  };
  Strokes marks;
  for (int side = 0; side < static_cast<int>(kSideNames.size()); ++side) {
    const ViewAxes face = axesFrom(static_cast<Side>(side));
    const auto facing = static_cast<float>(glm::dot(face.towardsViewer(), axes.towardsViewer()));
    if (facing < 0.02) continue;
    const glm::vec2 middle = centre + projected(face.towardsViewer());
    const glm::vec2 right = projected(face.right);
    const glm::vec2 up = projected(face.up);
    const glm::vec4 fill(glm::vec3(0.3, 0.34, 0.42) * (0.55F + 0.6F * facing), 1);
    for (int row = 0; row <= static_cast<int>(2 * half); ++row) {
      const glm::vec2 through = middle + up * (static_cast<float>(row) / half - 1);
      strokes_.push_back({through - right, through + right, fill, 2});
    }
    for (const auto& [across, along] :
         {std::pair{up, right}, {-up, right}, {right, up}, {-right, up}})
      marks.push_back(
          {middle + across - along, middle + across + along, {0.62, 0.66, 0.74, 1}, 1.2F * scale_});
    const char letter = sideLetter(face.towardsViewer());
    if (facing > 0.2)
      std::ranges::copy(textStrokes({&letter, 1}, {middle, right, up}, kInk, 0),
                        std::back_inserter(marks));
  }
  std::ranges::copy(marks, std::back_inserter(strokes_));
}

void Annotations::addScaleBar(const Grid& grid, double mmPerPixel) {
  const double mm = roundLength(mmPerPixel * std::min(size_.x / 4, 150 * scale_));
  const glm::vec2 end = glm::floor(glm::vec2(size_.x - kMargin * scale_, kMargin * scale_)) + 0.5F;
  const glm::vec2 start(end.x - mm / mmPerPixel, end.y);
  const glm::vec2 tick(0, 3 * scale_);
  addWithOutline(strokes_,
                 {{start, end, kInk, 1.4F * scale_},
                  {start - tick, start + tick, kInk, scale_},
                  {end - tick, end + tick, kInk, scale_}},
                 scale_);
  const std::string length = !grid.spacingKnown ? fmt::format("{:g} vox", mm)
                             : mm < 1           ? fmt::format("{:g} \u00B5m", mm * 1000)
                                                : fmt::format("{:g} mm", mm);
  addText(length, end + glm::vec2(0, 12 * scale_), kSmallText, 1);
}

void Annotations::addColourBar(const ColourStops& stops, const ValueRange& window,
                               const std::string& unit) {
  const float height = std::floor(std::min(size_.y / 4, 140 * scale_));
  const float width = std::round(7 * scale_);
  const glm::vec2 foot = glm::floor(size_ - kMargin * scale_ - glm::vec2(width, height)) + 0.5F;
  for (int row = 0; row <= static_cast<int>(height); ++row) {
    const glm::vec2 start = foot + glm::vec2(0, row);
    strokes_.push_back({start,
                        start + glm::vec2(width, 0),
                        {colourAt(stops, static_cast<float>(row) / height), 1},
                        1});
  }
  const std::array corners{foot - 1.F, foot + glm::vec2(width + 1, -1),
                           foot + glm::vec2(width, height) + 1.F, foot + glm::vec2(-1, height + 1)};
  for (std::size_t i = 0; i < corners.size(); ++i)
    strokes_.push_back(
        {corners.at(i), corners.at((i + 1) % corners.size()), {0.5, 0.52, 0.56, 1}, 1});
  const float inset = kSmallText * scale_ / 2;
  addText(formatValue(window.low, window), foot + glm::vec2(-inset, inset), kSmallText, 1);
  addText(formatValue(window.high, window), foot + glm::vec2(-inset, height - inset), kSmallText,
          1);
  addText(unit, foot + glm::vec2(-inset, height / 2), kSmallText, 1);
}

void Annotations::addCrosshair(const SliceGeometry& geometry, const SliceCamera& other,
                               const glm::dvec3& cursor) {
  const glm::dvec3 line = glm::cross(geometry.axes.towardsViewer(), other.axes().towardsViewer());
  const glm::vec2 along(geometry.axes.project(line));
  const glm::vec2 centre = glm::floor(glm::vec2(geometry.pixel(cursor))) + 0.5F;
  const float gap = 10 * scale_;  // keeps the cursor's voxel uncovered
  const float length = glm::abs(centre.x) + glm::abs(centre.y) + size_.x + size_.y;
  for (const glm::vec2 way : {along, -along})
    strokes_.push_back(
        {centre + way * gap, centre + way * length, {colourOf(other.plane), 0.6F}, scale_});
}

void Annotations::addDivider(float x, std::string_view left, std::string_view right) {
  addWithOutline(strokes_, {{{x, 0}, {x, size_.y}, kInk, 1.4F * scale_}}, scale_);
  const float y = size_.y - 2.5F * kMargin * scale_;
  addText(left, {x - 6 * scale_, y}, kSmallText, 1);
  addText(right, {x + 6 * scale_, y}, kSmallText, 0);
}

void Annotations::addCaption(std::string_view text) {
  addText(text, {kMargin * scale_ / 2, size_.y - kMargin * scale_}, kSmallText, 0);
}

void Annotations::addText(std::string_view text, glm::vec2 anchor, float height, float alignment) {
  const float pixels = height * scale_;
  const TextPlacement place{glm::floor(anchor) + 0.5F, {pixels, 0}, {0, pixels}, alignment};
  addWithOutline(strokes_, textStrokes(text, place, kInk, pixels / 40), scale_);
}

void Annotations::addLegend(const ShownState& state, const Appearance& appearance,
                            const std::optional<ValueRange>& window, const std::string& unit) {
  if (const std::vector<Overlay> overlays = overlaysOf(state, appearance); !overlays.empty()) {
    const Overlay& top = overlays.back();
    addColourBar(stopsOf(top.appearance.colourMap), top.appearance.window, top.image.unit);
  } else if (window && appearance.showsScan) {
    addColourBar(stopsOf(appearance.colourMap, appearance.inverted), *window, unit);
  }
}

bool Annotations::hasRoom() const { return std::min(size_.x, size_.y) >= 200 * scale_; }

}  // namespace vxs::gl
