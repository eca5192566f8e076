#include "gl/marks/markup_shapes.hpp"

#include <glm/geometric.hpp>
#include <numbers>

namespace vxs::gl {
namespace {

using Line = MarkupShape::Line;

double heightOver(const MarkupView& view, const glm::dvec3& point) {
  return view.slab ? glm::dot(point - view.slab->point, view.axes.towardsViewer()) : 0;
}

bool liesIn(const MarkupView& view, const glm::dvec3& point) {
  return !view.slab || std::abs(heightOver(view, point)) <= view.slab->reach;
}

/// The outline of a region's cross-section with a slice; empty if there is none.
Line crossSectionOf(const Markup& region, const Grid& source, const MarkupView& view) {
  const glm::dvec3 centre = source.position(region.points[0]);
  double radius = region.drawnLength(source);
  if (region.kind == Markup::Kind::Ball) {
    radius = std::sqrt(std::max(radius * radius - std::pow(heightOver(view, centre), 2), 0.0));
  } else if (!liesIn(view, centre) || std::abs(glm::dot(source.direction * region.normal,
                                                        view.axes.towardsViewer())) < 0.999) {
    radius = 0;
  }
  constexpr int kSides = 72;
  Line circle;
  for (int corner = 0; corner <= kSides && radius > 0 && view.slab; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / kSides;
    if (const auto pixel = view.pixelOf(
            centre + radius * (view.axes.right * std::cos(angle) + view.axes.up * std::sin(angle))))
      circle.push_back(*pixel);
  }
  return circle;
}

Line arrowheadOf(glm::dvec2 tail, glm::dvec2 tip, double scale) {
  if (tail == tip) return {};
  const glm::dvec2 back =
      glm::normalize(tail - tip) * std::min(11 * scale, glm::distance(tail, tip));
  const glm::dvec2 side = glm::dvec2(-back.y, back.x) * 0.4;
  return {tip + back + side, tip, tip + back - side};
}

/// Adds the spline, split where it enters and leaves the slice.
void addSpline(MarkupShape& shape, const Curve& curve, const MarkupView& view) {
  Line run;
  bool isInside = false;
  const auto endRun = [&] { (isInside ? shape.lines : shape.faintLines).push_back(run); };
  for (const Curve::Frame& frame : curve.frames()) {
    const std::optional<glm::dvec2> pixel = view.pixelOf(frame.position);
    if (pixel) run.push_back(*pixel);
    if (pixel && liesIn(view, frame.position) == isInside) continue;
    endRun();
    run.assign(pixel ? 1 : 0, pixel.value_or(glm::dvec2(0)));
    isInside = liesIn(view, frame.position);
  }
  endRun();
}

}  // namespace

MarkupView::Slab MarkupView::slabOf(const glm::dvec3& point, const ViewAxes& axes, const Grid& grid,
                                    double slabMm) {
  return {point, 0.501 * std::max(grid.spacingAlong(axes.towardsViewer()), slabMm)};
}

MarkupView MarkupView::of(const SliceGeometry& slice, const Grid& grid, double slabMm,
                          double scale) {
  return {[slice](const glm::dvec3& point) { return slice.pixel(point); }, slice.axes,
          slabOf(slice.centre, slice.axes, grid, slabMm), scale};
}

MarkupView MarkupView::of(const Camera& camera, glm::ivec2 size, double scale) {
  return {[=](const glm::dvec3& point) { return camera.pixelOf(point, size); }, camera.axes,
          std::nullopt, scale};
}

MarkupShape shapeOf(const Markup& markup, const Grid& source, const MarkupView& view) {
  MarkupShape shape;
  for (const glm::dvec3& point : markup.points) {
    const std::optional<glm::dvec2> pixel = view.pixelOf(source.position(point));
    if (pixel && liesIn(view, source.position(point))) shape.handles.push_back(*pixel);
  }
  const bool isWhole = shape.handles.size() == markup.points.size();
  if (markup.kind == Markup::Kind::Curve) {
    if (const std::optional<Curve> curve = markup.curve(source)) addSpline(shape, *curve, view);
    if (!shape.handles.empty()) shape.captionAt = shape.handles.back();
    return shape;
  }
  if (markup.isRegion()) {
    shape.lines.push_back(crossSectionOf(markup, source, view));
    if (shape.lines.back().empty()) return {};
  } else if (isWhole) {
    shape.lines.push_back(shape.handles);
  }
  if (!isWhole) return shape;
  if (markup.kind == Markup::Kind::Arrow)
    shape.lines.push_back(arrowheadOf(shape.handles[0], shape.handles[1], view.scale));
  shape.captionAt = shape.handles[std::min<std::size_t>(1, shape.handles.size() - 1)];
  return shape;
}

}  // namespace vxs::gl
