#pragma once

#include <array>
#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/bit_mask.hpp"

// Kernels on binary masks. Unless stated, each runs once per word, which packs 32 voxels along x.
namespace vxs::kernels {

struct HasLabel {
  LabelFilter labels;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& v) const {
    return labels.passes(v.labels[at]);
  }
};

struct HasLevel {
  LevelRange range;
  LabelFilter within;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& v) const {
    return inRange(v.values[at], range) && within.passes(v.labels[at]);
  }
};

struct HasFloat {
  StoredRange range;
  LabelFilter within;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& v) const {
    return range.contains(v.values.read<float>(at)) && within.passes(v.labels[at]);
  }
};

struct IsAtMost {
  Floats field;
  float limit = 0;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& /*volumes*/) const {
    return field[at] <= limit;
  }
};

/// Applies a Boolean operation to the mask `target` in place.
struct CombineMasks {
  enum class Rule { Invert, Add, Remove, Intersect };

  MaskView target;
  MaskView other;
  Rule rule = Rule::Invert;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Word own = target.words[at];
    if (rule == Rule::Invert) return target.write(at, ~own);
    const Word bits = other.words[at];
    target.write(at, rule == Rule::Add ? own | bits : own & (rule == Rule::Remove ? ~bits : bits));
  }
};

/// Crops or pads a mask: the first voxel of `out` is voxel `start` of `in`. Voxels outside `in`
/// become 0.
struct ShiftMask {
  MaskView in;
  MaskView out;
  Int3 start;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const int bit = start.x & (kWordBits - 1);
    const Int3 first = at + Int3{(start.x - bit) / kWordBits, start.y, start.z};
    const Word high = bit > 0 ? in.word(first + Int3{1, 0, 0}) << (kWordBits - bit) : 0;
    out.write(at, in.word(first) >> bit | high);
  }
};

/// One row of a spherical structuring element, which extends `half` voxels each way along x.
struct alignas(16) Chord {
  int y = 0;
  int z = 0;
  int half = 0;
  int spread = 0;  ///< `half` minus the next chord's `half`; for the last chord, `half` itself.
};

struct DilateByChords {
  static constexpr int kLongestHalf = kWordBits / 2;

  MaskView in;
  MaskView out;
  const Chord* chords = nullptr;  ///< Sorted by length, longest first.
  int count = 0;

  /// ORs three adjacent `words` into `all`, and dilates it by `reach` voxels along x. `all` is a
  /// 64-bit window: the middle word, with half a word on each side.
  VXS_HOST_DEVICE static Count spread(Count all, const Triple<Word>& words, int reach) {
    all |= Count{words.x} >> kLongestHalf | Count{words.y} << kLongestHalf |
           Count{words.z} << (kWordBits + kLongestHalf);
    for (; reach > 0; --reach) all |= all << 1 | all >> 1;
    return all;
  }

  /// Binary dilation: ORs in each chord's row, and dilates along x by that chord's `spread`.
  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Int3 size = in.words.size;
    const int before = at.x > 0 ? -1 : 0;
    const int after = at.x + 1 < size.x ? 1 : 0;
    Count all = 0;
    Triple<Word> gathered;
    for (int i = 0; i < count; ++i) {
      const Chord chord = chords[i];
      // Clamping is safe: a chord that is at least as long reads the clamped row too.
      const int number =
          clampIndex(at.z + chord.z, size.z) * size.y + clampIndex(at.y + chord.y, size.y);
      const Word* row = in.words.elements + at.x + std::int64_t{number} * size.x;
      gathered = {gathered.x | row[before], gathered.y | row[0], gathered.z | row[after]};
      if (chord.spread == 0 && i + 1 < count) continue;
      all = spread(all, {before != 0 ? gathered.x : 0, gathered.y, after != 0 ? gathered.z : 0},
                   chord.spread);
    }
    out.write(at, static_cast<Word>(all >> kLongestHalf));
  }
};

/// Writes new labels by applying `assignment` to the voxels of `mask`. Runs once per voxel.
struct AssignLabel {
  MaskView mask;
  LabelAssignment assignment;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write(at, assignment.apply(v.labels[at], mask[at]));
  }
};

/// Keeps the voxels where a separable correlation of the mask's complement is at most one half. It
/// sums along x, y and z in turn, exactly as three passes over a field do.
struct SmoothMask {
  static constexpr int kRadius = 4;
  using Weights = std::array<float, 2 * kRadius + 1>;

  MaskView in;
  MaskView out;
  std::array<Weights, 3> weights = {};

  template <typename Term>
  static float sum(const Weights& taps, const Term& term) {
    float all = 0;
    for (int i = 0; i <= 2 * kRadius; ++i) all += taps[i] * term(i - kRadius);
    return all;
  }

  void operator()(Int3 word, const Volumes& /*volumes*/) const {
    Word bits = 0;
    for (int bit = 0; bit < widthOf(word, in.size); ++bit) {
      const float outside = sum(weights[2], [&](int z) {
        return sum(weights[1], [&](int y) {
          return sum(weights[0], [&](int x) {
            return in[clampIndex(voxelOf(word, bit) + Int3{x, y, z}, in.size)] ? 0.F : 1.F;
          });
        });
      });
      bits |= (outside <= 0.5F ? 1U : 0U) << bit;
    }
    out.words[word] = bits;
  }
};

/// Writes a float field that is 0 inside the mask and 1 outside. Runs once per voxel.
struct LoadComplement {
  MaskView mask;
  Floats out;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    out[at] = mask[at] ? 0 : 1;
  }
};

}  // namespace vxs::kernels
