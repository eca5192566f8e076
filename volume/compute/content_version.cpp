#include "volume/compute/content_version.hpp"

#include <algorithm>
#include <atomic>

namespace vxs {
namespace {

constexpr std::uint64_t kBlank = 1;
/// History length. A recycled volume is usually two or three edits behind, or more after undos.
constexpr std::size_t kHistoryLength = 32;

std::uint64_t nextNumber() {
  static std::atomic<std::uint64_t> last = kBlank;  // unique across engines that share a view
  return ++last;
}

}  // namespace

ContentVersion::ContentVersion() : number_(nextNumber()) {}

ContentVersion ContentVersion::blank() { return ContentVersion(kBlank); }

ContentVersion ContentVersion::after(const Box& changed) const {
  ContentVersion next;
  next.edits_.push_back({number_, changed});
  std::copy_n(edits_.begin(), std::min(edits_.size(), kHistoryLength - 1),
              std::back_inserter(next.edits_));
  return next;
}

std::optional<Box> ContentVersion::editSince(const ContentVersion& before) const {
  if (edits_.empty() || edits_.front().from != before.number_) return std::nullopt;
  return edits_.front().box;
}

std::optional<std::vector<Box>> ContentVersion::differenceFrom(const ContentVersion& other) const {
  // Walk both histories back to a common ancestor. An ancestor always has the smaller number.
  std::vector<Box> boxes;
  std::size_t own = 0;
  std::size_t others = 0;
  while (ancestor(own) != other.ancestor(others)) {
    const bool ownIsLater = ancestor(own) > other.ancestor(others);
    const std::vector<Edit>& edits = ownIsLater ? edits_ : other.edits_;
    std::size_t& generation = ownIsLater ? own : others;
    if (generation == edits.size()) return std::nullopt;
    const Box& box = edits[generation++].box;
    if (voxelCount(box.size) > 0 && std::ranges::count(boxes, box) == 0) boxes.push_back(box);
  }
  return boxes;
}

std::uint64_t ContentVersion::ancestor(std::size_t generations) const {
  return generations == 0 ? number_ : edits_[generations - 1].from;
}

std::vector<Box> staleBoxes(const ContentVersion& held, const ContentVersion& wanted, Int3 size) {
  const auto boxes = held.differenceFrom(wanted);
  if (boxes && voxelCount(*boxes) < voxelCount(size)) return *boxes;
  return {wholeBox(size)};
}

std::int64_t voxelCount(const std::vector<Box>& boxes) {
  std::int64_t count = 0;
  for (const Box& box : boxes) count += voxelCount(box.size);
  return count;
}

}  // namespace vxs
