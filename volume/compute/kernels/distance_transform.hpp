#pragma once

#include "volume/compute/kernels/bit_mask.hpp"
#include "volume/compute/kernels/distance_field.hpp"

// The separable Euclidean distance transform. Distances are squared and in units of the finest
// spacing, so they are exact integers on cubic voxels. A site is a voxel at distance 0.
namespace vxs::kernels {

/// First pass, per mask word: the squared distance to the row's nearest site voxel, or infinity.
struct DistanceInRows {
  MaskView sites;
  Floats out;
  float weight = 1;
  NearestIndexField choices = {};  ///< Optional output: the x of the nearest site.

  static constexpr int kFar = 1 << 20;

  /// The sites in one mask word, and the x of the nearest site before and after that word.
  struct Surroundings {
    Word bits = 0;
    int before = -kFar;
    int after = kFar;
  };

  VXS_HOST_DEVICE Surroundings surroundingsOf(Int3 word) const {
    Surroundings around{sites.words[word]};
    for (Int3 other = word; around.before == -kFar && --other.x >= 0;) {
      if (const Word bits = sites.words[other]; bits != 0)
        around.before = voxelOf(other, highestBit(bits)).x;
    }
    for (Int3 other = word; around.after == kFar && ++other.x < sites.words.size.x;) {
      if (const Word bits = sites.words[other]; bits != 0)
        around.after = voxelOf(other, lowestBit(bits)).x;
    }
    return around;
  }

  /// Writes the distance of voxel `bit` of the word that starts at x = `start`. `element` is that
  /// voxel's linear index in the output fields.
  VXS_HOST_DEVICE void write(const Surroundings& around, int start, int bit,
                             std::int64_t element) const {
    const Word behind = around.bits & bitsUpTo(bit);
    const Word ahead = around.bits >> bit;
    const int x = start + bit;
    const int before = behind != 0 ? start + highestBit(behind) : around.before;
    const int gap = std::min(x - before, ahead != 0 ? lowestBit(ahead) : around.after - x);
    out.elements[element] = gap > kFar / 2 ? HUGE_VALF : weight * static_cast<float>(gap * gap);
    if (choices.elements != nullptr)
      choices.elements[element] = static_cast<std::int16_t>(gap == x - before ? before : x + gap);
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Surroundings around = surroundingsOf(at);
    const Int3 first = voxelOf(at, 0);
    for (int bit = 0; bit < widthOf(at, sites.size); ++bit)
      write(around, first.x, bit, linearIndex(first, sites.size) + bit);
  }
};

/// Extends the distance transform by one axis, as the lower envelope of one parabola per voxel
/// (Meijster, Roerdink and Hesselink; also Felzenszwalb and Huttenlocher). Runs once per line.
struct DistanceInLines {
  /// A parabola of the envelope, and the first voxel at which it is the lowest.
  struct Parabola {
    std::int16_t apex;
    std::int16_t start;
  };

  Lines lines;
  Floats in;
  Floats out;
  FieldView<Parabola> stack;
  float weight = 1;
  NearestIndexField choices = {};  ///< Optional output: the index of the winning parabola.

  /// Evaluates a parabola with a single rounding, so that rounding cannot reorder two parabolas.
  VXS_HOST_DEVICE float extended(float height, float squaredGap) const {
    return ::fmaf(weight, squaredGap, height);
  }

  /// The stack of parabolas that form one line's envelope. `last` caches the top entry.
  struct Envelope {
    const float* heights;
    Parabola* parabolas;
    std::int64_t stride;
    int top = -1;
    Parabola last = {};
    float lastHeight = 0;

    VXS_HOST_DEVICE void pop() {
      if (--top < 0) return;
      last = parabolas[top * stride];
      lastHeight = heights[last.apex * stride];
    }

    VXS_HOST_DEVICE void add(int apex, float height, float weight, int length) {
      double start = 0;
      for (; top >= 0; pop()) {
        const double crossing =
            (double{height} - lastHeight) / (2.0 * weight * (apex - last.apex)) +
            (apex + last.apex) / 2.0;
        start = ::floor(crossing) + 1;
        if (start > last.start) break;
      }
      if (top < 0) start = 0;
      if (start >= length) return;
      last = {static_cast<std::int16_t>(apex), static_cast<std::int16_t>(start)};
      lastHeight = height;
      parabolas[++top * stride] = last;
    }
  };

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const int length = lines.length();
    const std::int64_t first = linearIndex(lines.voxel(item, 0), lines.size);
    const std::int64_t stride = linearIndex(alongAxis(lines.axis, 1), lines.size);
    const float* heights = in.elements + first;
    std::int64_t step = stride;
    const auto heightAt = [&](int index) {
      return index >= 0 && index < length ? heights[index * step] : 0;
    };
    constexpr int kPrefetchDistance = 10;
    // A site between two other sites is nearest only to itself, so it needs no parabola. Heights
    // are read two iterations ahead to hide the memory latency.
    Envelope envelope{heights, stack.elements + first, stride};
    float before = 0;
    float own = heightAt(0);
    float ahead = heightAt(1);
    for (int index = 0; index < length; ++index) {
      prefetch(heights + std::min(index + kPrefetchDistance, length - 1) * step);
      const float further = heightAt(index + 2);
      if (own != HUGE_VALF && before + own + ahead > 0) envelope.add(index, own, weight, length);
      before = own;
      own = ahead;
      ahead = further;
    }
    if (envelope.top < 0) step = 0;  // all heights are 0, or all infinite
    own = heightAt(length - 1);
    ahead = heightAt(length - 2);
    for (int index = length - 1; index >= 0; --index) {
      prefetch(heights + std::max(index - kPrefetchDistance, 0) * step);
      const float further = heightAt(index - 2);
      if (envelope.top > 0 && index < envelope.last.start) envelope.pop();
      const int gap = own == 0 || envelope.top < 0 ? 0 : index - envelope.last.apex;
      out.elements[first + index * stride] =
          gap == 0 ? own : extended(envelope.lastHeight, static_cast<float>(gap * gap));
      if (choices.elements != nullptr)
        choices.elements[first + index * stride] = static_cast<std::int16_t>(index - gap);
      own = ahead;
      ahead = further;
    }
  }
};

}  // namespace vxs::kernels
