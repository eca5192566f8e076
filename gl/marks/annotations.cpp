#include "gl/marks/annotations.hpp"

#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vxs::gl {
namespace {

constexpr glm::vec4 kMeasuringInk(0.44, 0.88, 1, 1);
// The margin and the text height are in logical pixels.
constexpr float kMargin = 14;
constexpr float kSmallText = 8.5;
constexpr float kLargeText = 10.5;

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

void Annotations::suitBackground(const Appearance& appearance) {
  if (appearance.background == Background::White) ink_ = {0.05, 0.05, 0.07, 1};
}

void Annotations::addForSlice(const ShownState& state, const Appearance& appearance,
                              const SliceGeometry& geometry) {
  if (state.grid.oriented && shows(Annotation::Orientation)) addOrientationLetters(geometry.axes);
  addBars(state, appearance, geometry);
}

void Annotations::addForVolume(const ShownState& state, const Appearance& appearance,
                               const Camera& camera) {
  suitBackground(appearance);
  const bool oriented = state.grid.oriented && shows(Annotation::Orientation);
  if (oriented) addOrientationLetters(camera.axes);
  if (!hasRoom()) return;
  if (oriented) addOrientationCube(camera.axes);
  // A perspective view has no single scale, so it gets no scale bar.
  if (camera.projection == Projection::Parallel && shows(Annotation::Scale))
    addScaleBar(state.grid, inLengthUnit(camera.mmPerPixel(size_), state, camera.axes));
  addTopColourBar(
      state, appearance,
      isProjection(appearance.mode) ? std::optional(appearance.projectionWindow) : std::nullopt,
      false);
}

void Annotations::addForStraightened(const ShownState& state, const Appearance& appearance,
                                     const StraightenedGeometry& geometry, double place,
                                     double length) {
  addBars(state, appearance, geometry.tangentPlane(0));
  if (state.grid.oriented && shows(Annotation::Orientation)) {
    // The picture follows the curve, not the patient, so each end tells where it points to.
    for (const double end : {0, 1}) {
      const char letter =
          sideLetter((2 * end - 1) * geometry.curve.at(end * geometry.curve.length()).tangent);
      const double x = std::lerp(kMargin * scale_, size_.x - kMargin * scale_, end);
      addText({&letter, 1}, {x, size_.y / 2}, 12, 0.5);
    }
  }
  if (!shows(Annotation::Markups)) return;
  addCaption("Length " + formatLength(length, state.sourceGrid));
  // The mark of the cross-section leaves the middle free, where the vessel lies.
  const glm::vec2 middle(geometry.pixelAt(place * geometry.curve.length()), size_.y / 2);
  const glm::vec2 reach(0, geometry.widthMm / geometry.mmPerPixel / 2);
  for (const glm::vec2 way : {reach, -reach})
    strokes_.push_back({middle + way / 2.F, middle + way, kMeasuringInk, scale_});
}

void Annotations::addForCrossSection(const ShownState& state, const Appearance& appearance,
                                     const SliceGeometry& geometry, double distance) {
  addForSlice(state, appearance, geometry);
  if (shows(Annotation::Markups)) addCaption("At " + formatLength(distance, state.sourceGrid));
}

void Annotations::addMarkup(Markup::Kind kind, const MarkupShape& shape, std::string_view caption) {
  if (!shows(Annotation::Markups)) return;
  const bool measures = kind != Markup::Kind::Arrow && kind != Markup::Kind::Text;
  const glm::vec4 ink = measures ? kMeasuringInk : ink_;
  const auto strokesOf = [](const std::vector<MarkupShape::Line>& lines, const glm::vec4& colour,
                            float width) {
    Strokes strokes;
    for (const MarkupShape::Line& line : lines) {
      for (std::size_t i = 1; i < line.size(); ++i) {
        if (glm::distance(line[i - 1], line[i]) > 1e-2)
          strokes.push_back({line[i - 1], line[i], colour, width});
      }
    }
    return strokes;
  };
  std::ranges::copy(strokesOf(shape.faintLines, {glm::vec3(ink) * 0.7F, 1}, 0.6F * scale_),
                    std::back_inserter(strokes_));
  Strokes lines = strokesOf(shape.lines, ink, (measures ? 1.3F : 2.F) * scale_);
  for (const glm::vec2 handle : shape.handles) {
    if (measures && !shape.lines.empty() && shape.captionAt)
      lines.push_back({handle, handle + 0.1F, ink, 4 * scale_});
  }
  addWithOutline(strokes_, lines, scale_);
  if (!shape.captionAt) return;
  const glm::vec2 at(*shape.captionAt);
  if (!measures) return addText(caption, at, kLargeText, 0);
  // A caption stands on the side that has more room.
  const float side = at.x > 0.7F * size_.x ? -1 : 1;
  addText(caption, at + glm::vec2(7 * side, -9) * scale_, kSmallText, (1 - side) / 2, ink);
}

void Annotations::addPanelLetter(int index) {
  constexpr int kLetters = 26;
  if (!shows(Annotation::Letters)) return;
  // Capitals would look like the orientation letters.
  const std::string letters(index / kLetters + 1, static_cast<char>('a' + index % kLetters));
  addText(letters, nextLine(13), 13, 0);
}

void Annotations::addLabelLegend(const LabelList& labels, const ShownState& state,
                                 const Appearance& appearance) {
  if (!shows(Annotation::Legend) || !appearance.showLabels) return;
  LabelList shown = labels;
  std::erase_if(shown, [&](Level label) {
    const auto look = appearance.labelAppearances.find(label);
    return look != appearance.labelAppearances.end() &&
           (!look->second.visible || look->second.opacity == 0);
  });
  for (std::size_t left = shown.size(); const Level label : shown) {
    if (left > 1 && captionsHeight_ * scale_ > 0.38F * size_.y)
      return addCaption(fmt::format("and {} more", left));
    --left;
    const auto [red, green, blue] = vxs::colourOf(label, state.labelStyles);
    const glm::vec2 dot = nextLine(kSmallText) + glm::vec2(5 * scale_, 0);
    addWithOutline(strokes_,
                   {{dot, dot + 0.1F, glm::vec4(red, green, blue, 255) / 255.F, 9 * scale_}},
                   scale_);
    addText(nameOf(label, state.labelStyles), dot + glm::vec2(9 * scale_, 0), kSmallText, 0);
  }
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
                 {{start, end, ink_, 1.4F * scale_},
                  {start - tick, start + tick, ink_, scale_},
                  {end - tick, end + tick, ink_, scale_}},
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
  if (text.empty()) return;
  // A caption that is long enough to reach the upper orientation letter starts below it.
  if (shows(Annotation::Orientation) &&
      (textWidth(text) * kSmallText + kMargin) * scale_ > size_.x / 2)
    captionsHeight_ = std::max(captionsHeight_, 1.3F * kMargin);
  addText(text, nextLine(kSmallText), kSmallText, 0);
}

glm::vec2 Annotations::nextLine(float height) {
  const float above = std::exchange(captionsHeight_, captionsHeight_ + 1.8F * height);
  return {kMargin * scale_ / 2, size_.y - (kMargin + above) * scale_};
}

void Annotations::addText(std::string_view text, glm::vec2 anchor, float height, float alignment,
                          const std::optional<glm::vec4>& colour) {
  const float pixels = height * scale_;
  if (const float width = textWidth(text) * pixels; anchor.x >= 0 && anchor.x <= size_.x)
    anchor.x = std::max(std::min(anchor.x, size_.x - (1 - alignment) * width), alignment * width);
  const TextPlacement place{glm::floor(anchor) + 0.5F, {pixels, 0}, {0, pixels}, alignment};
  addWithOutline(strokes_, textStrokes(text, place, colour.value_or(ink_), pixels / 40), scale_);
}

void Annotations::addBars(const ShownState& state, const Appearance& appearance,
                          const SliceGeometry& geometry) {
  if (!hasRoom()) return;
  if (shows(Annotation::Scale))
    addScaleBar(state.grid, inLengthUnit(geometry.mmPerPixel, state, geometry.axes));
  addTopColourBar(state, appearance, appearance.window, true);
}

void Annotations::addTopColourBar(const ShownState& state, const Appearance& appearance,
                                  const std::optional<ValueRange>& window, bool isSlice) {
  if (!shows(Annotation::ColourBar)) return;
  const std::vector<Overlay> overlays = overlaysOf(state, appearance);
  const OverlayMode mode =
      overlays.empty() || !isSlice ? OverlayMode::Blend : overlays.back().appearance.mode;
  if (mode == OverlayMode::Difference) return;  // its greys are the values of neither image
  if (!overlays.empty() && mode == OverlayMode::Blend) {
    const Overlay& top = overlays.back();
    addColourBar(stopsOf(top.appearance.colourMap), top.appearance.window, top.image.unit);
  } else if (window && appearance.showsScan) {
    addColourBar(stopsOf(appearance.colourMap, appearance.inverted), *window, state.unit);
  }
}

bool Annotations::hasRoom() const {
  return std::min(size_.x, size_.y) >= 140 * scale_ &&
         std::min(size_.x, size_.y) >= 195 * std::min(scale_, 1.F);
}

}  // namespace vxs::gl
