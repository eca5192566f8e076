#include "volume/primitives/paths.hpp"

#include <bit>
#include <optional>

namespace vxs {
namespace {

using kernels::Backlog;
using kernels::Count;

/// Owns the memory of a `Backlog`, which starts empty.
class BacklogMemory {
 public:
  BacklogMemory(Engine& engine, const kernels::Lines& lines)
      : lines_(lines),
        stretches_(engine, lines.items()),
        waiting_(engine, lines.items()),
        isQueued_(engine, {ceilDiv(stretches_.size.x, Backlog::kBundle), stretches_.size.y, 1}),
        queue_(engine, voxelCount(isQueued_.size)) {
    stretches_.memory.clear();
    waiting_.memory.clear();
    isQueued_.memory.clear();
  }

  Backlog view(Count* queued) const {
    const auto shift =
        std::bit_width(static_cast<unsigned>(lines_.length() - 1) / unsigned{Backlog::kStretches});
    return {lines_,          static_cast<int>(shift), stretches_.view(),
            waiting_.view(), isQueued_.view(),        queue_.address(),
            queued};
  }

 private:
  kernels::Lines lines_;
  Field<std::uint32_t> stretches_;
  Field<std::uint32_t> waiting_;
  Field<std::uint32_t> isQueued_;
  Scratch<Int3> queue_;
};

class Auction {
 public:
  Auction(const Work& work, const Voxels& values, const Voxels* seeds)
      : work_(work),
        volumes_{&values, seeds},
        bids_(work.engine, values.size()),
        memory_{BacklogMemory(work.engine, {bids_.size, 0}),
                BacklogMemory(work.engine, {bids_.size, 1}),
                BacklogMemory(work.engine, {bids_.size, 2})},
        tallies_(Scratch<Count>::zeroed(work.engine, kLeastWaiting + 1)) {
    work.run({kernels::OpenBids{bids_.view(), backlog(0), backlog(1), backlog(2)}}, bids_.size,
             Work::kVoxelCost, volumes_);
  }

  /// Relaxes path costs below `ceiling` until none changes. Returns the total work, as a multiple
  /// of the work that was queued at the start.
  double carryBelow(Count ceiling) {
    read_ = tallies_.read();
    const Count first = queued();
    Count all = 0;
    for (int axis = 0; queued() > 0; axis = (axis + 1) % 3) {
      if (read_[axis] == 0) continue;
      all += read_[axis];
      work_.progress.restart();
      work_.run(
          {kernels::CarryBids{bids_.view(), backlog(axis), backlog(axis + 1), backlog(axis + 2),
                              ceiling, tallies_.address() + kLeastWaiting}},
          {Backlog::kBundle, static_cast<int>(read_[axis]), 1},
          4 * Work::kVoxelCost * bids_.size[axis], volumes_);
      read_ = tallies_.read();
    }
    return static_cast<double>(all) / static_cast<double>(std::max<Count>(first, 1));
  }

  /// Requeues the deferred path costs and returns the smallest, or nothing if none was deferred.
  std::optional<Count> resume() {
    if (read_[kLeastWaiting] == 0) return std::nullopt;
    tallies_.clear();
    for (int axis = 0; axis < 3; ++axis)
      work_.run({kernels::ResumeBids{backlog(axis)}}, backlog(axis).lines.items(),
                Work::kVoxelCost);
    return ~read_[kLeastWaiting];
  }

  std::shared_ptr<const Voxels> award() const {
    return work_.make({bids_.size, Role::Labels}, {kernels::AwardBids{bids_.view()}}, nullptr);
  }

 private:
  /// The index of the smallest deferred cost in `tallies_`. Entries 0 to 2 are the queue lengths.
  static constexpr int kLeastWaiting = 3;

  Backlog backlog(int axis) const {
    return memory_.at(axis % 3).view(tallies_.address() + axis % 3);
  }
  Count queued() const { return read_[0] + read_[1] + read_[2]; }

  Work work_;
  Operands volumes_;
  Field<Count> bids_;
  std::array<BacklogMemory, 3> memory_;
  Scratch<Count> tallies_;
  std::vector<Count> read_;  ///< A host copy of `tallies_` after the last launch.
};

}  // namespace

std::shared_ptr<const Voxels> cheapestLabels(const Work& work, const Voxels& values,
                                             const Voxels* seeds) {
  // A low ceiling wastes work on revisiting deferred costs, and a high one on costs that are later
  // beaten. So the ceiling's increment doubles or halves to keep near `kRounds` rounds of work. CPU
  // seconds on a noisy 128³ volume: 11 with 1.5, 3.9 with 2.5, 2.0 with 4 and 2.7 with 8.
  constexpr double kRounds = 4;
  constexpr Count kLeastRise = Count{1} << kernels::kLabelBits;
  Auction auction(work, values, seeds);
  Count rise = kLeastRise;
  for (std::optional<Count> least = 0; least; least = auction.resume()) {
    const double rounds = auction.carryBelow(*least + rise);
    if (rounds < kRounds) rise = std::min(2 * rise, kernels::kNoBid / 4);
    if (rounds > 2 * kRounds) rise = std::max(rise / 2, kLeastRise);
  }
  return auction.award();
}

}  // namespace vxs
