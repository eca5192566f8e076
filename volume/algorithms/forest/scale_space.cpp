#include "volume/algorithms/forest/scale_space.hpp"

#include <glm/common.hpp>

#include "volume/algorithms/scratch_bytes.hpp"

namespace vxs {
namespace {

using kernels::Features;

/// The structure tensor is averaged by the Gaussian of this scale.
constexpr int kTensorScale = 2;

glm::dvec3 sigmaAt(int scale, const glm::dvec3& widest) {
  return widest * std::exp2(scale + 1 - Features::kScales);
}

/// A Gaussian that is cut off nearer than four sigmas has edges that swamp its second derivative.
Int3 reachOf(const glm::dvec3& sigma) {
  return toInt3(glm::min(4.0 * sigma + 0.5, double{kMaxSide}));
}

Field<float> realValuesOf(const ExecutionContext& context, const Image& image) {
  Field<float> values(context.engine, image.grid.size);
  const double fill = image.padding ? image.scale.value(image.padding->valid.low) : 0;
  context.run(kernels::LoadRealValues{values.view(), static_cast<float>(image.scale.step),
                                      static_cast<float>(image.scale.offset), image.valid(),
                                      static_cast<float>(fill)},
              values.size, ExecutionContext::kVoxelCost, {image.intensities.get()});
  return values;
}

/// The three eigenvalues of the structure tensor in some slices of `values`.
std::vector<Field<float>> tensorEigenvalues(const ExecutionContext& context,
                                            const Field<float>& values, Slices slices,
                                            const glm::dvec3& sigma) {
  const SeparableKernel window = gaussianKernel(sigma, reachOf(sigma));
  const Slices read = widened(slices, window.radius().z, values.size.z);
  const Field<float> products(context.engine, {values.size.x, values.size.y, read.count});
  std::vector<Field<float>> entries;
  for (const auto& [first, second] : {std::pair{0, 0}, {1, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}) {
    context.run(kernels::MultiplySlopes{values.view(), products.view(), read.first, first, second,
                                        static_cast<float>(sigma[first] * sigma[second])},
                products.size, ExecutionContext::kVoxelCost);
    entries.push_back(correlatedSlices(context, products.view(),
                                       {slices.first - read.first, slices.count}, window));
  }
  context.run(
      kernels::DiagonaliseTensors{{entries[0].view(), entries[1].view(), entries[2].view()},
                                  {entries[3].view(), entries[4].view(), entries[5].view()}},
      entries[0].size, 3 * ExecutionContext::kVoxelCost);
  return {entries[0], entries[1], entries[2]};
}

}  // namespace

ScaleSpace::ScaleSpace(const ExecutionContext& context, std::vector<Image> images,
                       const glm::dvec3& widest, std::shared_ptr<Tiles> cache)
    : context_(context),
      images_(std::move(images)),
      widest_(widest),
      keepsAll_(cache != nullptr),
      tiles_(cache ? std::move(cache) : std::make_shared<Tiles>()) {}

Int3 ScaleSpace::haloOf(const glm::dvec3& widest) { return reachOf(widest) + Int3{1, 1, 1}; }

std::size_t ScaleSpace::cacheBytes(Int3 size, std::size_t images) {
  size.z += 2 * (ceilDiv(size.z, kTileSlices) - 1);
  return images * Features::kFieldsPerImage * scratch_bytes::floats(size);
}

std::size_t ScaleSpace::scratchBytes(Int3 size, std::size_t images, const glm::dvec3& widest) {
  const auto tileWith = [&](int margin) {
    return scratch_bytes::floats({size.x, size.y, std::min(size.z, kTileSlices + 2 + 2 * margin)});
  };
  const std::size_t forScales = tileWith(reachOf(widest).z);
  const std::size_t forTensor =
      2 * tileWith(reachOf(sigmaAt(kTensorScale, widest)).z) + 3 * tileWith(0);
  return images * (scratch_bytes::floats(size) + Features::kFieldsPerImage * tileWith(0)) +
         tileWith(0) + std::max(forScales, forTensor);
}

Slices ScaleSpace::slicesOf(int tile) const {
  return {tile * kTileSlices, std::min(kTileSlices, size().z - tile * kTileSlices)};
}

const Features& ScaleSpace::featuresOf(int tile) {
  if (!tiles_->contains(tile)) {
    if (!keepsAll_) tiles_->clear();
    tiles_->emplace(tile, std::make_shared<const Tile>(makeTile(tile)));
  }
  return tiles_->at(tile)->features;
}

ScaleSpace::Tile ScaleSpace::makeTile(int number) {
  Progress ofTile(&context_.progress);
  const ExecutionContext context{context_.engine, ofTile};
  while (values_.size() < images_.size())
    values_.push_back(realValuesOf(context, images_[values_.size()]));
  const Slices held = widened(slicesOf(number), 1, size().z);  // derivatives read the next slice
  Features features{
      .images = static_cast<int>(images_.size()), .firstSlice = held.first, .sigmas = {}};
  std::vector<Field<float>> fields;
  for (const Field<float>& values : values_) {
    for (int scale = 0; scale < Features::kScales; ++scale) {
      const glm::dvec3 sigma = sigmaAt(scale, widest_);
      features.sigmas.at(scale) = toTriple<float>(sigma);
      fields.push_back(
          correlatedSlices(context, values.view(), held, gaussianKernel(sigma, reachOf(sigma))));
    }
    std::ranges::move(tensorEigenvalues(context, values, held, sigmaAt(kTensorScale, widest_)),
                      std::back_inserter(fields));
  }
  std::vector<kernels::Floats> views;
  std::ranges::transform(fields, std::back_inserter(views), &Field<float>::view);
  const Scratch<kernels::Floats> table(context.engine, views);
  features.fields = table.address();
  return {std::move(fields), table, features};
}

}  // namespace vxs
