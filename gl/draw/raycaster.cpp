#include "gl/draw/raycaster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/gtc/color_space.hpp>

#include "gl/core/context.hpp"

namespace vxs::gl {
namespace {

constexpr GLuint kScanBricksUnit = 3;
constexpr GLuint kLabelBricksUnit = 4;

double mmPerPixel(const Camera& camera, glm::ivec2 size) {
  return 2 * camera.radius / std::min(size.x, size.y);
}

/// Antialiasing jitter: the pixel's centre in pass 0, and then the R2 low-discrepancy sequence.
glm::dvec2 placeInPixel(int pass) {
  constexpr double kPlasticNumber = 1.324717957244746;
  return glm::fract(0.5 + glm::dvec2(pass, pass / kPlasticNumber) / kPlasticNumber);
}

void setCamera(const Program& program, const Grid& grid, const Camera& camera, glm::ivec2 size) {
  const glm::dvec2 half = glm::dvec2(size) * (mmPerPixel(camera, size) / 2);
  program.set("perspective", camera.projection == Projection::Perspective);
  program.set("target", voxelPoint(grid, camera.target));
  program.set("toRightEdge", voxelVector(grid, camera.axes.right * half.x));
  program.set("toTopEdge", voxelVector(grid, camera.axes.up * half.y));
  program.set("toEye", voxelVector(grid, camera.axes.towardsViewer() * camera.distance()));
  program.set("mmPerPixel", mmPerPixel(camera, size));
  // Shadow rays shorten as the view zooms in, so that a close-up of a cavity is lit.
  const double scale = std::min(camera.radius, glm::length(grid.extent()) / 2);
  program.set("shadowReachMm", scale);
  program.set("occlusionReachMm", scale / 2.5);
}

void setCuts(const Program& program, const Grid& grid, const Cuts& cuts) {
  program.set("cropLow", cuts.cropLow * toVector(grid.size));
  program.set("cropHigh", cuts.cropHigh * toVector(grid.size));
  program.set("solidCut", cuts.solid);
  glm::dvec4 plane(0, 0, 0, -1);
  if (cuts.plane) {
    const glm::dvec3 normal = glm::normalize(cuts.plane->normal * grid.direction * grid.spacing);
    plane = {normal, -glm::dot(normal, voxelPoint(grid, cuts.plane->point))};
  }
  program.set("clipPlane", plane);
}

/// The iso-value as a level, lowered slightly so that voxels of exactly that value count as inside.
float isoLevel(const Shot& shot) {
  const double level =
      std::clamp(shot.subject.scan.scale.level(shot.appearance.isoValue), -1.0, kMaxLevel + 1.0);
  return static_cast<float>(level - 0.02);
}

}  // namespace

void setLight(const Program& program, const ViewAxes& view, const glm::dmat3& axes, double gloss) {
  const glm::dvec3 toLamp = glm::normalize(view.towardsViewer() + 0.9 * view.up - 0.7 * view.right);
  program.set("toLamp", toLamp * axes);
  program.set("viewRight", view.right * axes);
  program.set("viewUp", view.up * axes);
  program.set("gloss", gloss);
}

int passesToConverge(const Appearance& appearance) {
  if (isProjection(appearance.mode)) return 1;
  const bool software = describeContext().software;
  if (!appearance.shadows) return software ? 4 : 16;
  return software ? 16 : 128;
}

void Raycaster::prepare(const Shot& shot, bool shadows) {
  programFor(shot, shadows);
  bindEmptySpace(shot);
}

void Raycaster::cast(const Shot& shot, const Pass& pass, const Frame& frame) {
  const Appearance& appearance = shot.appearance;
  const ShownState& scan = shot.subject.scan;
  const Program& program = programFor(shot, pass.shadows);
  bindEmptySpace(shot);
  setCamera(program, scan.grid, shot.camera, frame.region().pictureSize);
  setCuts(program, scan.grid, appearance.cuts);
  program.set("pass", pass.number);
  program.set("placeInPixel", placeInPixel(pass.number));
  program.set("stepLength", sampling_.stepVoxels);
  program.set("skipping", sampling_.skipping);

  const bool projection = isProjection(appearance.mode);
  if (projection) {
    program.set("sense", appearance.mode == RenderMode::Mip ? 1.0 : -1.0);
  } else {
    setLight(program, shot.camera.axes, scan.grid.direction, appearance.gloss);
    table_.bind(program, appearance.transfer, scan.scale);
    const bool labelled = shownLabels(shot.subject, appearance) != nullptr;
    program.set("showsScan", !labelled || appearance.labelPlacement != LabelPlacement::Alone);
    program.set("labelsShowThrough", appearance.labelPlacement != LabelPlacement::Inside);
  }
  if (appearance.mode == RenderMode::Iso) {
    program.set("visibleSamples", glm::dvec2(isoLevel(shot) / double{kMaxLevel}, 2));
    program.set("isoColour", glm::convertSRGBToLinear(appearance.transfer.surface().colour));
  }
  withVolumes(program, palette_, shot.subject, appearance,
              projection ? appearance.projectionWindow : appearance.window,
              [&] { frame.run(program, pass.rows); });
}

void Raycaster::draw(const Subject& subject, const Appearance& appearance, const Camera& camera,
                     const Canvas& canvas) {
  frame_.cover(Region::whole(canvas.size()));
  cast({subject, appearance, camera}, {.rows = frame_.allRows()}, frame_);
  frame_.develop(appearance, 0, canvas, frame_.allRows());
}

std::optional<glm::dvec3> Raycaster::pick(const Shot& shot, glm::ivec2 pixel, glm::ivec2 size) {
  frame_.cover({pixel, {1, 1}, size});
  cast(shot, {.rows = frame_.allRows()}, frame_);
  const std::optional<double> depth = frame_.readDepth();
  if (!depth) return std::nullopt;
  const auto [through, direction] = shot.camera.rayThrough(glm::dvec2(pixel) + 0.5, size);
  return through + direction * (*depth * mmPerPixel(shot.camera, size));
}

const Program& Raycaster::programFor(const Shot& shot, bool shadows) {
  const RenderMode mode = shot.appearance.mode;
  std::string defines =
      fmt::format("BRICK={} TABLE_SIZE={}", BrickMap::kSide, TransferTable::kSize);
  if (mode == RenderMode::Average) defines += " AVERAGE";
  if (isProjection(mode)) return programs_.get("projection.comp", defines);
  if (mode == RenderMode::Iso) defines += " ISO";
  if (shownLabels(shot.subject, shot.appearance) != nullptr) defines += " LABELS";
  if (shadows) defines += " SHADOWS";
  return programs_.get("composite.comp", defines);
}

void Raycaster::bindEmptySpace(const Shot& shot) {
  const Appearance& appearance = shot.appearance;
  const ShownState& scan = shot.subject.scan;
  if (!sampling_.skipping || appearance.mode == RenderMode::Average) return;
  if (isProjection(appearance.mode)) {
    return glBindTextureUnit(kScanBricksUnit,
                             scanBricks_.ranges(*scan.intensities, scan.intensitiesEdition).id());
  }
  const std::vector<glm::vec2> visible = appearance.mode == RenderMode::Iso
                                             ? std::vector{glm::vec2(isoLevel(shot), kMaxLevel)}
                                             : visibleLevels(appearance.transfer, scan.scale);
  glBindTextureUnit(
      kScanBricksUnit,
      scanBricks_.distances(*scan.intensities, scan.intensitiesEdition, visible).id());
  if (VolumeTexture* labels = shownLabels(shot.subject, appearance)) {
    const Edition& edition = shot.subject.labelled().labelsEdition;
    glBindTextureUnit(kLabelBricksUnit,
                      labelBricks_.distances(*labels, edition, std::nullopt).id());
  }
}

}  // namespace vxs::gl
