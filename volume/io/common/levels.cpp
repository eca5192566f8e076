#include "volume/io/common/levels.hpp"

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

/// Calls `visit(z, samples, levels)` for each of `slices`, in parallel. `levels` is the slice's
/// part of `out`, or scratch memory if `out` is empty. It may alias `samples`.
template <typename Sample, typename Visit>
void forEachSlice(VolumeReader& reader, Slices slices, std::span<Level> out, Progress& progress,
                  double share, const Visit& visit) {
  const Int3 size = boxOf(slices, reader.header().grid.size).size;
  const auto area = static_cast<std::size_t>(voxelCount({size.x, size.y, 1}));
  constexpr bool kInPlace = sizeof(Sample) == sizeof(Level);
  // Readers decode one slice per core, so a slab needs a slice for each core, however large.
  const int cores = kInPlace && !out.empty() ? tbb::this_task_arena::max_concurrency() : 1;
  std::vector<Sample> buffer;
  std::vector<Level> unread;
  forEachSlab(size, std::max<std::int64_t>(kSlabVoxels, cores * area), [&](Slices slab) {
    const std::size_t count = area * slab.count;
    unread.resize(out.empty() ? count : 0);
    buffer.resize(kInPlace ? 0 : count);
    const std::span levels =
        out.empty() ? std::span(unread) : out.subspan(area * slab.first, count);
    prefaultPages(levels);
    const std::span samples(kInPlace ? reinterpret_cast<Sample*>(levels.data()) : buffer.data(),
                            count);
    reader.read({slices.first + slab.first, slab.count}, std::as_writable_bytes(samples));
    tbb::parallel_for(0, slab.count, [&](int i) {
      visit(slices.first + slab.first + i, std::span<const Sample>(samples).subspan(area * i, area),
            &levels[area * i]);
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

/// Converts a file's samples to 16-bit grey levels, exactly if possible and else by quantisation.
class LevelEncoder {
 public:
  explicit LevelEncoder(const VolumeHeader& header) : inner_(header.rescale) {
    requireValid(header);
    // A rescale that all slices share is applied after the encoding, so it costs no precision.
    const ValueScale first = inner_.front();
    const bool shared = first.step > 0 && std::ranges::count(inner_, first) == std::ssize(inner_);
    if (shared) std::tie(outer_, inner_) = std::pair(first, std::vector{ValueScale{}});
    inner_.resize(header.grid.size.z, ValueScale(inner_.front()));
    onlyShifts_ = shared && bytesOf(header.type) <= sizeof(Level);
    if (const auto& stored = header.padding; stored && onlyShifts_) {
      const double lowest = limitsOf(header.type).low;
      padding_ = {static_cast<int>(stored->low - lowest), static_cast<int>(stored->high - lowest)};
    }
  }

  /// Reads the whole file for its range, and fills `out` unless that is empty.
  Scan readAll(VolumeReader& reader, std::span<Level> out, Progress& progress) {
    const VolumeHeader& header = reader.header();
    const Slices all{0, header.grid.size.z};
    Scan scan{.grid = header.grid,
              .scale = {},
              .range = {},
              .sourceType = header.type,
              .info = header.info,
              .voxels = {}};
    ValueRange levels;
    if (onlyShifts_) {
      scale_ = {1, limitsOf(header.type).low};
      const ValueSummary summary = encode(reader, all, out, progress, 1);
      levels = summary.range;
      scan.padding = paddingIn(summary, padding_);
    } else {
      levels = chooseScale(reader, scan.info.notices, progress, out.empty() ? 1 : 0.5);
      if (!out.empty()) encode(reader, all, out, progress, 0.5);
    }
    reader.requireEnd();
    scan.scale = {scale_.step * outer_.step, outer_.value(scale_.offset)};
    if (!std::isnormal(scan.scale.step) || !std::isfinite(scan.scale.value(kMaxLevel)))
      throw FileError(header.files.front(), "its values are not finite numbers once rescaled");
    scan.range = {scan.scale.value(levels.low), scan.scale.value(levels.high)};
    return scan;
  }

  /// Converts `slices` into `out`. The summary of grey levels is valid only with `onlyShifts_`.
  ValueSummary encode(VolumeReader& reader, Slices slices, std::span<Level> out, Progress& progress,
                      double share) const {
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

 private:
  /// Chooses the value scale from the rescaled samples' range. Returns the range of grey levels.
  ValueRange chooseScale(VolumeReader& reader, std::vector<std::string>& notices,
                         Progress& progress, double share) {
    const VolumeHeader& header = reader.header();
    std::vector<ValueSummary> summaries(header.grid.size.z);
    withSampleType(header.type, [&]<typename Sample>(Sample) {
      forEachSlice<Sample>(reader, {0, header.grid.size.z}, {}, progress, share,
                           [&](int z, std::span<const Sample> samples, Level* /*levels*/) {
                             ValueSummary summary;
                             for (const Sample sample : samples)
                               summary.add(inner_[z].value(sample));
                             summaries[z] = summary;
                           });
    });
    const ValueSummary all = combined(summaries);
    const double width = all.range.width();
    if (!std::isfinite(width))
      throw FileError(header.files.front(),
                      "its values are not finite numbers; is the type right?");
    const bool exact = width == 0 || (all.whole && width <= kMaxLevel);
    scale_ = {exact ? 1 : width / kMaxLevel, all.range.low};
    if (!exact) {
      notices.push_back(
          fmt::format("The values were quantised to 65,536 levels, in steps of {:.4g}.",
                      scale_.step * outer_.step));
    }
    if (all.nonFinite > 0) {
      notices.push_back(
          fmt::format("{} voxels were NaN or infinite. They took the least finite value, or the "
                      "greatest for +infinity.",
                      all.nonFinite));
    }
    return {0, exact ? width : kMaxLevel};
  }

  ValueScale outer_;
  std::vector<ValueScale> inner_;  ///< The rescale applied to each slice before encoding.
  bool onlyShifts_ = false;        ///< Whether samples become grey levels by adding a constant.
  LevelRange padding_;  ///< The grey levels that the file declares to be padding, if any.
  ValueScale scale_;    ///< Maps grey levels to the samples as rescaled by `inner_`.
};

}  // namespace

Scan readLevels(VolumeReader& reader, Progress& progress) {
  LevelEncoder encoder(reader.header());
  const auto volume = std::make_shared<HostVolume>(reader.header().grid.size);
  Scan scan = encoder.readAll(reader, volume->voxels(), progress);
  scan.voxels = volume;
  return scan;
}

StreamedScan streamLevels(const std::shared_ptr<VolumeReader>& reader, Progress& progress) {
  LevelEncoder encoder(reader->header());
  auto scan = std::make_shared<Scan>(encoder.readAll(*reader, {}, progress));
  return {std::move(scan), [reader, encoder](Slices slices, std::span<Level> out) {
            Progress ignoredProgress;
            encoder.encode(*reader, slices, out, ignoredProgress, 1);
          }};
}

}  // namespace vxs
