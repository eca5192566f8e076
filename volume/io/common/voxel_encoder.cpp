#include "volume/io/common/voxel_encoder.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "volume/core/tiles.hpp"

namespace vxs {
namespace {

constexpr std::int64_t kSlabVoxels = 1 << 22;

struct ValueSummary {
  ValueRange range{HUGE_VAL, -HUGE_VAL};
  bool whole = true;
  std::int64_t nonFinite = 0;
  LevelRange unpadded{kMaxLevel, -1};  ///< The range of the grey levels that are not padding.

  void add(double value) {
    if (!std::isfinite(value)) {
      ++nonFinite;
      return;
    }
    range = {std::min(range.low, value), std::max(range.high, value)};
    whole = whole && isWhole(value);
  }
};

ValueSummary combined(const std::vector<ValueSummary>& parts) {
  ValueSummary all;
  for (const ValueSummary& part : parts) {
    all.range = {std::min(all.range.low, part.range.low),
                 std::max(all.range.high, part.range.high)};
    all.whole = all.whole && part.whole;
    all.nonFinite += part.nonFinite;
    all.unpadded = {std::min(all.unpadded.low, part.unpadded.low),
                    std::max(all.unpadded.high, part.unpadded.high)};
  }
  return all;
}

/// Calls `visit(z, samples, voxels)` for each of `slices`, in parallel. `voxels` is the slice's
/// part of `out`, or scratch memory if `out` is empty. It may alias `samples`.
template <typename Sample, typename Voxel, typename Visit>
void forEachSlice(VolumeReader& reader, Slices slices, std::span<Voxel> out, Progress& progress,
                  double share, const Visit& visit) {
  const Int3 size = boxOf(slices, reader.header().grid.size).size;
  const auto area = static_cast<std::size_t>(voxelCount({size.x, size.y, 1}));
  constexpr bool kInPlace =
      sizeof(Sample) == sizeof(Voxel) && std::is_integral_v<Sample> == std::is_integral_v<Voxel>;
  // Readers decode one slice per core, so a slab needs a slice for each core, however large.
  const int cores = kInPlace && !out.empty() ? tbb::this_task_arena::max_concurrency() : 1;
  std::vector<Sample> buffer;
  std::vector<Voxel> unread;
  forEachSlab(size, std::max<std::int64_t>(kSlabVoxels, cores * area), [&](Slices slab) {
    const std::size_t count = area * slab.count;
    unread.resize(out.empty() ? count : 0);
    buffer.resize(kInPlace ? 0 : count);
    const std::span voxels =
        out.empty() ? std::span(unread) : out.subspan(area * slab.first, count);
    prefaultPages(std::as_writable_bytes(voxels));
    const std::span samples(kInPlace ? reinterpret_cast<Sample*>(voxels.data()) : buffer.data(),
                            count);
    reader.read({slices.first + slab.first, slab.count}, std::as_writable_bytes(samples));
    tbb::parallel_for(0, slab.count, [&](int i) {
      visit(slices.first + slab.first + i, std::span<const Sample>(samples).subspan(area * i, area),
            &voxels[area * i]);
    });
    progress.advance(share * slab.count / size.z);
  });
}

/// Offsets 8- or 16-bit samples to grey levels, and returns their range. The buffers may alias.
template <typename Sample>
VXS_VECTORISED ValueSummary shiftToLevels(std::span<const Sample> samples, Level* levels) {
  Level low = kMaxLevel;
  Level high = 0;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto level = static_cast<Level>(samples[i] - std::numeric_limits<Sample>::lowest());
    levels[i] = level;
    low = level < low ? level : low;
    high = level > high ? level : high;
  }
  return {{static_cast<double>(low), static_cast<double>(high)}};
}

/// The range of the grey levels that lie outside `padding`.
VXS_VECTORISED LevelRange rangeOutside(LevelRange padding, std::span<const Level> levels) {
  int low = kMaxLevel;
  int high = -1;
  for (const int level : levels) {
    // Bit masks replace conditions, because GCC 12 vectorises a conditional minimum wrongly.
    const int ifPadding =
        -static_cast<int>(level >= padding.low) & -static_cast<int>(level <= padding.high);
    low = std::min(low, level | (ifPadding & kMaxLevel));
    high = std::max(high, level | ifPadding);
  }
  return {low, high};
}

/// Accepts `declared` as padding if some voxels hold it, and a gap separates it from all other
/// values. Many scanners declare 0 as padding although air or noise reaches 0 too.
std::optional<Padding> paddingIn(const ValueSummary& levels, LevelRange declared) {
  const LevelRange present{static_cast<int>(levels.range.low), static_cast<int>(levels.range.high)};
  const LevelRange padding = intersection(declared, present);
  // A volume that holds only padding gets a valid range that none of its voxels is in.
  const int unused =
      padding.low > kMaxLevel / 2 ? padding.low - 2 : std::min(padding.high + 2, kMaxLevel);
  const LevelRange valid = levels.unpadded.empty() ? LevelRange{unused, unused} : levels.unpadded;
  const bool isApart = padding.high + 1 < valid.low || valid.high + 1 < padding.low;
  if (padding.empty() || !isApart) return std::nullopt;
  return Padding{padding, valid};
}

bool sharesOneRescale(const VolumeHeader& header) {
  const ValueScale first = header.rescale.front();
  return first.step > 0 && std::ranges::count(header.rescale, first) == std::ssize(header.rescale);
}

/// Whether floats may only approximate the file's samples, which are then kept beside them.
bool keepsExactSamples(const VolumeHeader& header) {
  return bytesOf(header.type) >= sizeof(float) && header.type != SampleType::Float32 &&
         sharesOneRescale(header);
}

/// Converts a file's samples to grey levels or to floats.
class VoxelEncoder {
 public:
  /// Chooses the voxels' type, which for some files takes a pass over their values.
  VoxelEncoder(VolumeReader& reader, Precision precision, Progress& progress)
      : inner_(reader.header().rescale) {
    const VolumeHeader& header = reader.header();
    requireValid(header);
    // A rescale that all slices share is applied after the encoding, so it costs no precision.
    const bool shared = sharesOneRescale(header);
    if (shared) outer_ = std::exchange(inner_.front(), {});
    inner_.resize(shared ? 1 : inner_.size());
    inner_.resize(header.grid.size.z, ValueScale(inner_.front()));
    onlyShifts_ = shared && bytesOf(header.type) <= sizeof(Level);
    if (onlyShifts_) {
      const double lowest = limitsOf(header.type).low;
      scale_ = {1, lowest};
      if (const auto& stored = header.padding)
        padding_ = {static_cast<int>(stored->low - lowest),
                    static_cast<int>(stored->high - lowest)};
    } else if (precision == Precision::Floats && !isInteger(header.type) && !header.holdsInt64) {
      type_ = VoxelType::Float32;
    } else {
      chooseScale(reader, precision, progress);
    }
  }

  VoxelType type() const { return type_; }

  /// Completes the description of the scan, and fills `out` unless that is empty. `exact`, unless
  /// it is empty, receives the file's own samples.
  Scan readAll(VolumeReader& reader, std::span<std::byte> out, std::span<std::byte> exact,
               Progress& progress) const {
    const VolumeHeader& header = reader.header();
    const Slices all{0, header.grid.size.z};
    Scan scan{.grid = header.grid,
              .scale = {},
              .range = {},
              .sourceType = header.type,
              .info = header.info,
              .voxels = {},
              .voxelType = type_};
    const double share = hasMadeAPass_ ? 0.5 : 1;
    if (type_ == VoxelType::Float32) {
      const ValueSummary floats =
          encodeFloats(reader, all, spanOf<float>(out), exact, progress, share);
      requireFinite(floats.range, header);
      scan.range = floats.range;
      if (bytesOf(header.type) <= sizeof(Level)) scan.sliceRescales = inner_;
      scan.hasNonFinite = floats.nonFinite > 0;
      if (scan.hasNonFinite) {
        scan.info.notices.push_back(
            fmt::format("{} voxels are NaN or infinite, and count as missing.", floats.nonFinite));
      }
    } else {
      ValueRange levels = levels_;
      if (onlyShifts_ || !out.empty()) {
        const ValueSummary summary = encodeLevels(reader, all, spanOf<Level>(out), progress, share);
        if (onlyShifts_)
          std::tie(levels, scan.padding) = std::pair(summary.range, paddingIn(summary, padding_));
      }
      scan.scale = {scale_.step * outer_.step, outer_.value(scale_.offset)};
      if (!std::isnormal(scan.scale.step) || !std::isfinite(scan.scale.value(kMaxLevel)))
        throw FileError(header.files.front(), "its values are not finite numbers once rescaled");
      scan.range = {scan.scale.value(levels.low), scan.scale.value(levels.high)};
    }
    reader.requireEnd();
    return scan;
  }

  void encode(VolumeReader& reader, Slices slices, std::span<std::byte> out) const {
    Progress unwatched;
    type_ == VoxelType::Float32 ? encodeFloats(reader, slices, spanOf<float>(out), {}, unwatched, 1)
                                : encodeLevels(reader, slices, spanOf<Level>(out), unwatched, 1);
  }

 private:
  static void requireFinite(const ValueRange& range, const VolumeHeader& header) {
    if (!std::isfinite(range.width()))
      throw FileError(header.files.front(),
                      "its values are not finite numbers; is the type right?");
  }

  /// Converts `slices` into `out`. The summary of grey levels is valid only with `onlyShifts_`.
  ValueSummary encodeLevels(VolumeReader& reader, Slices slices, std::span<Level> out,
                            Progress& progress, double share) const {
    std::vector<ValueSummary> summaries(slices.count);
    withSampleType(reader.header().type, [&]<typename Sample>(Sample) {
      const auto visit = [&](int z, std::span<const Sample> samples, Level* levels) {
        if constexpr (sizeof(Sample) <= sizeof(Level)) {
          if (onlyShifts_) {
            ValueSummary& summary = summaries[z - slices.first] = shiftToLevels(samples, levels);
            if (!padding_.empty())
              summary.unpadded = rangeOutside(padding_, {levels, samples.size()});
            return;
          }
        }
        std::ranges::transform(
            samples, levels, [scale = scale_, rescale = inner_[z]](Sample sample) {
              const double level = scale.level(rescale.value(sample));
              return level > 0 ? static_cast<Level>(std::min(level + 0.5, double{kMaxLevel}))
                               : Level{0};
            });
      };
      forEachSlice<Sample>(reader, slices, out, progress, share, visit);
    });
    return combined(summaries);
  }

  /// Converts `slices` into `out`, and summarises the real values.
  ValueSummary encodeFloats(VolumeReader& reader, Slices slices, std::span<float> out,
                            std::span<std::byte> exact, Progress& progress, double share) const {
    std::vector<ValueSummary> summaries(slices.count);
    withSampleType(reader.header().type, [&]<typename Sample>(Sample) {
      const auto visit = [&](int z, std::span<const Sample> samples, float* floats) {
        if (!exact.empty())
          std::ranges::copy(std::as_bytes(samples), &exact[z * samples.size_bytes()]);
        const ValueScale rescale{inner_[z].step * outer_.step, outer_.value(inner_[z].offset)};
        ValueSummary summary;
        summary.whole = false;  // this spares a test for each voxel
        for (const Sample sample : samples) {
          const double value = rescale.value(sample);
          *floats = static_cast<float>(value);
          summary.add(std::isfinite(*floats++) ? value : NAN);
        }
        summaries[z - slices.first] = summary;
      };
      forEachSlice<Sample>(reader, slices, out, progress, share, visit);
    });
    return combined(summaries);
  }

  /// Chooses the type and the value scale from the rescaled samples' range.
  void chooseScale(VolumeReader& reader, Precision precision, Progress& progress) {
    const VolumeHeader& header = reader.header();
    std::vector<ValueSummary> summaries(header.grid.size.z);
    withSampleType(header.type, [&]<typename Sample>(Sample) {
      forEachSlice<Sample, Level>(reader, {0, header.grid.size.z}, {}, progress, 0.5,
                                  [&](int z, std::span<const Sample> samples, Level* /*levels*/) {
                                    ValueSummary summary;
                                    for (const Sample sample : samples)
                                      summary.add(inner_[z].value(sample));
                                    summaries[z] = summary;
                                  });
    });
    hasMadeAPass_ = true;
    const ValueSummary all = combined(summaries);
    requireFinite(all.range, header);
    const double width = all.range.width();
    const bool exact = width == 0 || (all.whole && width <= kMaxLevel);
    if (!exact && precision == Precision::Floats) type_ = VoxelType::Float32;
    scale_ = {exact ? 1 : width / kMaxLevel, all.range.low};
    levels_ = {0, exact ? width : kMaxLevel};
  }

  VoxelType type_ = VoxelType::Uint16;
  ValueScale outer_;
  std::vector<ValueScale> inner_;  ///< The rescale applied to each slice before encoding.
  bool onlyShifts_ = false;        ///< Whether samples become grey levels by adding a constant.
  bool hasMadeAPass_ = false;
  LevelRange padding_;  ///< The grey levels that the file declares to be padding, if any.
  ValueScale scale_;    ///< Maps grey levels to the samples as rescaled by `inner_`.
  ValueRange levels_;   ///< The range of the grey levels, if `chooseScale` found it.
};

}  // namespace

Scan readVoxels(VolumeReader& reader, Progress& progress, Precision precision) {
  const VolumeHeader& header = reader.header();
  const VoxelEncoder encoder(reader, precision, progress);
  const auto volume = std::make_shared<HostVolume>(header.grid.size, encoder.type());
  const auto samples = std::make_shared<std::vector<std::byte>>(
      encoder.type() == VoxelType::Float32 && keepsExactSamples(header) ? header.bytes() : 0);
  Scan scan = encoder.readAll(reader, volume->bytes(), *samples, progress);
  scan.voxels = volume;
  if (samples->empty()) return scan;
  scan.exact = {header.type, header.rescale.front(),
                [samples, bytes = header.sliceBytes()](Slices slices, std::span<std::byte> out) {
                  std::copy_n(&(*samples)[bytes * slices.first], out.size(), out.begin());
                }};
  return scan;
}

Scan predictVoxels(const VolumeHeader& header) {
  Scan scan;
  scan.grid = header.grid;
  if (sharesOneRescale(header) && bytesOf(header.type) <= sizeof(Level)) {
    if (header.padding) scan.padding.emplace();
    return scan;
  }
  scan.voxelType = VoxelType::Float32;
  scan.hasNonFinite = !isInteger(header.type);
  if (keepsExactSamples(header)) scan.exact = {header.type, {}, {}};
  return scan;
}

StreamedScan streamVoxels(const std::shared_ptr<VolumeReader>& reader, Progress& progress,
                          Precision precision) {
  const VolumeHeader& header = reader->header();
  const VoxelEncoder encoder(*reader, precision, progress);
  auto scan = std::make_shared<Scan>(encoder.readAll(*reader, {}, {}, progress));
  if (encoder.type() == VoxelType::Float32 && keepsExactSamples(header))
    scan->exact = {header.type, header.rescale.front(),
                   std::bind_front(&VolumeReader::read, reader)};
  return {std::move(scan), [reader, encoder](Slices slices, std::span<std::byte> out) {
            encoder.encode(*reader, slices, out);
          }};
}

}  // namespace vxs
