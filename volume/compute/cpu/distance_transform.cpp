#include <cstring>
#include <vector>

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/distance_transform.hpp"
#include "volume/core/vectorised.hpp"

namespace vxs::cpu {
namespace {

using kernels::DistanceInLines;
using kernels::DistanceInRows;

VXS_VECTORISED void measureRows(DistanceInRows kernel, Box tile) {
  forEachWord(tile, kernel.sites.size.x, [&](Int3 word, auto width) {
    const Int3 first = kernels::voxelOf(word, 0);
    const std::int64_t element = linearIndex(first, kernel.sites.size);
    const auto writeAll = [&](const DistanceInRows::Surroundings& around) {
      for (int bit = 0; bit < width; ++bit) kernel.write(around, first.x, bit, element + bit);
    };
    const Word bits = kernel.sites.words[word];
    if (bits == ~Word{0} && kernel.choices.elements == nullptr) {
      std::memset(kernel.out.elements + element, 0, width * sizeof(float));
    } else if (const auto around = kernel.surroundingsOf(word); bits == 0) {
      writeAll({0, around.before, around.after});  // the constant 0 lets the compiler vectorise
    } else {
      writeAll(around);
    }
  });
}

/// Runs the distance transform on the adjacent lines that make up one row of items. A line's voxels
/// are far apart in memory, so bundles of lines are first copied into a cached buffer.
class LineBatch {
 public:
  explicit LineBatch(const DistanceInLines& kernel)
      : kernel_(kernel),
        width_(kernel.lines.size.x),
        length_(kernel.lines.length()),
        stride_(linearIndex(alongAxis(kernel.lines.axis, 1), kernel.lines.size)),
        first_(width_),
        last_(width_),
        in_(kBundle * length_),
        out_(kBundle * length_),
        stack_(kBundle * length_),
        choices_(kernel.choices.elements != nullptr ? kBundle * length_ : 0) {}

  VXS_HOST_DEVICE void measure(int row) {
    start_ = linearIndex(kernel_.lines.voxel({0, row, 0}, 0), kernel_.lines.size);
    findNonSiteRanges();
    int x = 0;
    for (; x + kBundle <= width_; x += kBundle) measureBundle(x, kBundle);
    if (x < width_) measureBundle(x, width_ - x);
  }

 private:
  /// Lines per bundle: the number of floats in a cache line.
  static constexpr int kBundle = 16;

  /// Writes the result for voxels at distance 0, and finds each line's first and last other voxel.
  VXS_HOST_DEVICE void findNonSiteRanges() {
    const int width = width_;
    int* first = first_.data();
    int* last = last_.data();
    std::fill_n(first, width, length_);
    std::fill_n(last, width, -1);
    for (int along = 0; along < length_; ++along) {
      const std::int64_t row = start_ + along * stride_;
      const float* in = kernel_.in.elements + row;
      float* out = kernel_.out.elements + row;
#pragma omp simd
      for (int x = 0; x < width; ++x) {
        const float height = in[x];
        const int earliest = first[x];
        const int latest = last[x];
        first[x] = height != 0 && along < earliest ? along : earliest;
        last[x] = height != 0 ? along : latest;
        out[x] = height;
      }
      if (!choices_.empty())
        std::fill_n(kernel_.choices.elements + row, width, static_cast<std::int16_t>(along));
    }
  }

  VXS_HOST_DEVICE void measureBundle(int x, int count) {
    const int first = std::max(*std::min_element(&first_[x], &first_[x] + count) - 1, 0);
    const int end = std::min(*std::max_element(&last_[x], &last_[x] + count) + 2, length_);
    const auto copy = [&]<typename Element>(const Element* from, Element* to) {
      std::memcpy(to, from, count * sizeof(Element));
    };
    for (int along = first; along < end; ++along) {
      const std::int64_t row = start_ + along * stride_ + x;
      copy(kernel_.in.elements + row, &in_[along * kBundle]);
      copy(kernel_.in.elements + row, &out_[along * kBundle]);
      if (!choices_.empty()) copy(kernel_.choices.elements + row, &choices_[along * kBundle]);
    }
    for (int line = 0; line < count; ++line) measureLine(line, first_[x + line], last_[x + line]);
    for (int along = first; along < end; ++along) {
      const std::int64_t row = start_ + along * stride_ + x;
      copy(&out_[along * kBundle], kernel_.out.elements + row);
      if (!choices_.empty()) copy(&choices_[along * kBundle], kernel_.choices.elements + row);
    }
  }

  /// Splits a line between adjacent sites (voxels at distance 0), as no distance crosses a site.
  VXS_HOST_DEVICE void measureLine(int line, int first, int last) {
    const auto isSite = [&](int along) { return in_[along * kBundle + line] == 0; };
    for (int along = first; along <= last;) {
      const int begin = std::max(along - 1, 0);
      while (along <= last && !(isSite(along) && isSite(along + 1))) ++along;
      measureStretch(line, begin, std::min(along + 1, length_));
      while (along <= last && isSite(along)) ++along;
    }
  }

  VXS_HOST_DEVICE void measureStretch(int line, int begin, int end) {
    const Int3 size{kBundle, end - begin, 1};
    const int offset = begin * kBundle + line;
    DistanceInLines part = kernel_;
    part.lines = {size, 1};
    part.in = {&in_[offset], size};
    part.out = {&out_[offset], size};
    part.stack = {stack_.data(), size};
    part.choices = {choices_.empty() ? nullptr : &choices_[offset], size};
    part({}, {});
    for (int along = begin; along < end && !choices_.empty(); ++along)
      choices_[along * kBundle + line] += static_cast<std::int16_t>(begin);
  }

  DistanceInLines kernel_;
  int width_;
  int length_;
  std::int64_t stride_;
  std::int64_t start_ = 0;
  std::vector<int> first_;
  std::vector<int> last_;
  std::vector<float> in_;
  std::vector<float> out_;
  std::vector<DistanceInLines::Parabola> stack_;
  std::vector<std::int16_t> choices_;
};

VXS_VECTORISED void measureBatches(LineBatch& batch, Box tile) {
  for (int row = tile.origin.y; row < tile.end().y; ++row) batch.measure(row);
}

void runByRows(const DistanceInRows& kernel, const Volumes& /*v*/, const Box& tile) {
  measureRows(kernel, tile);
}

void runByRows(const DistanceInLines& kernel, const Volumes& /*v*/, const Box& tile) {
  LineBatch batch(kernel);
  measureBatches(batch, tile);
}

}  // namespace

void addDistanceKernels(KernelTable& table) {
  table.specialise<DistanceInRows>(runByRows);
  table.specialise<DistanceInLines>(runByRows);
}

}  // namespace vxs::cpu
