#include "volume/algorithms/otsu.hpp"

namespace vxs {
namespace {

/// The occupied bins of a histogram, with running totals from which any class's score follows.
class OccupiedBins {
 public:
  explicit OccupiedBins(const Histogram& histogram) {
    for (int level = 0; level < std::ssize(histogram); ++level) {
      if (histogram[level] == 0) continue;
      levels_.push_back(level);
      counts_.push_back(counts_.back() + histogram[level]);
      sums_.push_back(sums_.back() + histogram[level] * (level - levels_.front()));
    }
  }

  int size() const { return static_cast<int>(levels_.size()); }
  int level(int bin) const { return levels_[bin]; }
  /// What the class of the bins from `first` up to `end` adds to the between-class variance.
  long double score(int first, int end) const {
    const auto sum = static_cast<long double>(sums_[end] - sums_[first]);
    return sum * sum / static_cast<long double>(counts_[end] - counts_[first]);
  }

 private:
  std::vector<int> levels_;
  std::vector<std::int64_t> counts_{0};
  std::vector<std::int64_t> sums_{0};
};

/// The best division of the first bins into some number of classes.
struct Division {
  long double score = -1;
  int lastClassStart = 0;
};

/// Given the best divisions into `classes` - 1 by their number of bins, finds those into `classes`.
/// The last class's best start never falls as bins are added, so each range can be halved.
std::vector<Division> withAnotherClass(const OccupiedBins& bins, const std::vector<Division>& fewer,
                                       int classes) {
  std::vector<Division> best(fewer.size());
  std::vector<std::array<int, 4>> ranges{{classes, bins.size(), classes - 1, bins.size() - 1}};
  while (!ranges.empty()) {
    const auto [firstEnd, lastEnd, firstStart, lastStart] = ranges.back();
    ranges.pop_back();
    if (firstEnd > lastEnd) continue;
    const int end = (firstEnd + lastEnd) / 2;
    for (int start = firstStart; start <= std::min(lastStart, end - 1); ++start) {
      const long double score = fewer[start].score + bins.score(start, end);
      if (score > best[end].score) best[end] = {score, start};
    }
    ranges.push_back({firstEnd, end - 1, firstStart, best[end].lastClassStart});
    ranges.push_back({end + 1, lastEnd, best[end].lastClassStart, lastStart});
  }
  return best;
}

}  // namespace

std::vector<int> otsuLevels(const Histogram& histogram, int classes) {
  const OccupiedBins bins(histogram);
  classes = std::min(classes, bins.size());
  if (classes < 2) return {};
  std::vector<std::vector<Division>> best{std::vector<Division>(bins.size() + 1)};
  for (int end = 1; end <= bins.size(); ++end) best.front()[end].score = bins.score(0, end);
  for (int count = 2; count < classes; ++count)
    best.push_back(withAnotherClass(bins, best.back(), count));

  Division whole;
  for (int start = classes - 1; start < bins.size(); ++start) {
    const long double score = best.back()[start].score + bins.score(start, bins.size());
    if (score > whole.score) whole = {score, start};
  }
  std::vector<int> levels(classes - 1);
  for (int i = classes - 2, start = whole.lastClassStart; i >= 0; --i) {
    levels[i] = bins.level(start - 1);
    start = best[i][start].lastClassStart;
  }
  return levels;
}

}  // namespace vxs
