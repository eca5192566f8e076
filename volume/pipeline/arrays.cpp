#include "volume/pipeline/arrays.hpp"

#include <fmt/core.h>

#include <utility>

#include "volume/analysis/statistics.hpp"
#include "volume/io/dicom/origin.hpp"
#include "volume/io/dicom/suv.hpp"
#include "volume/io/linked_images.hpp"

namespace vxs {
namespace {

struct FiniteRange {
  std::optional<ValueRange> range;  ///< Empty if no number is finite.
  std::uint64_t nonFinite = 0;
};

FiniteRange finiteRangeOf(const ExecutionContext& context, const ArrayView& array) {
  using kernels::ArrayExtremes;
  constexpr int kRows = kernels::FindArrayExtremes::kRows;
  const auto found = Scratch<ArrayExtremes>::zeroed(context.engine, 1);
  context.run(kernels::FindArrayExtremes{array, found.address()},
              {1, ceilDiv(array.size.y, kRows), array.size.z},
              ExecutionContext::kPointwiseCost * array.size.x * kRows);
  const auto [maxKey, minKeyFlipped, nonFinite] = found.read().front();
  if (maxKey == 0) return {std::nullopt, nonFinite};
  return {
      ValueRange{ArrayExtremes::doubleOfKey(~minKeyFlipped), ArrayExtremes::doubleOfKey(maxKey)},
      nonFinite};
}

SampleType sampleTypeFor(ElementType type) {
  using enum SampleType;
  constexpr std::array kNearest{Uint8,   Uint8,   Int8,    Uint16,  Int16,   Uint32, Int32,
                                Float64, Float64, Float32, Float32, Float32, Float64};
  return kNearest.at(static_cast<std::size_t>(type));
}

void store(const ExecutionContext& context, const Voxels& voxels, kernels::StoreArray kernel) {
  kernel.onlyShifts = kernel.scale.step == 1 && isWhole(kernel.scale.offset) &&
                      std::abs(kernel.scale.offset) < 0x1p53;
  context.run(kernel, voxels.size(), ExecutionContext::kPointwiseCost, {&voxels});
}

std::shared_ptr<const HostVolume> onTheHost(Engine& engine, const Voxels& voxels) {
  const auto volume = std::make_shared<HostVolume>(voxels.size(), voxels.type());
  engine.download(voxels, [&](Slices slab, std::span<const std::byte> bytes) {
    copyBytes(bytes, volume->bytes(slab));
  });
  return volume;
}

/// Gives `scan` as much of the image's DICOM identity as is still true of it.
void inheritDicom(Scan& scan, const Image& image) {
  const Scan& source = *image.origin;
  const bool isMoved = !image.transform.empty();
  if (!source.dicom) return;
  if (!isMoved && !source.roi && coincide(image.grid, source.grid)) {
    std::tie(scan.dicom, scan.gridInFile) = std::tie(source.dicom, source.gridInFile);
    return;
  }
  dicom::Origin own = *source.dicom;
  own.seriesUid.clear();  // exports on another grid cannot refer to the series' images
  if (isMoved || source.gridInFile) own.frameOfReference.clear();
  if (!keepsSlicePlanes(image) || source.gridInFile) {
    if (scan.info.modality == "PT" && scan.info.unit != dicom::kSuvUnit) {
      scan.info.notices.emplace_back(
          "The PET has lost its DICOM tags, as their times belong to slices that were turned or "
          "moved. To keep them, convert it to SUV first.");
      return;
    }
    own.images = {{}};
  }
  scan.dicom = std::make_shared<const dicom::Origin>(std::move(own));
}

}  // namespace

Scan scanOfArray(const ExecutionContext& context, const ArrayView& array, const Grid& grid) {
  const auto [range, nonFinite] = finiteRangeOf(context, array);
  if (!range)
    throw UsageError("none of the array's values is a finite number within the range of float32");
  Scan scan;
  scan.grid = grid;
  scan.range = *range;
  scan.sourceType = sampleTypeFor(array.type);
  scan.hasNonFinite = nonFinite > 0;
  if (scan.hasNonFinite)
    scan.info.notices.push_back(
        fmt::format("{} voxels are NaN or infinite, and count as missing.", nonFinite));
  const bool isExact = std::max(-range->low, range->high) < 0x1p53;
  if (array.isInteger() && isExact && range->width() <= kMaxLevel) {
    scan.scale.offset =
        bytesOf(scan.sourceType) <= sizeof(Level) ? limitsOf(scan.sourceType).low : range->low;
  } else {
    scan.voxelType = VoxelType::Float32;
  }
  scan.resident =
      context.make({array.size, Role::Intensities, scan.voxelType},
                   kernels::LoadArray{array, static_cast<std::int64_t>(scan.scale.offset)}, nullptr,
                   nullptr, ExecutionContext::kPointwiseCost);
  return scan;
}

std::optional<Layer> layerOfArray(const ExecutionContext& context, const ArrayView& array) {
  const auto [range, nonFinite] = array.type == ElementType::Bool ? FiniteRange{ValueRange{0, 1}}
                                                                  : finiteRangeOf(context, array);
  if (!range || nonFinite > 0 || range->low < 0)
    throw UsageError(
        "labels must be whole numbers from 0 up, and these have negative or undefined ones");
  if (range->high > kMaxLevel) return std::nullopt;
  if (!array.isInteger()) {
    const VoxelsPtr floats = context.make({array.size, Role::Intensities, VoxelType::Float32},
                                          kernels::LoadArray{array}, nullptr);
    if (valueSumsOf(context, {*floats, nullptr, {}}).hasFractions != 0)
      throw UsageError(
          "labels must be whole numbers, and these have fractions; threshold them first");
  }
  Layer layer{context.make({array.size, Role::Labels}, kernels::LoadArray{array}, nullptr, nullptr,
                           ExecutionContext::kPointwiseCost),
              LabelList(range->high > 0 ? 1 : 0, static_cast<Level>(range->high))};
  if (range->high <= 1) return layer;
  const Histogram counts = countLevels(context, {*layer.voxels, nullptr, {}});
  layer.labels.clear();
  for (int label = 1; label <= range->high; ++label) {
    if (counts[label] > 0) layer.labels.push_back(static_cast<Level>(label));
  }
  return layer;
}

void storeValues(const ExecutionContext& context, const Image& image, const ArrayView& array) {
  store(context, *image.intensities, {array, image.scale});
}

void storeNumbers(const ExecutionContext& context, const Voxels& layer, const LabelStyles& styles,
                  const ArrayView& array) {
  std::vector<LabelNumber> numbers;
  if (std::ranges::any_of(styles,
                          [](const auto& entry) { return entry.second.number.has_value(); })) {
    for (int label = 0; label <= kMaxLevel; ++label)
      numbers.push_back(numberOf(static_cast<Level>(label), styles));
  }
  const Scratch<LabelNumber> table(context.engine, numbers);
  store(context, layer, {array, {}, table.address()});
}

Scan scanOfImage(const Image& image) {
  Scan scan;
  scan.grid = image.grid;
  scan.scale = image.scale;
  scan.range = image.isFloat() ? image.origin->range : image.bounds;
  scan.sourceType = image.origin->sourceType;
  scan.info = image.info();
  scan.info.notices.clear();
  scan.voxelType = image.type;
  scan.padding = image.padding;
  scan.hasNonFinite = image.mayHaveNonFinite;
  scan.resident = image.intensities;
  inheritDicom(scan, image);
  return scan;
}

// NOLINTNEXTLINE(misc-no-recursion): the other images have none of their own
Scan withHostVoxels(Engine& engine, Scan scan) {
  if (scan.resident) scan.voxels = onTheHost(engine, *std::exchange(scan.resident, nullptr));
  for (auto& [name, image] : scan.images)
    image.asLoaded = std::make_shared<const Scan>(withHostVoxels(engine, *image.asLoaded));
  relinkImages(scan);
  return scan;
}

}  // namespace vxs
