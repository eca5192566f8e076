#include "gl/raycast/raycaster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "gl/core/context.hpp"
#include "gl/raycast/preintegration_table.hpp"

namespace vxs::gl {
namespace {

constexpr GLuint kScanBricksUnit = 3;
/// The fraction of its window below which an overlay is transparent in 3D.
constexpr double kOverlayFloor = 0.1;
/// The rays along each edge of a side from which the visible points are probed.
constexpr int kProbeRays = 128;

/// Antialiasing jitter: the pixel's centre in pass 0, and then the R2 low-discrepancy sequence.
glm::dvec2 subpixelOffset(int pass) {
  constexpr double kPlasticNumber = 1.324717957244746;
  return glm::fract(0.5 + glm::dvec2(pass, pass / kPlasticNumber) / kPlasticNumber);
}

void setCamera(const Program& program, const Grid& grid, const Camera& camera, glm::ivec2 size) {
  const glm::dvec2 half = glm::dvec2(size) * (camera.mmPerPixel(size) / 2);
  program.set("perspective", camera.projection == Projection::Perspective);
  program.set("target", voxelPoint(grid, camera.target));
  program.set("toRightEdge", voxelVector(grid, camera.axes.right * half.x));
  program.set("toTopEdge", voxelVector(grid, camera.axes.up * half.y));
  program.set("toEye", voxelVector(grid, camera.axes.towardsViewer() * camera.distance()));
  program.set("mmPerPixel", camera.mmPerPixel(size));
}

void setClipping(const Program& program, const Grid& grid, const Clipping& clipping) {
  program.set("cropLow", clipping.cropLow * toVector(grid.size));
  program.set("cropHigh", clipping.cropHigh * toVector(grid.size));
  program.set("solidCut", clipping.solid);
  glm::dvec4 plane(0, 0, 0, -1);
  if (clipping.plane) {
    const glm::dvec3 normal =
        glm::normalize(clipping.plane->normal * grid.direction * grid.spacing);
    plane = {normal, -glm::dot(normal, voxelPoint(grid, clipping.plane->point))};
  }
  program.set("clipPlane", plane);
}

void setOverlaySampling(const Program& program, const RenderInput& input, double stepVoxels) {
  const Grid& grid = input.state.grid;
  double finest = HUGE_VAL;
  for (const Overlay& overlay : overlaysOf(input.state, input.appearance))
    finest = std::min(finest, overlay.image.grid.finestSpacing());
  // Overlays are not shaded, so twice the scan's sampling distance is enough.
  program.set("overlayStepMm", std::clamp(2 * stepVoxels * finest, grid.finestSpacing() / 4, 1e30));
  program.set("overlayFloor", kOverlayFloor);
  // Like a preset's, their opacity is relative to the diagonal, so that any size looks alike.
  constexpr double kOpticalDepthAcross = 300;
  program.set("overlayExtinction", kOpticalDepthAcross / glm::length(grid.extent()));
}

/// The corners of a box that is given in voxel coordinates, in patient space.
std::vector<glm::dvec3> cornersOf(const Grid& grid, const std::array<glm::dvec3, 2>& box) {
  std::vector<glm::dvec3> corners;
  corners.reserve(8);
  for (int i = 0; i < 8; ++i)
    corners.push_back(
        grid.position(glm::mix(box[0], box[1], glm::dvec3(i % 2, i / 2 % 2, i >> 2))));
  return corners;
}

}  // namespace

bool needsSecondaryRays(const Appearance& appearance) {
  return appearance.mode == RenderMode::Cinematic ||
         (appearance.shadows && !isProjection(appearance.mode));
}

int passesToConverge(const Appearance& appearance) {
  if (isProjection(appearance.mode)) return 1;
  const bool software = describeContext().software;
  if (appearance.mode == RenderMode::Cinematic) return software ? 32 : 1024;
  if (!appearance.shadows) return software ? 4 : 16;
  return software ? 16 : 128;
}

void Raycaster::prepare(const RenderInput& input, bool shadows) {
  programFor(input, shadows);
  bindEmptySpace(input);
}

void Raycaster::cast(const RenderInput& input, const Pass& pass, AccumulationBuffer& frame) {
  const Cinematic& lens = input.appearance.cinematic;
  if (input.appearance.mode != RenderMode::Cinematic || !pass.shadows || lens.aperture == 0 ||
      lens.focus)
    return integrate(input, pass, frame);
  if (pass.number == 0) autofocus_ = autofocus(input);
  Appearance focused = input.appearance;
  focused.cinematic.focus = autofocus_;
  integrate({input.state, focused, input.camera}, pass, frame);
}

glm::dvec3 Raycaster::autofocus(const RenderInput& input) {
  constexpr int kRays = 48;
  const Camera& camera = input.camera;
  frame_.setRegion({glm::ivec2(kRays / 4), glm::ivec2(kRays / 2), glm::ivec2(kRays)});
  integrate(input, {.rows = frame_.allRows()}, frame_);
  std::vector<double> depths;
  for (const std::optional<double>& depth : frame_.readDepths(0.5)) {
    if (depth) depths.push_back(*depth * camera.mmPerPixel(glm::ivec2(kRays)));
  }
  // The nearer quartile is what the eye takes for the subject.
  std::ranges::sort(depths);
  return camera.target -
         camera.axes.towardsViewer() * (depths.empty() ? 0 : depths[depths.size() / 4]);
}

void Raycaster::integrate(const RenderInput& input, const Pass& pass, AccumulationBuffer& frame) {
  const Appearance& appearance = input.appearance;
  const ShownState& scan = input.state;
  const Program& program = programFor(input, pass.shadows);
  bindEmptySpace(input);
  setCamera(program, scan.grid, input.camera, frame.region().pictureSize);
  setClipping(program, scan.grid, appearance.clipping);
  program.set("pass", pass.number);
  program.set("subpixelOffset", subpixelOffset(pass.number));
  program.set("stepLength", sampling_.stepVoxels);
  program.set("skipping", sampling_.skipping);
  setOverlaySampling(program, input, sampling_.stepVoxels);
  Integrator& integrator = integratorFor(appearance.mode, pass.shadows);
  integrator.bind(program, input, frame);
  volumePass_.run(program, input.state, appearance,
                  isProjection(appearance.mode) ? appearance.projectionWindow : appearance.window,
                  [&] { integrator.run(program, frame, pass.rows); });
}

void Raycaster::draw(const ShownState& state, const Appearance& appearance, const Camera& camera,
                     const Canvas& canvas) {
  frame_.setRegion(Region::whole(canvas.size()));
  cast({state, appearance, camera}, {.rows = frame_.allRows()}, frame_);
  frame_.toneMap(appearance, 0, canvas, frame_.allRows());
}

std::optional<glm::dvec3> Raycaster::pick(const RenderInput& input, glm::ivec2 pixel,
                                          glm::ivec2 size) {
  constexpr double kLeastOpacity = 0.05;
  frame_.setRegion({pixel, {1, 1}, size});
  cast(input, {.rows = frame_.allRows()}, frame_);
  const std::optional<double> depth = frame_.readDepths(kLeastOpacity).front();
  if (!depth) return std::nullopt;
  const auto [through, direction] = input.camera.rayThrough(glm::dvec2(pixel) + 0.5, size);
  return through + direction * (*depth * input.camera.mmPerPixel(size));
}

std::vector<glm::dvec3> Raycaster::visiblePoints(const ShownState& state,
                                                 const Appearance& appearance) {
  const Grid& grid = state.grid;
  const std::array box{appearance.clipping.cropLow * toVector(grid.size) - 0.5,
                       appearance.clipping.cropHigh * toVector(grid.size) - 0.5};
  std::vector<glm::dvec3> points;
  if (!isProjection(appearance.mode)) points = probe(state, appearance, box);
  if (points.empty()) return cornersOf(grid, box);

  // A small object gets few of the rays, so its own box is probed again.
  std::array found{box[1], box[0]};
  for (const glm::dvec3& point : points)
    found = {glm::min(found[0], grid.index(point)), glm::max(found[1], grid.index(point))};
  const double span = largestOf((box[1] - box[0]) * grid.spacing);
  if (largestOf((found[1] - found[0]) * grid.spacing) > span / 3) return points;
  const glm::dvec3 margin = 2 * span / kProbeRays / grid.spacing;
  std::ranges::copy(probe(state, appearance, {found[0] - margin, found[1] + margin}),
                    std::back_inserter(points));
  return points;
}

std::vector<glm::dvec3> Raycaster::probe(const ShownState& state, const Appearance& appearance,
                                         const std::array<glm::dvec3, 2>& corners) {
  constexpr double kLeastOpacity = 0.1;
  const Grid& grid = state.grid;
  const glm::dvec3 extent = (corners[1] - corners[0]) * grid.spacing;
  std::vector<glm::dvec3> points;
  for (int side = 0; side < 6; ++side) {
    const int right = side % 3;
    const int up = (side + 1) % 3;
    const Camera camera{{grid.direction[right], grid.direction[up] * (side < 3 ? 1.0 : -1.0)},
                        grid.position((corners[0] + corners[1]) / 2.0),
                        std::max(extent[right], extent[up]) / 2,
                        Projection::Parallel};
    const glm::ivec2 size(kProbeRays);
    frame_.setRegion(Region::whole(size));
    cast({state, appearance, camera}, {.rows = frame_.allRows()}, frame_);
    for (int i = 0; const std::optional<double>& depth : frame_.readDepths(kLeastOpacity)) {
      const glm::ivec2 pixel(i % size.x, i / size.x);
      const auto [through, direction] = camera.rayThrough(glm::dvec2(pixel) + 0.5, size);
      if (depth) points.push_back(through + direction * (*depth * camera.mmPerPixel(size)));
      ++i;
    }
  }
  return points;
}

Integrator& Raycaster::integratorFor(RenderMode mode, bool shadows) const {
  if (isProjection(mode)) return *projection_;
  return mode == RenderMode::Cinematic && shadows ? *paths_ : *composite_;
}

const Program& Raycaster::programFor(const RenderInput& input, bool shadows) {
  const auto [file, defines] =
      integratorFor(input.appearance.mode, shadows).shaderFor(input, shadows);
  return programs_.get(file, fmt::format("BRICK={} {} {}", BrickMap::kSide, defines,
                                         VolumePass::definesFor(input.state, input.appearance)));
}

void Raycaster::bindEmptySpace(const RenderInput& input) {
  const Appearance& appearance = input.appearance;
  const ShownState& scan = input.state;
  if (!sampling_.skipping) return;
  bindEmptySpaceOfOverlays(input);
  if (appearance.mode == RenderMode::Average) return;
  if (isProjection(appearance.mode)) {
    return glBindTextureUnit(kScanBricksUnit,
                             scanBricks_
                                 .ranges(*scan.intensities, scan.intensitiesVersion,
                                         scan.texelMapping() * double{kMaxLevel})
                                 .id());
  }
  const std::vector<glm::vec2> visible = visibleLevels(scan, appearance);
  glBindTextureUnit(kScanBricksUnit,
                    scanBricks_
                        .distances(*scan.intensities, scan.intensitiesVersion,
                                   scan.texelMapping() * double{kMaxLevel}, visible)
                        .id());
  for (GLuint i = 0; const auto& [labels, version] : shownLayers(scan, appearance)) {
    glBindTextureUnit(kLabelBricksUnit + i,
                      labelBricks_[i].distances(*labels, version, {1, 0}, std::nullopt).id());
    ++i;
  }
}

void Raycaster::bindEmptySpaceOfOverlays(const RenderInput& input) {
  for (GLuint i = 0; const auto& [name, image, look] : overlaysOf(input.state, input.appearance)) {
    BrickMap& bricks = overlayBricks_[i];
    const glm::dvec2 toLevels = image.texelMapping() * double{kMaxLevel};
    const double floor = std::clamp<double>(
        image.scale.level(look.window.low + kOverlayFloor * look.window.width()), -1, kMaxLevel);
    const Texture& map = isProjection(input.appearance.mode)
                             ? bricks.ranges(*image.intensities, image.intensitiesVersion, toLevels)
                             : bricks.distances(*image.intensities, image.intensitiesVersion,
                                                toLevels, std::vector{glm::vec2(floor, kMaxLevel)});
    glBindTextureUnit(kOverlayBricksUnit + i++, map.id());
  }
}

}  // namespace vxs::gl
