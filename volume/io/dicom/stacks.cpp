#include "volume/io/dicom/stacks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"

namespace vxs::dicom {
namespace {

void dropCopies(std::vector<Image>& images) {
  // Anonymisers blank UIDs, or give all files the same, so the UID alone does not make a copy.
  std::set<std::tuple<std::string, int, int, double, double, double, Contrast, Repetition>> seen;
  std::erase_if(images, [&](const Image& image) {
    const glm::dvec3 at = image.position;
    return !image.instanceUid.empty() &&
           !seen.emplace(image.instanceUid, image.instanceNumber, image.frame, at.x, at.y, at.z,
                         image.contrast, image.repetition)
                .second;
  });
}

/// Some anonymizers give each file a series UID of its own. Such files are one series if they lie
/// in one folder, agree in all else, and are not all in one place.
void joinSeriesOfOneSlice(std::vector<Image>& images) {
  std::map<std::string, int> counts;
  for (const Image& image : images) ++counts[image.seriesUid];
  std::map<std::tuple<Path, int, Patient, std::string, std::string>, std::vector<Image*>> alike;
  for (Image& image : images) {
    if (counts[image.seriesUid] > 1) continue;
    alike[{image.file.parent_path(), image.seriesNumber, image.patient, image.info.modality,
           image.info.description}]
        .push_back(&image);
  }
  for (auto& [key, singles] : alike) {
    while (!singles.empty()) {
      const Image first = *singles[singles.size() / 2];
      const auto joining = std::ranges::stable_partition(singles, [&](const Image* image) {
        return image->seriesUid != first.seriesUid && !mayShareAStack(*image, first);
      });
      const bool isSpread = std::ranges::any_of(joining, [&](const Image* image) {
        return first.placed ? image->position != first.position
                            : image->instanceNumber != first.instanceNumber;
      });
      if (isSpread) {
        for (Image* image : joining) {
          image->seriesUid = first.seriesUid;
          image->hasOwnSeriesUid = image->readDifferentlyInV01 = true;
        }
      }
      singles.erase(joining.begin(), joining.end());
    }
  }
}

double statedDistanceOf(const Image& image) {
  return image.statedDistance.value_or(image.thickness.value_or(1));
}

bool locationsDiffer(const Stack& slices) {
  return std::ranges::all_of(slices,
                             [](const Image& image) { return image.sliceLocation.has_value(); }) &&
         std::ranges::count(slices, slices.front().sliceLocation, &Image::sliceLocation) <
             std::ssize(slices);
}

/// Detects a converter that gave every slice the same position. A single slice that was acquired
/// repeatedly looks similar, but its files differ in time or contrast and agree in SliceLocation.
bool shareOnePositionByMistake(const Stack& slices) {
  const Image& first = slices.front();
  if (!first.placed || slices.size() < 2 || first.frameCount > 1 ||
      std::ranges::count(slices, first.position, &Image::position) < std::ssize(slices))
    return false;
  return locationsDiffer(slices) || std::ranges::all_of(slices, [&](const Image& image) {
           return image.repetition == first.repetition && image.contrast == first.contrast;
         });
}

/// Positions slices that have no position by their SliceLocation. The slices are sorted by instance
/// number, and their distances increase in that order.
void locateBySliceLocation(Stack& slices) {
  const double first = slices.front().sliceLocation.value();
  const double sign = slices.back().sliceLocation.value() < first ? -1 : 1;
  for (Image& image : slices) {
    image.position = {0, 0, sign * (image.sliceLocation.value() - first)};
    image.located = image.readDifferentlyInV01 = true;
  }
}

/// Spaces slices without any position by instance number, at their stated distance. A skipped
/// number is then the only sign of a missing slice.
void positionByInstanceNumber(Stack& stack) {
  std::int64_t stride = INT64_MAX;
  for (std::size_t z = 1; z < stack.size(); ++z)
    stride = std::min(stride, std::int64_t{stack[z].instanceNumber} - stack[z - 1].instanceNumber);
  for (std::size_t z = 0; z < stack.size(); ++z) {
    const double numbers = 1.0 * stack[z].instanceNumber - stack.front().instanceNumber;
    const double slices =
        stride > 0 ? numbers / static_cast<double>(stride) : static_cast<double>(z);
    stack[z].position = {0, 0, slices * statedDistanceOf(stack.front())};
  }
}

/// Times the volumes of a series by the first clock that tells them all apart. A volume's time is
/// that of its earliest slice, and times of day count from the first volume.
void setTimes(std::vector<FoundStack>& volumes) {
  constexpr std::size_t kTimeOfDay = 1;
  for (std::size_t clock = 0; clock < Image().clocks.size(); ++clock) {
    std::vector<double> times;
    for (const FoundStack& volume : volumes) {
      const auto earliest =
          std::ranges::min(volume.slices | std::views::transform([&](const Image& image) {
                             return image.clocks.at(clock);
                           }));
      if (earliest) times.push_back(*earliest);
    }
    if (std::set(times.begin(), times.end()).size() < volumes.size()) continue;
    const double start = clock == kTimeOfDay ? std::ranges::min(times) : 0;
    for (std::size_t i = 0; i < volumes.size(); ++i)
      volumes[i].seconds = std::round((times[i] - start) * 1e6) / 1e6;
    return;
  }
}

std::vector<FoundStack> volumesOf(Stack slices) {
  // Files are read in name order, so this identity stays the same as more files are found.
  const Image& first = *std::ranges::min_element(
      slices, {}, [](const Image& image) { return std::tie(image.file, image.frame); });
  const std::string group = fmt::format("{} {}", first.file.string(), first.frame);
  std::vector<std::string> notices;
  if (shareOnePositionByMistake(slices)) {
    notices.emplace_back(
        "All slices have the same position, so they were stacked as if they had none.");
    for (Image& image : slices) {
      unplace(image);
      image.readDifferentlyInV01 = true;
    }
  }
  if (!slices.front().placed && locationsDiffer(slices)) locateBySliceLocation(slices);

  auto [stacks, isAmbiguous] = separateRepetitions(std::move(slices));
  const std::size_t deepest = std::ranges::max(stacks | std::views::transform(&Stack::size));
  std::vector<FoundStack> found;
  for (Stack& stack : stacks) {
    const std::size_t number = found.size() + 1;
    if (!stack.front().located) positionByInstanceNumber(stack);
    for (Image& image : stack) {
      if (stacks.size() > 1)
        image.info.description =
            trim(fmt::format("{} (volume {})", image.info.description, number));
    }
    const std::size_t depth = stack.size();
    const auto expected =
        std::max(deepest, static_cast<std::size_t>(std::max(stack.front().slicesInVolume, 0)));
    found.push_back({std::move(stack), fmt::format("{} {}", group, number), notices, isAmbiguous});
    if (depth < expected) {
      found.back().notices.push_back(fmt::format(
          "It has {} slices, where its series has {} for a volume. Some may be missing.", depth,
          expected));
    }
  }
  if (found.size() > 1) setTimes(found);
  return found;
}

}  // namespace

glm::dvec3 normalOf(const Image& image) {
  return glm::normalize(glm::cross(image.across, image.down));
}

bool shareAStack(const Image& a, const Image& b) {
  return a.seriesUid == b.seriesUid && (!a.seriesUid.empty() || a.patient == b.patient) &&
         mayShareAStack(a, b);
}

bool mayShareAStack(const Image& a, const Image& b) {
  constexpr double kRounding = 1e-3;
  const auto key = [](const Image& image) {
    return std::tie(image.seriesNumber, image.placed, image.format.columns, image.format.rows,
                    image.format.type);
  };
  const glm::dvec2 spacingRatio =
      a.pixelSpacing.value_or(glm::dvec2(1)) / b.pixelSpacing.value_or(glm::dvec2(1));
  return key(a) == key(b) && (!(a.standsAlone || b.standsAlone) || a.file == b.file) &&
         glm::distance(a.across, b.across) < kRounding &&
         glm::distance(a.down, b.down) < kRounding &&
         glm::distance(spacingRatio, glm::dvec2(1)) < kRounding;
}

std::vector<FoundStack> formStacks(std::vector<Image> images) {
  dropCopies(images);
  joinSeriesOfOneSlice(images);
  sortSlices(images, [](const Image& image) {
    return std::tie(image.seriesNumber, image.seriesUid, image.instanceNumber);
  });
  std::vector<std::vector<Image*>> groups;
  for (Image& image : images) {
    const auto group = std::ranges::find_if(std::views::reverse(groups), [&](const auto& other) {
      return shareAStack(*other.front(), image);
    });
    (group != groups.rend() ? *group : groups.emplace_back()).push_back(&image);
  }
  if (groups.size() == 1) return volumesOf(std::move(images));
  std::vector<FoundStack> stacks;
  for (const std::vector<Image*>& group : groups) {
    Stack slices;
    slices.reserve(group.size());
    for (Image* image : group) slices.push_back(std::move(*image));
    std::ranges::move(volumesOf(std::move(slices)), std::back_inserter(stacks));
  }
  return stacks;
}

VolumeHeader headerOf(const Stack& stack) {
  const Image& first = stack.front();
  VolumeHeader header;
  header.grid.size =
      checkedSize(first.format.columns, first.format.rows, std::ssize(stack), first.file);
  const bool hasTables =
      std::ranges::any_of(stack, [](const Image& image) { return image.table != nullptr; });
  header.type = hasTables ? SampleType::Float32 : first.format.type;
  header.patient = first.patient;
  header.readDifferentlyInV01 = std::ranges::any_of(stack, &Image::readDifferentlyInV01) ||
                                (!first.located && first.statedDistance);
  header.info = stack[stack.size() / 2].info;
  header.rescale.clear();
  for (const Image& image : stack) {
    header.files.push_back(image.file);
    header.rescale.push_back(image.rescale);
    if (!header.padding) header.padding = image.padding;
  }

  const bool isSingle = stack.size() == 1;
  const glm::dvec2 pixel = first.pixelSpacing.value_or(glm::dvec2(1));
  const glm::dvec3 step =
      isSingle ? normalOf(first) * first.thickness.value_or(statedDistanceOf(first))
               : (stack.back().position - first.position) / static_cast<double>(stack.size() - 1);
  placeInPatient(header, {first.across * pixel.x, first.down * pixel.y, step}, first.position);
  std::ranges::transform(stack, header.slicePositions.begin(), &Image::position);
  header.grid.spacingKnown = first.pixelSpacing && ((first.located && !isSingle) ||
                                                    first.thickness || first.statedDistance);
  header.grid.oriented = first.placed;

  applyJoinedNotes(first.notes, header);
  return header;
}

}  // namespace vxs::dicom
