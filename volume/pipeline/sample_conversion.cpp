#include "volume/pipeline/sample_conversion.hpp"

#include <tbb/parallel_for.h>

#include "volume/core/vectorised.hpp"

namespace vxs {
namespace {

constexpr std::size_t kGrain = 1 << 16;

/// Tabulates the file's sample for each grey level. Clamping affects only levels that do not occur.
template <typename Sample>
std::vector<Sample> sampleTable(const ValueScale& scale, const ValueRange& limits) {
  std::vector<Sample> table(kMaxLevel + 1);
  for (int level = 0; level <= kMaxLevel; ++level) {
    const double value = std::clamp(scale.value(level), limits.low, limits.high);
    table[level] = static_cast<Sample>(std::is_integral_v<Sample> ? std::round(value) : value);
  }
  return table;
}

/// Converts grey levels to samples by adding an offset. Unlike a table look-up, this vectorises.
template <typename Sample>
VXS_VECTORISED void shiftLevels(std::span<const Level> levels, int offset,
                                Sample* __restrict samples) {
  for (std::size_t i = 0; i < levels.size(); ++i)
    samples[i] = static_cast<Sample>(levels[i] + offset);
}

/// Returns a sink that converts grey levels to samples by `scale`, and passes them to `writer`.
template <typename Sample>
SliceSink levelWriter(const ValueScale& scale, SampleType type, VolumeWriter& writer) {
  const bool shifts = scale.step == 1 && isWhole(scale.offset) && std::abs(scale.offset) < 1e9;
  return [=, &writer,
          table = shifts ? std::vector<Sample>() : sampleTable<Sample>(scale, limitsOf(type)),
          samples = std::vector<Sample>()](std::span<const std::byte> bytes) mutable {
    const std::span levels = spanOf<Level>(bytes);
    samples.resize(levels.size());
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, levels.size(), kGrain), [&](const auto& part) {
          const auto own = levels.subspan(part.begin(), part.size());
          if (shifts)
            return shiftLevels(own, static_cast<int>(scale.offset), &samples[part.begin()]);
          std::ranges::transform(own, &samples[part.begin()],
                                 [lookUp = table.data()](Level level) { return lookUp[level]; });
        });
    writer.write(std::as_bytes(std::span(samples)));
  };
}

/// Converts one slice of real values to the header's samples, and writes them.
template <typename Value>
void writeValues(std::span<const Value> values, int slice, const OutputHeader& header,
                 VolumeWriter& writer) {
  const ValueRange limits = limitsOf(header.type);
  const ValueScale rescale =
      header.sliceRescales.empty() ? header.rescale : header.sliceRescales.at(slice);
  const double missing = header.padding.value_or(ValueRange{}).low;
  withSampleType(header.type, [&]<typename Sample>(Sample) {
    std::vector<Sample> samples(values.size());
    std::ranges::transform(values, samples.begin(), [&](double value) {
      if (std::is_floating_point_v<Sample>) return static_cast<Sample>(value);
      const double stored = rescale.level(std::isfinite(value) ? value : missing);
      return static_cast<Sample>(std::clamp(std::round(stored), limits.low, limits.high));
    });
    writer.write(std::as_bytes(std::span(samples)));
  });
}

}  // namespace

SliceSink sampleWriter(VoxelType type, const ValueScale& scale, const OutputHeader& header,
                       VolumeWriter& writer) {
  if (type == VoxelType::Uint16) {
    return withSampleType(header.type, [&]<typename Sample>(Sample) {
      return levelWriter<Sample>(
          {scale.step / header.rescale.step, header.rescale.level(scale.offset)}, header.type,
          writer);
    });
  }
  if (header.type == SampleType::Float32) return std::bind_front(&VolumeWriter::write, &writer);
  return [header, &writer, slice = 0](std::span<const std::byte> bytes) mutable {
    const std::size_t area = voxelCount({header.grid.size.x, header.grid.size.y, 1});
    for (auto floats = spanOf<float>(bytes); !floats.empty(); floats = floats.subspan(area))
      writeValues(floats.first(area), slice++, header, writer);
  };
}

void writeExactSamples(const ExactSamples& samples, const OutputHeader& header,
                       VolumeWriter& writer) {
  const std::size_t area = voxelCount({header.grid.size.x, header.grid.size.y, 1});
  std::vector<std::byte> stored(area * bytesOf(samples.type));
  std::vector<double> values(area);
  for (int z = 0; z < header.grid.size.z; ++z) {
    samples.read({z, 1}, stored);
    withSampleType(samples.type, [&]<typename Sample>(Sample) {
      std::ranges::transform(spanOf<Sample>(std::span(stored)), values.begin(),
                             [&](Sample sample) { return samples.rescale.value(sample); });
    });
    writeValues<double>(values, z, header, writer);
  }
}

}  // namespace vxs
