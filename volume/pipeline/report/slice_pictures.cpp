#include "volume/pipeline/report/slice_pictures.hpp"

#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "volume/analysis/intensity_summary.hpp"
#include "volume/analysis/value_statistics.hpp"
#include "volume/io/files/png.hpp"

namespace vxs::report {
namespace {

constexpr int kPictureSide = 480;

/// A square through the volume, along its axes.
struct SlicePlane {
  glm::dvec3 middle;
  glm::dvec3 right;  ///< One pixel, in LPS.
  glm::dvec3 down;
  std::string caption;
};

/// The planes nearest to axial, coronal and sagittal, seen as radiologists do.
std::vector<SlicePlane> planesThrough(const Grid& grid, const glm::dvec3& centre) {
  std::array<int, 3> axisOf{0, 1, 2};  // the grid's axes for L, P and S
  const auto agreement = [&](const std::array<int, 3>& axes) {
    return std::abs(grid.direction[axes[0]].x) + std::abs(grid.direction[axes[1]].y) +
           std::abs(grid.direction[axes[2]].z);
  };
  for (std::array axes = axisOf; grid.oriented && std::ranges::next_permutation(axes).found;) {
    if (agreement(axes) > agreement(axisOf)) axisOf = axes;
  }
  const auto towards = [&](int side) {
    const glm::dvec3 way = grid.direction[axisOf.at(side)];
    return grid.oriented && way[side] < 0 ? -way : way;
  };
  std::vector<SlicePlane> planes;
  for (const auto& [name, right, down] :
       {std::tuple{"Axial", 0, 1}, {"Coronal", 0, 2}, {"Sagittal", 1, 2}}) {
    const int normal = axisOf.at(3 - right - down);
    glm::dvec3 middle = grid.index(grid.centre());
    middle[normal] = glm::clamp(grid.voxelAt(centre)[normal], 0.0, grid.size[normal] - 1.0);
    const double side = std::max(grid.extent()[axisOf.at(right)], grid.extent()[axisOf.at(down)]);
    std::string caption = fmt::format("{} slice {} = {:g}", grid.oriented ? name : "The",
                                      "ijk"[normal], middle[normal]);
    if (grid.spacingKnown) caption += fmt::format(", {:.4g} mm wide", side);
    planes.push_back({grid.position(middle), towards(right) * (side / kPictureSide),
                      towards(down) * ((down == 2 ? -side : side) / kPictureSide), caption});
  }
  return planes;
}

/// The stored number at each pixel, or NaN outside the volume.
std::vector<float> numbersOn(const SlicePlane& plane, const ExecutionContext& context,
                             const Voxels& volume, const Grid& grid) {
  std::vector<Int3> voxels;
  std::vector<std::size_t> pixels;
  std::vector<float> all;
  for (int y = 0; y < kPictureSide; ++y) {
    for (int x = 0; x < kPictureSide; ++x) {
      const glm::dvec2 offset = glm::dvec2(x, y) - (kPictureSide - 1) / 2.0;
      if (const auto voxel =
              grid.voxelInside(plane.middle + plane.right * offset.x + plane.down * offset.y)) {
        voxels.push_back(*voxel);
        pixels.push_back(all.size());
      }
      all.push_back(NAN);
    }
  }
  for (std::size_t i = 0; const float number : numbersAt(context, volume, voxels))
    all[pixels[i++]] = number;
  return all;
}

/// Grey, or with `isHeat` from black over red and yellow to white.
std::vector<glm::dvec3> coloursOn(const SlicePlane& plane, const ExecutionContext& context,
                                  const Image& image, const ValueRange& window, bool isHeat) {
  std::vector<glm::dvec3> colours;
  for (const float number : numbersOn(plane, context, *image.intensities, image.grid)) {
    const double share = image.valid().contains(number)
                             ? (image.scale.value(number) - window.low) / window.width()
                             : 0;
    colours.push_back(
        255.0 * glm::clamp(isHeat ? 3 * share - glm::dvec3(0, 1, 2) : glm::dvec3(share), 0.0, 1.0));
  }
  return colours;
}

/// Tints each label, and draws its outline.
void tint(std::vector<glm::dvec3>& colours, const std::vector<float>& labels,
          const LabelStyles& styles) {
  for (std::size_t i = 0; i < colours.size(); ++i) {
    if (std::isnan(labels[i]) || labels[i] == 0) continue;
    const bool isEdge = std::ranges::any_of(
        std::array{i - 1, i + 1, i - kPictureSide, i + kPictureSide},
        [&](std::size_t other) { return other < labels.size() && labels[other] != labels[i]; });
    const auto [red, green, blue] = colourOf(static_cast<Level>(labels[i]), styles);
    colours[i] = glm::mix(colours[i], glm::dvec3(red, green, blue), isEdge ? 1 : 0.35);
  }
}

std::string pngOf(const std::vector<glm::dvec3>& colours) {
  std::vector<std::byte> bytes;
  for (const glm::dvec3& colour : colours) {
    for (int channel = 0; channel < 3; ++channel)
      bytes.push_back(static_cast<std::byte>(std::lround(colour[channel])));
  }
  return encodePng(static_cast<int>(colours.size() / kPictureSide), kPictureSide, bytes);
}

ValueRange windowFor(const ExecutionContext& context, const State& state,
                     const std::string& image) {
  return intensitySummaryOf(context.engine, state.focusedOn(image), context.progress).typical;
}

std::vector<glm::dvec3> labelledSlice(const SlicePlane& plane, const ExecutionContext& context,
                                      const State& state, const ValueRange& window) {
  std::vector<glm::dvec3> colours =
      coloursOn(plane, context, state.imageNamed(kScanName), window, false);
  for (const Layer& layer : state.labels.layers)
    tint(colours, numbersOn(plane, context, *layer.voxels, state.labelGrid()), state.labelStyles);
  return colours;
}

}  // namespace

std::string pngOfSlices(const ExecutionContext& context, const State& state) {
  const ValueRange window = windowFor(context, state, kScanName);
  std::vector<std::vector<glm::dvec3>> slices;
  for (const SlicePlane& plane : planesThrough(state.labelGrid(), state.labelGrid().centre()))
    slices.push_back(labelledSlice(plane, context, state, window));
  std::vector<glm::dvec3> colours;
  for (std::ptrdiff_t row = 0; row < kPictureSide; ++row) {
    for (const auto& slice : slices)
      std::copy_n(slice.begin() + row * kPictureSide, kPictureSide, std::back_inserter(colours));
  }
  return pngOf(colours);
}

void addSlicePictures(Page& page, const ExecutionContext& context, const State& state,
                      const glm::dvec3& centre) {
  constexpr std::size_t kMostOtherImages = 6;
  const std::vector<SlicePlane> planes = planesThrough(state.labelGrid(), centre);
  const ValueRange window = windowFor(context, state, kScanName);
  for (const SlicePlane& plane : planes)
    page.addPicture(pngOf(labelledSlice(plane, context, state, window)), plane.caption + '.');
  const std::vector<std::string> names = state.imageNames();
  for (const std::string& name :
       std::span(names).subspan(1, std::min(names.size() - 1, kMostOtherImages))) {
    const Image& image = state.imageNamed(name);
    const ValueRange own = windowFor(context, state, name);
    page.addPicture(
        pngOf(coloursOn(planes.front(), context, image, own, true)),
        fmt::format("The image {} in the first slice, from {:.4g} (black) to {:.4g} {} (white).",
                    name, own.low, own.high, image.unit));
  }
}

}  // namespace vxs::report
