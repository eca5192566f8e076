#include "volume/algorithms/bias_field.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "volume/algorithms/otsu.hpp"

namespace vxs {
namespace {

// These are N4's usual settings.
constexpr int kIterationsPerLevel = 50;
constexpr int kSharpeningBins = 200;
constexpr double kBlurWidth = 0.15;  ///< The assumed spread of the log bias, at half its maximum.
constexpr double kWienerNoise = 0.01;
constexpr double kConvergence = 1e-3;

/// A uniform cubic B-spline over a lattice, fitted by the B-spline approximation of Lee, Wolberg
/// and Shin (1997). On a lattice its sums separate into a pass along each axis.
class SplineFit {
 public:
  /// Only the nodes in `used` are fitted.
  SplineFit(Int3 size, int spans, const std::vector<int>& used)
      : size_(size), spans_(spans), used_(used) {
    weights_ = toControlPoints(scattered(std::vector<float>(used.size(), 1)), Power::Square);
  }

  /// Returns the spline at every node, given a value for each used node.
  std::vector<float> operator()(const std::vector<float>& values) const {
    Lattice field = toControlPoints(scattered(values), Power::NormalisedCube);
    for (std::size_t i = 0; i < field.values.size(); ++i)
      field.values[i] = weights_.values[i] > 0 ? field.values[i] / weights_.values[i] : 0;
    for (int axis = 0; axis < 3; ++axis) field = along(axis, field, Power::First);
    return field.values;
  }

 private:
  /// The power of the basis functions. The first maps control points to nodes, and the others back.
  enum class Power { First, Square, NormalisedCube };

  Lattice scattered(const std::vector<float>& values) const {
    Lattice all{size_, std::vector<float>(voxelCount(size_))};
    for (std::size_t i = 0; i < used_.size(); ++i) all.values[used_[i]] = values[i];
    return all;
  }

  Lattice toControlPoints(Lattice nodes, Power power) const {
    for (int axis = 2; axis >= 0; --axis) nodes = along(axis, nodes, power);
    return nodes;
  }

  static std::array<float, 4> basisAt(float t, Power power) {
    const float s = 1 - t;
    std::array basis{s * s * s / 6, (4 - 3 * t * t * (1 + s)) / 6, (4 - 3 * s * s * (1 + t)) / 6,
                     t * t * t / 6};
    const float squares = std::inner_product(basis.begin(), basis.end(), basis.begin(), 0.F);
    for (float& weight : basis) {
      if (power != Power::First)
        weight *= power == Power::Square ? weight : weight * weight / squares;
    }
    return basis;
  }

  Lattice along(int axis, const Lattice& in, Power power) const {
    const int nodes = size_[axis];
    const bool toNodes = power == Power::First;
    const Int3 size = in.size + alongAxis(axis, (toNodes ? nodes : spans_ + 3) - in.size[axis]);
    Lattice out{size, std::vector<float>(voxelCount(size))};
    const std::int64_t stride = linearIndex(alongAxis(axis, 1), size);
    const std::int64_t blocks = voxelCount(size) / stride / size[axis];
    for (int node = 0; node < nodes; ++node) {
      const float place =
          static_cast<float>(spans_ * node) / static_cast<float>(std::max(nodes - 1, 1));
      int point = std::min(static_cast<int>(place), spans_ - 1);
      for (const float weight : basisAt(place - static_cast<float>(point), power)) {
        for (std::int64_t block = 0; block < blocks; ++block) {
          const float* from =
              &in.values[(block * in.size[axis] + (toNodes ? point : node)) * stride];
          float* to = &out.values[(block * size[axis] + (toNodes ? node : point)) * stride];
          for (std::int64_t i = 0; i < stride; ++i) to[i] += weight * from[i];
        }
        ++point;
      }
    }
    return out;
  }

  Int3 size_;
  int spans_;
  std::vector<int> used_;
  Lattice weights_;
};

/// Convolves with the even kernel whose taps are given by their distance from the middle.
std::vector<double> convolvedEvenly(const std::vector<double>& bins,
                                    const std::vector<double>& taps) {
  std::vector<double> out(bins.size());
  for (int to = 0; to < kSharpeningBins; ++to) {
    for (int from = 0; from < kSharpeningBins; ++from)
      out[to] += bins[from] * taps[std::abs(to - from)];
  }
  return out;
}

/// Deconvolves a histogram by a Gaussian of `sigma` bins with Wiener's filter, and returns the
/// expected true bin of a value in each bin.
std::vector<double> expectedBins(const std::vector<double>& histogram, double sigma) {
  constexpr int kPeriod = 512;
  static const std::vector<double> cosines = [] {
    std::vector<double> table(kPeriod);
    for (int i = 0; i < kPeriod; ++i) table[i] = std::cos(2 * std::numbers::pi * i / kPeriod);
    return table;
  }();
  std::vector<double> blur(kSharpeningBins);
  std::vector<double> wiener(kSharpeningBins);
  for (int i = 0; i < kSharpeningBins; ++i) blur[i] = std::exp(-0.5 * std::pow(i / sigma, 2));
  for (int k = 0; k <= kPeriod / 2; ++k) {
    const double response =
        std::exp(-0.5 * std::pow(2 * std::numbers::pi * k * sigma / kPeriod, 2));
    const double gain =
        (k % (kPeriod / 2) == 0 ? 1 : 2) * response / (response * response + kWienerNoise);
    for (int i = 0; i < kSharpeningBins; ++i) wiener[i] += gain * cosines[i * k % kPeriod];
  }
  std::vector<double> sharp = convolvedEvenly(histogram, wiener);
  for (double& count : sharp) count = std::max(count, 0.0);
  const std::vector<double> totals = convolvedEvenly(sharp, blur);
  for (int i = 0; i < kSharpeningBins; ++i) sharp[i] *= i;
  std::vector<double> expected = convolvedEvenly(sharp, blur);
  for (int i = 0; i < kSharpeningBins; ++i)
    expected[i] = totals[i] > 0 ? expected[i] / totals[i] : i;
  return expected;
}

/// How far each log value lies from its expected value under a sharpened histogram.
std::vector<float> residualsOf(std::vector<float> logs) {
  const auto [low, high] = std::ranges::minmax(logs);
  const double width =
      std::max((high - low) / (kSharpeningBins - 1.0), kBlurWidth / kSharpeningBins);
  const auto binOf = [&, first = low](float value) {
    const double place = (value - first) / width;
    const int bin = std::min(static_cast<int>(place), kSharpeningBins - 2);
    return std::pair(bin, place - bin);
  };
  std::vector<double> histogram(kSharpeningBins);
  for (const float value : logs) {
    const auto [bin, share] = binOf(value);
    histogram[bin] += 1 - share;
    histogram[bin + 1] += share;
  }
  const std::vector<double> expected =
      expectedBins(histogram, kBlurWidth / width / std::sqrt(8 * std::numbers::ln2));
  for (float& value : logs) {
    const auto [bin, share] = binOf(value);
    value = static_cast<float>(
        width * (bin + share - expected[bin] - share * (expected[bin + 1] - expected[bin])));
  }
  // A spline does not fit a constant exactly, and a constant is no shading.
  const auto mean = static_cast<float>(std::accumulate(logs.begin(), logs.end(), 0.0) /
                                       static_cast<double>(logs.size()));
  for (float& value : logs) value -= mean;
  return logs;
}

/// The nodes whose samples show the shading, judged after removing `field` from their `logs`. A few
/// extreme samples are left out, as they would widen the histogram's bins.
std::vector<int> foregroundOf(const std::vector<float>& logs, const std::vector<float>& field,
                              Foreground foreground) {
  std::vector<int> used;
  for (int i = 0; i < std::ssize(logs); ++i) {
    if (!std::isnan(logs[i])) used.push_back(i);
  }
  if (used.empty()) return used;
  const auto valueAt = [&](int i) { return std::exp(double{logs[i]} - field[i]); };
  std::vector<double> values;
  std::ranges::transform(used, std::back_inserter(values), valueAt);
  const auto top = values.begin() + (std::ssize(values) - 1) * 999 / 1000;
  std::ranges::nth_element(values, top);
  const double highest = *top;
  double lowest = highest / 100;
  if (foreground == Foreground::Detected && highest > 0) {
    constexpr int kBins = 256;
    Histogram histogram(kBins + 1);
    for (const double value : values)
      ++histogram[std::lround(kBins * std::min(value / highest, 1.0))];
    const std::vector<int> split = otsuLevels(histogram, 2);
    const double threshold = split.empty() ? 0 : (split.front() + 0.5) / kBins * highest;
    std::array<double, 2> counts{};
    std::array<double, 2> sums{};
    for (const double value : values) {
      ++counts.at(value > threshold ? 1 : 0);
      sums.at(value > threshold ? 1 : 0) += std::min(value, highest);
    }
    // In a volume with no background, Otsu's method would only split the shading itself.
    constexpr double kBrightestBackground = 0.6;
    if (sums[0] * counts[1] < kBrightestBackground * sums[1] * counts[0]) lowest = threshold;
  }
  std::erase_if(used, [&](int i) { return valueAt(i) <= lowest || valueAt(i) > 2 * highest; });
  return used;
}

}  // namespace

Lattice shadingGains(const Lattice& samples, Foreground foreground, int levels,
                     Progress& progress) {
  std::vector<float> logs = samples.values;
  for (float& value : logs) value = value <= 0 ? -HUGE_VALF : std::log(value);
  std::vector<float> field(logs.size());
  progress.restart(levels * kIterationsPerLevel);
  for (int level = 0; level < levels; ++level) {
    const std::vector<int> used = foregroundOf(logs, field, foreground);
    if (used.empty()) break;
    const auto meanOverUsed = [&](const auto& term) {
      return std::transform_reduce(used.begin(), used.end(), 0.0, std::plus{}, term) /
             static_cast<double>(used.size());
    };
    const SplineFit fit(samples.size, 1 << level, used);
    for (int iteration = 0; iteration < kIterationsPerLevel; ++iteration) {
      std::vector<float> corrected(used.size());
      std::ranges::transform(used, corrected.begin(), [&](int i) { return logs[i] - field[i]; });
      const std::vector<float> change = fit(residualsOf(std::move(corrected)));
      const auto shift =
          static_cast<float>(meanOverUsed([&](int i) { return double{field[i] + change[i]}; }));
      for (std::size_t i = 0; i < field.size(); ++i) field[i] += change[i] - shift;
      progress.advance(1);
      if (meanOverUsed([&](int i) { return std::pow(double{change[i] - shift}, 2); }) <
          kConvergence * kConvergence / 100)
        break;
    }
  }
  for (float& value : field) value = std::exp(-value);
  return {samples.size, std::move(field)};
}

}  // namespace vxs
