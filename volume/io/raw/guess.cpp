// A scan's voxel resembles its neighbours. In the file, those lie one sample, one row and one slice
// away, so the right type, width and height are the ones that make those three differences small.

#include "volume/io/raw/guess.hpp"

#include <algorithm>
#include <random>

namespace vxs {
namespace {

constexpr std::uint64_t kLongestHeader = 16384;
constexpr int kWidestRow = 8192;

/// A file viewed as a 1D signal. Samples are aligned to the file's end, which no header shifts.
class Signal {
 public:
  /// How many randomly placed stretches of the file a difference estimate is averaged over.
  enum class SampleCount { Coarse = 128, Fine = 1024 };

  Signal(InputFile& file, SampleType type, std::endian order)
      : file_(&file), type_(type), order_(order) {
    std::mt19937_64 random(file.size());
    for (int i = 0; i < kRuns; ++i) {
      starts_.push_back(static_cast<std::int64_t>(random() % count()));
      runs_.push_back(read(starts_.back(), kRun));
    }
    for (int i = 0; i < kRuns; ++i) spread_ += difference(runs_[i], runs_[(i + 1) % kRuns]) / kRuns;
  }

  std::int64_t count() const { return static_cast<std::int64_t>(file_->size() / bytesOf(type_)); }
  RawLayout layoutOf(Int3 size) const {
    return {size, type_, order_, file_->size() - voxelCount(size) * bytesOf(type_)};
  }

  /// How samples `lag` apart differ: 0 if they are equal, and about 1 if they are unrelated.
  double roughness(std::int64_t lag) const {
    return std::isnormal(spread_) ? differenceAt(lag) / spread_ : 1;
  }

  double differenceAt(std::int64_t lag, SampleCount sampleCount = SampleCount::Fine) const {
    const int runs = static_cast<int>(sampleCount);
    double sum = 0;
    for (int i = 0; i < runs; ++i) sum += difference(runs_[i], read(starts_[i] + lag, kRun));
    return sum / runs;
  }

  /// Estimates the sample difference at every lag up to `longest`, with one read for each stretch.
  std::vector<double> differencesUpTo(int longest) const {
    std::vector<double> sums(longest + 1);
    for (int i = 0; i < kRuns / 8; ++i) {
      const std::vector<double> ahead = read(starts_[i], kRun + longest);
      for (int lag = 0; lag <= longest; ++lag)
        sums[lag] += difference(runs_[i], std::span(ahead).subspan(lag));
    }
    return sums;
  }

  /// The cost of `lag` as a row or slice stride. Half of a true stride lands far from the voxel, so
  /// a lag that is no smoother than its `half` is penalised.
  double roughnessOfStep(std::int64_t lag, std::int64_t half) const {
    const double whole = roughness(lag);
    return whole < roughness(half) ? whole : whole + 1;
  }

  /// Whether the numbers are of a kind that people store. Integers read as floats are tiny or
  /// vast, and so are floats read as integers.
  bool isPlausible() const {
    if (bytesOf(type_) <= 2) return true;
    const ValueRange usual = isInteger(type_) ? ValueRange{0, 1e8} : ValueRange{1e-12, 1e12};
    std::int64_t odd = 0;
    for (const std::vector<double>& run : runs_) {
      odd += std::ranges::count_if(std::span(run).first(kRun), [&](double value) {
        return value != 0 && (std::abs(value) < usual.low || std::abs(value) > usual.high);
      });
    }
    return odd < kRuns * kRun / 50;
  }

 private:
  static constexpr int kRuns = static_cast<int>(SampleCount::Fine);
  static constexpr int kRun = 48;

  /// Sums the square roots of absolute differences, so that a few sharp edges do not dominate.
  static double difference(std::span<const double> a, std::span<const double> b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < kRun; ++i) sum += std::sqrt(std::abs(a[i] - b[i]));
    return sum;
  }

  /// Reads `length` samples from index `first`, wrapping round at the end of the file.
  std::vector<double> read(std::int64_t first, std::int64_t length) const {
    return withSampleType(type_, [&]<typename Sample>(Sample) {
      std::vector<Sample> samples(length);
      for (std::int64_t done = 0; done < length;) {
        const std::int64_t at = (first + done) % count();
        const auto part = std::span(samples).subspan(done, std::min(length - done, count() - at));
        file_->read(file_->size() - (count() - at) * sizeof(Sample), std::as_writable_bytes(part));
        done += std::ssize(part);
      }
      toSamples(std::as_writable_bytes(std::span(samples)), StoredType{type_}.inOrder(order_));
      std::vector<double> values(samples.begin(), samples.end());
      std::ranges::replace_if(
          values, [](double value) { return !std::isfinite(value); }, 0);
      return values;
    });
  }

  InputFile* file_;
  SampleType type_;
  std::endian order_;
  std::vector<std::int64_t> starts_;
  std::vector<std::vector<double>> runs_;
  double spread_ = 0;
};

template <typename Value>
using Ranking = std::vector<std::pair<double, Value>>;

template <typename Value>
void keepLowest(Ranking<Value>& ranking, std::size_t count) {
  std::ranges::stable_sort(ranking, {}, &std::pair<double, Value>::first);
  if (ranking.size() > count) ranking.erase(ranking.begin() + count, ranking.end());
}

/// Ranks sample types and byte orders by smoothness, and returns the two best sample sizes.
Ranking<Signal> likelyTypes(InputFile& file) {
  using enum SampleType;
  Ranking<Signal> best;
  for (const std::vector<SampleType>& alike :
       {std::vector{Uint16, Int16}, {Uint8, Int8}, {Float32, Int32}, {Float64}}) {
    if (file.size() < bytesOf(alike.front())) continue;
    Ranking<Signal> readings;
    for (const std::endian order : {std::endian::little, std::endian::big}) {
      // Pick signedness by raw differences: the wrong choice adds jumps, but widens the spread too.
      Ranking<Signal> signs;
      for (const SampleType type : alike) {
        Signal signal(file, type, order);
        const double jumps = signal.isPlausible() ? signal.differenceAt(1) : HUGE_VAL;
        signs.emplace_back(jumps, std::move(signal));
      }
      keepLowest(signs, 1);
      Signal& signal = signs.front().second;
      const double rarity = order == std::endian::big ? 0.004 : 0;
      const double cost = signal.roughness(1) + (signal.isPlausible() ? rarity : 1);
      readings.emplace_back(cost, std::move(signal));
    }
    keepLowest(readings, 1);
    std::ranges::move(readings, std::back_inserter(best));
  }
  keepLowest(best, 2);
  return best;
}

/// A small penalty for unequal side lengths, which breaks ties between equally smooth layouts.
double aspectPenalty(double a, double b) { return 0.004 * std::abs(std::log(a / b)); }

/// Ranks row widths by smoothness, always trying the best of those that need no file header.
Ranking<int> likelyWidths(const Signal& signal) {
  const auto widest = static_cast<int>(std::min<std::int64_t>(kWidestRow, signal.count() / 2));
  const std::vector<double> differences = signal.differencesUpTo(widest);
  const double cubeSide = std::cbrt(static_cast<double>(signal.count()));
  Ranking<int> any;
  Ranking<int> dividing;
  for (int width = 2; width <= widest; ++width) {
    const bool dips = differences[width] < differences[width / 2];
    any.emplace_back((dips ? differences[width] : differences[1] + differences[widest] + 1) *
                         (1 + aspectPenalty(width, cubeSide)),
                     width);
    if (signal.count() % width == 0) dividing.push_back(any.back());
  }
  keepLowest(any, 6);
  keepLowest(dividing, 3);
  for (const auto& width : dividing) {
    if (std::ranges::count(any, width) == 0) any.push_back(width);
  }
  for (auto& [cost, width] : any)
    cost = signal.roughnessOfStep(width, width / 2) + aspectPenalty(width, cubeSide);
  keepLowest(any, 4);
  return any;
}

/// Returns the best layouts for one width, each with the cost of its height and header.
Ranking<RawLayout> likelyLayouts(const Signal& signal, int width, Progress& progress) {
  Ranking<RawLayout> headed;
  Ranking<RawLayout> bare;
  for (std::int64_t height = 2; height <= std::min(8 * width + 64, kMaxSide); ++height) {
    const std::int64_t depth = signal.count() / (width * height);
    if (depth < 2 || depth > kMaxSide) continue;
    const RawLayout layout =
        signal.layoutOf({width, static_cast<int>(height), static_cast<int>(depth)});
    if (layout.offset > std::min(kLongestHeader, layout.fileBytes() / 8)) continue;
    progress.throwIfCancelled();
    // A slice of only a few rows seems smooth only because its stride stays in the true slice.
    const bool isFlat = 16 * height < width;
    (layout.offset > 0 ? headed : bare)
        .emplace_back(
            isFlat ? HUGE_VAL : signal.differenceAt(width * height, Signal::SampleCount::Coarse),
            layout);
  }
  keepLowest(headed, 16);
  keepLowest(bare, 8);
  Ranking<RawLayout> layouts = bare;
  layouts.insert(layouts.end(), headed.begin(), headed.end());
  for (auto& [cost, layout] : layouts) {
    const std::int64_t height = layout.size.y;
    cost = signal.roughnessOfStep(width * height, width * (height / 2)) +
           aspectPenalty(width, layout.size.y) +
           0.005 * std::log1p(static_cast<double>(layout.offset));
  }
  keepLowest(layouts, 2);
  return layouts;
}

}  // namespace

std::vector<RawGuess> guessRawLayouts(const Path& path, Progress& progress) {
  constexpr std::size_t kMaxGuesses = 8;
  constexpr double kUnrelated = 3;  // a roughness of 1 on each axis
  InputFile file(path);
  Ranking<RawLayout> ranking;
  for (const auto& [typeCost, signal] : likelyTypes(file)) {
    for (const auto& [widthCost, width] : likelyWidths(signal)) {
      for (const auto& [heightCost, layout] : likelyLayouts(signal, width, progress))
        ranking.emplace_back(typeCost + widthCost + heightCost, layout);
    }
  }
  if (const auto named = rawLayoutInName(path); named && named->fileBytes() == file.size()) {
    std::erase_if(ranking, [&](const auto& other) { return other.second == *named; });
    ranking.emplace_back(0, *named);
  }
  keepLowest(ranking, kMaxGuesses);
  std::vector<RawGuess> guesses;
  for (const auto& [cost, layout] : ranking) guesses.push_back({layout, cost < 0.7 * kUnrelated});
  return guesses;
}

Thumbnail previewRaw(const Path& path, const RawLayout& layout, int slice, int side) {
  InputFile file(path);
  VolumeHeader header;
  header.grid.size = layout.size;
  header.type = layout.type;
  return makeThumbnail(header, side, [&](int y, std::span<std::byte> row) {
    const std::uint64_t start =
        layout.offset + linearIndex({0, y, slice}, layout.size) * bytesOf(layout.type);
    std::ranges::fill(row, std::byte{0});
    if (start + row.size() <= file.size()) file.read(start, row);
    toSamples(row, StoredType{layout.type}.inOrder(layout.order));
  });
}

}  // namespace vxs
