#pragma once

#include "volume/compute/kernels/registration/pyramid.hpp"

// The similarity of two images at sample points. The samples are sorted by the fixed image's
// histogram bin, and come in runs of one bin. A kernel's item is a run, which it sums privately and
// then adds to that bin's row in fixed point, so the sums do not depend on the order of the items.
namespace vxs::kernels {

inline constexpr int kJointBins = 64;
inline constexpr int kSamplesInARun = 64;

struct FixedSample {
  Float3 point;
  float value = NAN;  ///< NaN fills the last run of a bin.
};

VXS_HOST_DEVICE int fixedBinOf(float value) {
  return std::min(static_cast<int>(value * kJointBins), kJointBins - 1);
}

/// A cubic B-spline Parzen window, which spreads a moving value over four bins (Mattes et al.).
struct ParzenWindow {
  static constexpr float kBinsPerUnit = kJointBins - 3.01F;
  int first;
  float share;

  VXS_HOST_DEVICE explicit ParzenWindow(float value)
      : first(static_cast<int>(value * kBinsPerUnit)),
        share(value * kBinsPerUnit - static_cast<float>(first)) {}

  VXS_HOST_DEVICE std::array<float, 4> weights() const {
    const float t = share;
    const float s = 1 - t;
    constexpr float kSixth = 1 / 6.F;
    return {s * s * s * kSixth, (4 + t * t * (3 * t - 6)) * kSixth,
            (4 + s * s * (3 * s - 6)) * kSixth, t * t * t * kSixth};
  }
  /// The derivatives of `weights` by the position in bins.
  VXS_HOST_DEVICE std::array<float, 4> slopes() const {
    const float t = share;
    const float s = 1 - t;
    return {-s * s / 2, t * (1.5F * t - 2), -s * (1.5F * s - 2), t * t / 2};
  }
};

/// A sum in two's complement fixed point.
struct OrderlessSum {
  static constexpr double kUnit = 1 << 30;
  Count units;

  VXS_HOST_DEVICE void add(double amount) {
    if (amount != 0)
      atomicFetchAdd(units, static_cast<Count>(static_cast<long long>(amount * kUnit)));
  }
  double value() const { return static_cast<double>(static_cast<long long>(units)) / kUnit; }
};

/// The sums of the samples in one bin of the fixed image.
template <typename Sum>
struct JointRow {
  enum Moment { Samples, Fixed, Moving, FixedSquared, MovingSquared, Product, MomentCount };

  std::array<Sum, kJointBins> bins;
  std::array<Sum, MomentCount> moments;
};

/// Maps values through a table with an entry for the middle of each bin. Runs once per voxel.
struct MapThroughBins {
  Floats in;
  Floats out;
  const float* table = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const float value = in[at];
    const TrilinearCell cell({value * kJointBins - 0.5F, 0, 0}, {kJointBins, 1, 1});
    out[at] = isFinite(value) ? cell.in(table).value : value;
  }
};

/// Interpolates a field at each point. Runs on a `List`.
struct SampleField {
  List list;
  FixedSample* samples = nullptr;
  FloatAffine toField;
  Floats field;
  Floats mask;  ///< Without elements, everything counts.

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    if (List::indexOf(item) >= list.length) return;
    FixedSample& sample = samples[List::indexOf(item)];
    const TrilinearCell cell(toField(sample.point), field.size);
    const bool counts = mask.elements == nullptr || cell.in(mask.elements).value > kLeastOfMask;
    sample.value = counts ? cell.in(field.elements).value : NAN;
  }
};

/// Interpolates the moving image at each sample, and sums the joint histogram and the moments.
struct MatchSamples {
  const FixedSample* samples = nullptr;
  Interpolant* matches = nullptr;
  JointRow<OrderlessSum>* rows = nullptr;
  FloatAffine toMoving;
  Floats moving;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const int first = item.y * kSamplesInARun;
    // Sums about the run's first value keep a small variance precise.
    const float base = samples[first].value;
    JointRow<float> own{};
    for (int i = first; i < first + kSamplesInARun; ++i) {
      const TrilinearCell cell(toMoving(samples[i].point), moving.size);
      const bool counts = cell.isInside() && isFinite(samples[i].value);
      matches[i] = counts ? cell.in(moving.elements) : Interpolant{NAN, {}};
      if (!isFinite(matches[i].value)) continue;
      const ParzenWindow window(matches[i].value);
      const std::array<float, 4> weights = window.weights();
      for (int tap = 0; tap < 4; ++tap) own.bins[window.first + tap] += weights[tap];
      const float f = samples[i].value - base;
      const float m = matches[i].value - base;
      const std::array<float, 6> terms{1, f, m, f * f, m * m, f * m};
      for (int k = 0; k < 6; ++k) own.moments[k] += terms[k];
    }
    JointRow<OrderlessSum>& row = rows[fixedBinOf(base)];
    for (int bin = 0; bin < kJointBins; ++bin) row.bins[bin].add(own.bins[bin]);
    const auto [n, f, m, ff, mm, fm] = own.moments;
    const double b = base;
    const std::array<double, 6> moments{n,
                                        f + b * n,
                                        m + b * n,
                                        ff + b * (2. * f + b * n),
                                        mm + b * (2. * m + b * n),
                                        fm + b * (f + (m + b * n))};
    for (int k = 0; k < 6; ++k) row.moments[k].add(moments[k]);
  }
};

/// Sums a metric's derivatives by the entries of `MatchSamples::toMoving`. Its derivative by a
/// sample's moving value comes from `logRatios` if there are any, and otherwise from `linear`.
struct SumMetricGradient {
  using Row = std::array<OrderlessSum, 16>;  ///< Twelve sums, padded to whole cache lines.

  const FixedSample* samples = nullptr;
  const Interpolant* matches = nullptr;
  Row* rows = nullptr;
  const float* logRatios = nullptr;  ///< `log(p(fixed, moving) / p(moving))` for each pair of bins.
  Float3 linear = {};                ///< The factors of the fixed value, the moving value and 1.

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const int first = item.y * kSamplesInARun;
    const int bin = fixedBinOf(samples[first].value);
    std::array<float, 12> own{};
    for (int i = first; i < first + kSamplesInARun; ++i) {
      const Interpolant match = matches[i];
      if (!isFinite(match.value)) continue;
      const FixedSample sample = samples[i];
      float slope = linear.x * sample.value + linear.y * match.value + linear.z;
      if (logRatios != nullptr) {
        const ParzenWindow window(match.value);
        const std::array<float, 4> slopes = window.slopes();
        for (int tap = 0; tap < 4; ++tap)
          slope += slopes[tap] * logRatios[bin * kJointBins + window.first + tap];
      }
      for (int k = 0; k < 12; ++k)
        own[k] += slope * match.gradient[k / 4] * (k % 4 < 3 ? sample.point[k % 4] : 1);
    }
    for (int k = 0; k < 12; ++k) rows[bin][k].add(own[k]);
  }
};

}  // namespace vxs::kernels
