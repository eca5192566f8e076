#include "volume/algorithms/registration/survey.hpp"

#include "volume/algorithms/fields.hpp"
#include "volume/compute/kernels/registration/pyramid.hpp"

namespace vxs::registration {
namespace {

/// Every few voxels of a box.
struct Lattice {
  explicit Lattice(const Box& box) {
    constexpr int kSide = 48;
    stride = {ceilDiv(box.size.x, kSide), ceilDiv(box.size.y, kSide), ceilDiv(box.size.z, kSide)};
    size = {box.size.x / stride.x, box.size.y / stride.y, box.size.z / stride.z};
    first = box.origin +
            toInt3((toVector(box.size) - 1.0 - (toVector(size) - 1.0) * toVector(stride)) / 2.0);
  }

  glm::dvec3 indexOf(int number) const {
    return toVector(first) + toVector(stride) * toVector({number % size.x, number / size.x % size.y,
                                                          number / size.x / size.y});
  }

  /// The stored numbers at `offset` from each point, with NaN for missing voxels.
  std::vector<float> read(const ExecutionContext& context, const Image& image,
                          Int3 offset = {}) const {
    const Field<float> numbers(context.engine, size);
    context.run(kernels::Downsample{{},
                                    numbers.view(),
                                    toTriple<float>(toVector(first + offset)),
                                    toTriple<float>(toVector(stride)),
                                    {1, 1, 1},
                                    image.valid()},
                size, ExecutionContext::kVoxelCost, {image.intensities.get()});
    return numbers.memory.read();
  }

  Int3 first;
  Int3 stride;
  Int3 size;
};

/// The range without the rarest numbers at each end, unless nothing else varies.
ValueRange robustRangeOf(std::vector<float> numbers) {
  constexpr std::ptrdiff_t kOneIn = 2000;
  std::erase_if(numbers, [](float number) { return std::isnan(number); });
  if (numbers.empty()) return {};
  const auto ranked = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(numbers, numbers.begin() + rank);
    return numbers[rank];
  };
  const std::ptrdiff_t count = std::ssize(numbers);
  const ValueRange bulk{ranked(count / kOneIn), ranked(count - 1 - count / kOneIn)};
  return bulk.width() > 0 ? bulk : ValueRange{ranked(0), ranked(count - 1)};
}

/// A candidate for the fill: the number that most often equals its neighbour exactly, if it does so
/// far more than all others together. Masks and phantoms have several such numbers.
std::optional<float> flatNumberOf(const std::vector<float>& numbers,
                                  const std::vector<float>& next) {
  constexpr double kLeastShare = 0.005;
  std::vector<float> flat;
  std::size_t pairs = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] == next[i]) flat.push_back(numbers[i]);
    pairs += std::isnan(numbers[i] + next[i]) ? 0 : 1;
  }
  std::ranges::sort(flat);
  std::span<const float> longest;
  for (auto first = flat.begin(); first != flat.end();) {
    const std::span<const float> run(first, std::upper_bound(first, flat.end(), *first));
    if (run.size() > longest.size()) longest = run;
    first += std::ssize(run);
  }
  const bool isCommon =
      static_cast<double>(longest.size()) > kLeastShare * static_cast<double>(pairs);
  const bool restHasTexture = 2 * (flat.size() - longest.size()) < pairs - longest.size();
  return isCommon && restHasTexture ? std::optional(longest.front()) : std::nullopt;
}

/// Whether many of the voxels beside `number` differ much from it. Beside a natural background,
/// even one that was clipped, they hardly do.
bool endsAbruptly(float number, const std::vector<float>& numbers, const std::vector<float>& next,
                  double width) {
  constexpr double kAbruptShareOfRange = 0.15;
  constexpr int kOneIn = 4;
  int edges = 0;
  int abrupt = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if ((numbers[i] == number) == (next[i] == number) || std::isnan(numbers[i] + next[i])) continue;
    ++edges;
    abrupt += std::abs(numbers[i] - next[i]) > kAbruptShareOfRange * width ? 1 : 0;
  }
  return abrupt * kOneIn > edges;
}

}  // namespace

Survey surveyOf(const ExecutionContext& context, const Image& image, const Box& box) {
  const Lattice lattice(box);
  const std::vector<float> numbers = lattice.read(context, image);
  const std::vector<float> next = lattice.read(context, image, {1, box.size.y > 1 ? 1 : 0, 0});
  Survey survey;
  ValueRange range = robustRangeOf(numbers);
  std::vector<float> contents = numbers;
  if (const auto flat = flatNumberOf(numbers, next)) {
    std::vector<float> rest = numbers;
    std::ranges::replace(rest, *flat, NAN);
    if (const ValueRange ofRest = robustRangeOf(rest);
        ofRest.width() > 0 && endsAbruptly(*flat, numbers, next, ofRest.width())) {
      survey.fill = flat;
      range = ofRest;
      contents = std::move(rest);
    }
  }
  survey.range = {image.scale.value(range.low), image.scale.value(range.high)};

  // A voxel's mass is its height over the mean, which the background's level does not change much.
  const auto kept = [&](float number) { return std::clamp<double>(number, range.low, range.high); };
  glm::dvec2 sumAndCount(0);
  for (const float number : contents) {
    if (!std::isnan(number)) sumAndCount += glm::dvec2(kept(number), 1);
  }
  glm::dvec4 moments(0);
  for (int i = 0; i < std::ssize(contents); ++i) {
    if (const double mass = kept(contents[i]) - sumAndCount.x / sumAndCount.y; mass > 0)
      moments += mass * glm::dvec4(lattice.indexOf(i), 1);
  }
  survey.centreOfMass =
      moments.w > 0 ? image.grid.position(moments / moments.w) : image.grid.centre();
  survey.coverage = sumAndCount.y / static_cast<double>(contents.size());
  return survey;
}

}  // namespace vxs::registration
