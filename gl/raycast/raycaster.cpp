#include "gl/raycast/raycaster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/gtc/color_space.hpp>

#include "gl/core/context.hpp"

namespace vxs::gl {
namespace {

constexpr GLuint kScanBricksUnit = 3;
/// The fraction of its window below which an overlay is transparent in 3D.
constexpr double kOverlayFloor = 0.1;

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
  // Shadow rays shorten as the view zooms in, so that a close-up of a cavity is lit.
  const double scale = std::min(camera.radius, glm::length(grid.extent()) / 2);
  program.set("shadowRangeMm", scale);
  program.set("occlusionRadiusMm", scale / 2.5);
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

/// The iso-value as a grey level, lowered slightly so that voxels equal to it count as inside.
float isoLevel(const RenderInput& input) {
  const double level =
      std::clamp(input.state.scale.level(input.appearance.isoValue), -1.0, kMaxLevel + 1.0);
  return static_cast<float>(level - 0.02);
}

}  // namespace

int passesToConverge(const Appearance& appearance) {
  if (isProjection(appearance.mode)) return 1;
  const bool software = describeContext().software;
  if (!appearance.shadows) return software ? 4 : 16;
  return software ? 16 : 128;
}

void Raycaster::prepare(const RenderInput& input, bool shadows) {
  programFor(input, shadows);
  bindEmptySpace(input);
}

void Raycaster::cast(const RenderInput& input, const Pass& pass, const AccumulationBuffer& frame) {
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

  const bool projection = isProjection(appearance.mode);
  if (projection) {
    program.set("sense", appearance.mode == RenderMode::Mip ? 1.0 : -1.0);
  } else {
    setLight(program, input.camera.axes, scan.grid.direction, appearance.gloss);
    table_.bind(program, appearance.transfer, scan.scale);
    const bool labelled = !shownLayers(input.state, appearance).empty();
    program.set("showsScan", opacityOfScan(appearance) > 0 &&
                                 (!labelled || appearance.labelPlacement != LabelPlacement::Alone));
    program.set("labelsShowThrough", appearance.labelPlacement != LabelPlacement::Inside);
  }
  if (appearance.mode == RenderMode::Iso) {
    program.set("visibleSamples", glm::dvec2(isoLevel(input) / double{kMaxLevel}, 2));
    program.set("isoColour", glm::convertSRGBToLinear(appearance.transfer.surface().colour));
  }
  volumePass_.run(program, input.state, appearance,
                  projection ? appearance.projectionWindow : appearance.window,
                  [&] { frame.run(program, pass.rows); });
}

void Raycaster::draw(const ShownState& state, const Appearance& appearance, const Camera& camera,
                     const Canvas& canvas) {
  frame_.setRegion(Region::whole(canvas.size()));
  cast({state, appearance, camera}, {.rows = frame_.allRows()}, frame_);
  frame_.toneMap(appearance, 0, canvas, frame_.allRows());
}

std::optional<glm::dvec3> Raycaster::pick(const RenderInput& input, glm::ivec2 pixel,
                                          glm::ivec2 size) {
  frame_.setRegion({pixel, {1, 1}, size});
  cast(input, {.rows = frame_.allRows()}, frame_);
  const std::optional<double> depth = frame_.readDepth();
  if (!depth) return std::nullopt;
  const auto [through, direction] = input.camera.rayThrough(glm::dvec2(pixel) + 0.5, size);
  return through + direction * (*depth * input.camera.mmPerPixel(size));
}

const Program& Raycaster::programFor(const RenderInput& input, bool shadows) {
  const RenderMode mode = input.appearance.mode;
  std::string defines =
      fmt::format("BRICK={} TABLE_SIZE={} {}", BrickMap::kSide, PreintegrationTable::kSize,
                  VolumePass::definesFor(input.state, input.appearance));
  if (mode == RenderMode::Average) defines += " AVERAGE";
  if (isProjection(mode)) return programs_.get("projection.comp", defines);
  if (mode == RenderMode::Iso) defines += " ISO";
  if (!shownLayers(input.state, input.appearance).empty()) defines += " LABELS";
  if (shadows) defines += " SHADOWS";
  return programs_.get("composite.comp", defines);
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
  const std::vector<glm::vec2> visible = appearance.mode == RenderMode::Iso
                                             ? std::vector{glm::vec2(isoLevel(input), kMaxLevel)}
                                             : visibleLevels(appearance.transfer, scan.scale);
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
