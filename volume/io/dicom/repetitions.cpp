#include <algorithm>
#include <glm/geometric.hpp>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "volume/io/dicom/stacks.hpp"

namespace vxs::dicom {
namespace {

/// The tolerance for equal slice positions: echoes of one slice may differ by rounding.
double samePositionMm(const Image& image) {
  constexpr double kToleranceWithoutSpacingMm = 1e-4;
  constexpr double kMaxToleranceMm = 0.011;
  if (!image.pixelSpacing) return kToleranceWithoutSpacingMm;
  const double finest =
      std::min({image.pixelSpacing->x, image.pixelSpacing->y, image.thickness.value_or(HUGE_VAL),
                image.statedDistance.value_or(HUGE_VAL)});
  return std::min(finest / 10, kMaxToleranceMm);
}

/// Groups slices by position, in ascending order, and sorts each group by its `Repetition`.
std::vector<Stack> byPosition(Stack slices) {
  const double tolerance = samePositionMm(slices.front());
  const auto height = [normal = normalOf(slices.front())](const Image& image) {
    return glm::dot(image.position, normal);
  };
  sortSlices(slices, height);
  std::vector<Stack> positions;
  for (Image& image : slices) {
    if (positions.empty() || height(image) - height(positions.back().front()) > tolerance)
      positions.emplace_back();
    positions.back().push_back(std::move(image));
  }
  for (Stack& position : positions) {
    sortSlices(position, [](const Image& image) {
      return std::tie(image.patient, image.repetition, image.instanceNumber,
                      image.dimensionIndices);
    });
  }
  return positions;
}

/// The fewest and the most slices at one position.
auto countsAt(const std::vector<Stack>& positions) {
  return std::ranges::minmax(positions | std::views::transform(&Stack::size));
}

/// Splits by the shortest prefix of `Repetition` that gives `count` volumes, none with two slices
/// at one position. This way a missing file does not shift the later time points by one.
std::optional<std::vector<Stack>> splitByRepetition(const std::vector<Stack>& positions,
                                                    std::size_t count) {
  for (std::size_t parts = 1; parts <= Repetition().size(); ++parts) {
    std::map<Repetition, std::vector<const Image*>> volumes;
    bool distinct = true;
    for (const Stack& position : positions) {
      std::set<Repetition> seen;
      for (const Image& image : position) {
        Repetition key{};
        std::copy_n(image.repetition.begin(), parts, key.begin());
        distinct = distinct && seen.insert(key).second;
        volumes[key].push_back(&image);
      }
    }
    if (!distinct || volumes.size() != count) continue;
    std::vector<Stack> stacks;
    for (const auto& [key, images] : volumes) {
      Stack& stack = stacks.emplace_back();
      for (const Image* image : images) stack.push_back(*image);
    }
    return stacks;
  }
  return std::nullopt;
}

/// The n-th slice at each position goes to the n-th stack.
std::vector<Stack> splitByRank(std::vector<Stack> positions, std::size_t count) {
  std::vector<Stack> stacks(count);
  for (Stack& stack : stacks) stack.reserve(positions.size());
  for (Stack& position : positions) {
    for (std::size_t i = 0; i < position.size(); ++i) stacks[i].push_back(std::move(position[i]));
  }
  return stacks;
}

/// Splits acquisitions that cover the same range at different slice positions into separate
/// volumes. Acquisitions that are consecutive, or evenly interleaved, stay one volume.
std::optional<std::vector<Stack>> splitOverlappingAcquisitions(
    const std::vector<Stack>& positions) {
  std::map<double, Stack> acquisitions;
  std::size_t changes = 0;
  ValueRange gaps{HUGE_VAL, 0};
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Image& image = positions[i].front();
    acquisitions[image.repetition[kAcquisitionPart]].push_back(image);
    if (i == 0) continue;
    const Image& before = positions[i - 1].front();
    changes += image.repetition[kAcquisitionPart] != before.repetition[kAcquisitionPart] ? 1 : 0;
    const double gap = glm::distance(image.position, before.position);
    gaps = {std::min(gaps.low, gap), std::max(gaps.high, gap)};
  }
  const auto stacks = acquisitions | std::views::values;
  const bool areStacks =
      std::ranges::all_of(stacks, [](const Stack& stack) { return stack.size() > 2; });
  if (!areStacks || changes < acquisitions.size() || gaps.high < 1.1 * gaps.low)
    return std::nullopt;
  return std::vector<Stack>(stacks.begin(), stacks.end());
}

/// Whether the n-th slices of all positions have the same echo, b-value and other `Contrast`.
bool ranksAgree(const std::vector<Stack>& positions) {
  return std::ranges::all_of(positions, [&](const Stack& position) {
    return std::ranges::equal(position, positions.front(), {}, &Image::contrast, &Image::contrast);
  });
}

/// Splits slices by one acquisition parameter, `contrast[part]`, unless it merely drifts along the
/// stack. The split is made if the groups partition the slices at each position, or if their values
/// lie far apart and `part` is below `kDefiningParts`. Otherwise one group is returned.
std::vector<Stack> splitByContrast(Stack slices, std::size_t part) {
  std::map<double, Stack> groups;
  if (std::ranges::all_of(slices, [&](const Image& image) {
        return image.contrast[part] == slices.front().contrast[part];
      }))
    return {std::move(slices)};
  for (const Image& image : slices) groups[image.contrast[part]].push_back(image);

  std::size_t shares = 0;
  bool farApart = part < kDefiningParts;
  for (double before = -HUGE_VAL; const auto& [value, group] : groups) {
    shares += group.front().located ? countsAt(byPosition(group)).max : 1;
    farApart = farApart && group.size() > 1 && value - before > 0.1 * std::abs(value);
    before = value;
  }
  const bool sharePositions = slices.front().located && shares == countsAt(byPosition(slices)).max;
  if (!sharePositions && !farApart) return {std::move(slices)};
  const auto stacks = groups | std::views::values;
  return {stacks.begin(), stacks.end()};
}

void separateInTime(std::vector<Stack> positions, SeparatedStacks& separated) {
  const auto [fewest, most] = countsAt(positions);
  auto stacks = fewest < most ? splitByRepetition(positions, most) : std::nullopt;
  if (most == 1) stacks = splitOverlappingAcquisitions(positions);
  separated.isAmbiguous = separated.isAmbiguous || (!stacks && fewest < most);
  if (!stacks) stacks = splitByRank(std::move(positions), most);
  std::ranges::move(*stacks, std::back_inserter(separated.stacks));
}

}  // namespace

SeparatedStacks separateRepetitions(Stack slices) {
  SeparatedStacks separated;
  // If acquisition order already keeps the contrasts apart, it decides the order of the volumes.
  if (slices.front().located) {
    if (std::vector<Stack> positions = byPosition(slices); ranksAgree(positions)) {
      separateInTime(std::move(positions), separated);
      return separated;
    }
  }

  std::vector<Stack> groups{std::move(slices)};
  for (std::size_t part = 0; part < Contrast().size(); ++part) {
    for (Stack& group : std::exchange(groups, {}))
      std::ranges::move(splitByContrast(std::move(group), part), std::back_inserter(groups));
  }
  for (Stack& group : groups) {
    group.front().readDifferentlyInV01 = group.front().readDifferentlyInV01 || groups.size() > 1;
    if (!group.front().located) {
      separated.stacks.push_back(std::move(group));
      continue;
    }
    std::vector<Stack> positions = byPosition(std::move(group));
    for (Stack& position : positions) sortSlices(position, &Image::contrast);
    separateInTime(std::move(positions), separated);
  }
  return separated;
}

}  // namespace vxs::dicom
