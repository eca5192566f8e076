// Median filter with a histogram that slides along x (after Huang, Yang and Tang, 1979). A move
// changes only two faces of the window, so the cost grows with a face's area, not with the volume.

#include <tbb/enumerable_thread_specific.h>

#include <vector>

#include "volume/compute/cpu/median/methods.hpp"
#include "volume/core/tiles.hpp"

namespace vxs::cpu {
namespace {

/// Stores, for each x of a row and its halo, the y-z cross-section (face) of the filter window, in
/// any order. Faces are contiguous in memory, so a whole window is one span.
class Faces {
 public:
  /// Prepares for `moveTo(0)`. `tile` must be one slice deep.
  void start(const HostVolume& in, const Box& tile, Int3 radius) {
    window_ = windowSize(radius);
    corner_ = tile.origin - radius;
    count_ = tile.size.x + 2 * radius.x;
    levels_.resize(count_ * area());
    for (int y = 0; y + 1 < window_.y; ++y) load(in, y);
  }

  /// Advances the windows to `row` of the tile. Rows must be visited in order.
  void moveTo(const HostVolume& in, int row) { load(in, row + window_.y - 1); }

  std::span<const Level> windowAt(int x) const { return faces(x, window_.x); }
  std::span<const Level> firstFaceAt(int x) const { return faces(x, 1); }
  std::span<const Level> lastFaceAt(int x) const { return faces(x + window_.x - 1, 1); }

 private:
  std::size_t area() const { return static_cast<std::size_t>(window_.y) * window_.z; }
  std::span<const Level> faces(int first, int count) const {
    return {levels_.data() + first * area(), count * area()};
  }

  /// Loads row `y` into a ring buffer, overwriting the row that has just left the windows.
  void load(const HostVolume& in, int y) {
    const std::size_t pitch = area();
    const int length = in.size().x;
    for (int z = 0; z < window_.z; ++z) {
      const Level* row = in.nearestRow(corner_.y + y, corner_.z + z);
      Level* place = &levels_[y % window_.y * window_.z + z];
      for (int x = 0; x < count_; ++x) place[x * pitch] = row[clampIndex(corner_.x + x, length)];
    }
  }

  Int3 window_;
  Int3 corner_;
  int count_ = 0;
  std::vector<Level> levels_;
};

/// A histogram of the window's grey levels, with a cursor that tracks their median.
class Histogram {
 public:
  void add(std::span<const Level> levels) {
    for (const Level level : levels) ++counter(level, 0);
    below_ += countBelow(levels);
  }
  void remove(std::span<const Level> levels) {
    for (const Level level : levels) --counter(level, 0);
    below_ -= countBelow(levels);
  }
  /// Removes `leaving` and adds `entering`, which must have the same size.
  void replace(std::span<const Level> leaving, std::span<const Level> entering) {
    std::size_t i = 0;
    for (; i + 2 <= leaving.size(); i += 2) {
      const std::array levels{leaving[i], entering[i], leaving[i + 1], entering[i + 1]};
      --counter(levels[0], 0);
      ++counter(levels[1], 1);
      --counter(levels[2], 2);
      ++counter(levels[3], 3);
    }
    for (; i < leaving.size(); ++i) {
      --counter(leaving[i], 0);
      ++counter(entering[i], 1);
    }
    below_ += countBelow(entering) - countBelow(leaving);
  }

  /// Moves the cursor to the median. `window` must hold exactly the grey levels in the histogram.
  Level median(std::span<const Level> window) {
    const int rank = static_cast<int>(window.size() / 2);
    while (below_ > rank) descend(window, rank);
    while (below_ + held<1>(cursor_) <= rank) ascend(window, rank);
    return static_cast<Level>(cursor_);
  }

 private:
  /// A counter may wrap harmlessly, as a grey level's counters sum to at most
  /// `kernels::kMaxMedianWindow`.
  using Counter = std::uint16_t;
  /// A grey level has several counters, used in turn, since updates to one counter would serialise.
  static constexpr std::size_t kCountersPerLevel = 4;
  /// The number of grey levels that the cursor can skip in one move.
  static constexpr int kStride = 32;

  Counter& counter(int level, int which) {
    return counters_[(level + kStride) * kCountersPerLevel + which];
  }
  template <int Levels>
  int held(int first) {
    const Counter* counters = &counter(first, 0);
    Counter sum = 0;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < Levels * kCountersPerLevel; ++i) sum += counters[i];
    return sum;
  }
  int countBelow(std::span<const Level> levels) const {
    const auto cursor = static_cast<Level>(cursor_);
    Counter count = 0;
    for (const Level level : levels) count = static_cast<Counter>(count + (level < cursor ? 1 : 0));
    return count;
  }

  // To cross a long run of empty bins, `descend` and `ascend` search the window for the next grey
  // level. Levels behind the cursor wrap around to large distances, so they are never chosen.
  void descend(std::span<const Level> window, int rank) {
    const int passed = held<kStride>(cursor_ - kStride);
    if (passed == 0) {
      Level gap = kMaxLevel;
      for (const Level level : window) gap = std::min(gap, static_cast<Level>(cursor_ - 1 - level));
      cursor_ -= gap;
    } else if (below_ - passed > rank) {
      below_ -= passed;
      cursor_ -= kStride;
    } else {
      while (below_ > rank) below_ -= held<1>(--cursor_);
    }
  }
  void ascend(std::span<const Level> window, int rank) {
    const int passed = held<kStride>(cursor_);
    if (passed == 0) {
      Level gap = kMaxLevel;
      for (const Level level : window) gap = std::min(gap, static_cast<Level>(level - cursor_));
      cursor_ += gap;
    } else if (below_ + passed <= rank) {
      below_ += passed;
      cursor_ += kStride;
    } else {
      while (below_ + held<1>(cursor_) <= rank) below_ += held<1>(cursor_++);
    }
  }

  std::vector<Counter> counters_ =
      std::vector<Counter>((kMaxLevel + 1 + 2 * kStride) * kCountersPerLevel);
  int cursor_ = 0;
  int below_ = 0;  ///< The number of the window's voxels with a grey level below the cursor.
};

/// Computes the medians of one row. `histogram` must be empty, and is empty again afterwards.
VXS_VECTORISED void slide(Histogram& histogram, const Faces& faces, std::span<Level> medians) {
  const int last = static_cast<int>(medians.size()) - 1;
  histogram.add(faces.windowAt(0));
  medians[0] = histogram.median(faces.windowAt(0));
  for (int x = 1; x <= last; ++x) {
    const auto leaving = faces.firstFaceAt(x - 1);
    const auto entering = faces.lastFaceAt(x);
    if (!std::equal(leaving.begin(), leaving.end(), entering.begin()))
      histogram.replace(leaving, entering);
    medians[x] = histogram.median(faces.windowAt(x));
  }
  histogram.remove(faces.windowAt(last));
}

}  // namespace

void medianBySlidingHistogram(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
                              Progress& progress) {
  constexpr int kRows = 64;
  tbb::enumerable_thread_specific<std::pair<Faces, Histogram>> scratch;
  forEachTile(box, kRows, 1, progress, [&](const Box& tile) {
    auto& [faces, histogram] = scratch.local();
    faces.start(in, tile, radius);
    for (int y = 0; y < tile.size.y; ++y) {
      faces.moveTo(in, y);
      Level* row = out.row(tile.origin.y + y, tile.origin.z) + tile.origin.x;
      slide(histogram, faces, {row, static_cast<std::size_t>(tile.size.x)});
      progress.throwIfCancelled();
    }
  });
}

}  // namespace vxs::cpu
