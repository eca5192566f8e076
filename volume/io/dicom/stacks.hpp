#pragma once

#include <algorithm>
#include <functional>

#include "volume/io/dicom/image.hpp"

namespace vxs::dicom {

/// The slices of one volume, in ascending order along their normal.
using Stack = std::vector<Image>;

/// A stable sort that moves each slice at most once, as an `Image` is large.
template <typename Key>
void sortSlices(Stack& slices, const Key& key) {
  if (std::ranges::is_sorted(slices, {}, key)) return;
  std::vector<std::reference_wrapper<Image>> order(slices.begin(), slices.end());
  std::ranges::stable_sort(order, {}, [&](const Image& image) { return std::invoke(key, image); });
  Stack sorted;
  sorted.reserve(order.size());
  for (Image& image : order) sorted.push_back(std::move(image));
  slices = std::move(sorted);
}

glm::dvec3 normalOf(const Image& image);

/// Whether two slices are of one series number, size and plane.
bool mayShareAStack(const Image& a, const Image& b);
/// Whether two slices satisfy `mayShareAStack` and also belong to the same series.
bool shareAStack(const Image& a, const Image& b);

struct SeparatedStacks {
  std::vector<Stack> stacks;
  /// Whether some positions lack slices, and the files do not say which volume lacks them.
  bool isAmbiguous = false;
};

/// Sorts slices that share a stack into volumes: one for each echo, b-value, phase or time point.
SeparatedStacks separateRepetitions(Stack slices);

struct FoundStack {
  Stack slices;
  std::string identity;  ///< See `VolumeHeader::identity`.
  std::vector<std::string> notices;
  bool isAmbiguous = false;  ///< Whether the stack may hold slices of another volume of its series.
  std::optional<double> seconds = {};  ///< See `VolumeHeader::seconds`.
};

/// Sorts slices into volumes, by series number. Copies of a file count once. Where a series has
/// several slices at each position, as echoes and time points do, each makes a volume of its own.
std::vector<FoundStack> formStacks(std::vector<Image> images);

VolumeHeader headerOf(const Stack& stack);

}  // namespace vxs::dicom
