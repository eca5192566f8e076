#include "volume/algorithms/registration/registration.hpp"

#include <fmt/format.h>

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "volume/algorithms/registration/deformable.hpp"
#include "volume/algorithms/registration/linear_search.hpp"
#include "volume/algorithms/scratch_bytes.hpp"
#include "volume/io/files/file_fingerprint.hpp"

namespace vxs {
namespace {

using namespace registration;
using Type = RegistrationOptions::Type;

/// `bounds` with room for the windows and the smoothing around them.
Box withMargin(const Box& bounds, Int3 size) {
  const Int3 margin = toInt3(toVector(bounds.size) / 8.0 + 4.0);
  const Int3 first = clampIndex(bounds.origin - margin, size);
  return {first, clampIndex(bounds.end() + margin, size + Int3{1, 1, 1}) - first};
}

std::vector<Start> startsFor(const RegistrationInput& input, const Survey& ofFixed,
                             const Survey& ofMoving) {
  constexpr double kUnlikely = 1.05;
  constexpr double kRare = 1.25;
  const glm::dmat4 placed = input.moving.placement.matrix();
  const auto meeting = [&](const glm::dvec3& inFixed, const glm::dvec3& inMoving,
                           const glm::dmat3& turn = glm::dmat3(1)) {
    const glm::dvec3 asPlaced = glm::inverse(placed) * glm::dvec4(inMoving, 1);
    return placed * affineAbout(inFixed, turn, asPlaced - inFixed);
  };
  std::vector<Start> all{
      {placed},
      {meeting(ofFixed.centreOfMass, ofMoving.centreOfMass), kUnlikely},
      {meeting(input.fixed.grid.centre(), input.moving.grid.centre()), kUnlikely}};
  // A sample is often remounted at another angle, and a patient may lie prone.
  constexpr int kTurns = 8;
  for (int turn = 1; turn < kTurns && !input.mask; ++turn) {
    const glm::dquat about =
        glm::angleAxis(glm::two_pi<double>() * turn / kTurns, input.fixed.grid.direction[2]);
    all.push_back(
        {meeting(ofFixed.centreOfMass, ofMoving.centreOfMass, glm::mat3_cast(about)), kRare});
  }
  return all;
}

LinearSearch searchFor(const RegistrationInput& input, const RegistrationOptions& options,
                       std::vector<Start> starts) {
  constexpr std::array<std::optional<Metric>, 4> kMetrics{std::nullopt, Metric::MutualInformation,
                                                          Metric::Correlation, Metric::MeanSquares};
  const std::string one = input.fixed.info().modality;
  const std::string other = input.moving.info().modality;
  return {std::move(starts), options.type == Type::Rigid ? LinearModel::Rigid : LinearModel::Affine,
          kMetrics.at(static_cast<std::size_t>(options.metric)),
          one == other || one.empty() || other.empty(), options.type == Type::Deformable};
}

/// An affine fit that has lost its hold squeezes the image towards a plane or a point.
void requirePlausible(const glm::dmat3& change) {
  constexpr double kMostStretch = 3;
  const glm::dmat3 back = glm::inverse(change);
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::max(glm::length(change[axis]), glm::length(back[axis])) < kMostStretch) ||
        glm::determinant(change) < 0)
      throw RegistrationFailure("the fit stretches the image over threefold, or mirrors it");
  }
}

/// Throws if the figures show that the registration has failed.
std::map<std::string, double> figuresOf(const LinearResult& result, double folded) {
  constexpr double kLeastSimilarity = 0.2;
  constexpr double kSamplingError = 0.01;
  constexpr double kMostFolded = 1e-3;
  const auto& [fit, metric, before] = result;
  const JointStatistics& after = fit.statistics;
  const double similarity = after.similarity(metric);
  const double atStart = before.overlap >= kLeastOverlap ? before.similarity(metric) : NAN;
  if (!(similarity >= kLeastSimilarity)) {
    throw RegistrationFailure(fmt::format(
        "the two images have nothing in common where they overlap, with a similarity of {:.3f}{}",
        similarity, metric == Metric::MutualInformation ? "" : "; metric=mi assumes the least"));
  }
  // A start that overlaps far less is judged on other voxels, so it cannot be compared.
  if (similarity < atStart - kSamplingError && before.overlap > after.overlap / 2) {
    throw RegistrationFailure(fmt::format(
        "the result is worse than the start, with a similarity of {:.3f} against {:.3f}",
        similarity, atStart));
  }
  if (folded > kMostFolded)
    throw RegistrationFailure(
        fmt::format("the field folds at {:.2g}% of the voxels", 100 * folded));
  return {{kSimilarityBefore, atStart},
          {kSimilarityAfter, similarity},
          {kOverlap, after.overlap},
          {kFolded, folded},
          {kByMutualInformation, metric == Metric::MutualInformation ? 1 : 0}};
}

std::string textOf(const glm::dmat4& matrix) {
  return fmt::format("{} ", fmt::join(std::span(glm::value_ptr(matrix), 16), " "));
}

kernels::Count hashOf(const ExecutionContext& context, const Voxels& voxels) {
  const auto hash = Scratch<kernels::Count>::zeroed(context.engine, 1);
  // A CPU thread should read along a row, and adjacent GPU threads should read adjacent voxels.
  const kernels::Lines lines{voxels.size(), context.engine.isOnHost() ? 0 : 1};
  context.run(kernels::HashVoxels{hash.address(), lines}, lines.items(),
              ExecutionContext::kVoxelCost * lines.length(), {&voxels});
  return hash.read().front();
}

}  // namespace

Registration registerImages(const ExecutionContext& context, const RegistrationInput& input,
                            const RegistrationOptions& options) {
  Progress ofKernels(&context.progress);  // the many launches must not each advance the progress
  const ExecutionContext quiet{context.engine, ofKernels};
  const auto wholeOf = [&](const Image& image) {
    return PyramidSource{image, wholeBox(image.grid.size),
                         surveyOf(quiet, image, wholeBox(image.grid.size))};
  };
  PyramidSource fixed = wholeOf(input.fixed);
  PyramidSource moving = wholeOf(input.moving);
  const LinearSearch search =
      searchFor(input, options, startsFor(input, fixed.survey, moving.survey));
  if (input.mask) {
    fixed.box = withMargin(input.bounds, input.fixed.grid.size);
    fixed.survey = surveyOf(quiet, input.fixed, fixed.box);
  }
  ValueRange& fixedRange = fixed.survey.range;
  ValueRange& movingRange = moving.survey.range;
  if (!(fixedRange.width() > 0))
    throw RegistrationFailure(input.mask ? "the scan has no contrast in those labels"
                                         : "the scan has no contrast");
  if (!(movingRange.width() > 0)) throw RegistrationFailure("the image has no contrast");
  if (search.metric == Metric::MeanSquares)
    fixedRange = movingRange = {std::min(fixedRange.low, movingRange.low),
                                std::max(fixedRange.high, movingRange.high)};

  const bool deforms = options.type == Type::Deformable;
  const double linearShare = deforms ? 0.25 : 1;
  context.progress.restart(linearShare + (deforms ? 1 : 0));
  const double spacing =
      finestSpacing(input.fixed.grid, fixed.box, input.moving.grid, options.spacing);
  std::vector<LevelPair> levels = buildPyramid(quiet, fixed, moving, input.mask, spacing);
  LinearResult result = searchLinear(quiet, levels, search, context.progress, linearShare);
  if (result.fit.statistics.overlap < kLeastOverlap)
    throw RegistrationFailure("the two images do not overlap by 5%, where they fit best");
  const glm::dmat4 placed = input.moving.placement.matrix();
  const glm::dmat4 change = glm::inverse(placed) * result.fit.transform;
  requirePlausible(change);
  if (!deforms) return {Transform(change), figuresOf(result, 0)};

  // The field must see the outline of an object that was cut out, so to it the fill is a value.
  const LevelPair judged = levels.back();
  if (fixed.survey.fill || moving.survey.fill) {
    fixed.survey.fill = moving.survey.fill = std::nullopt;
    levels.clear();
    levels = buildPyramid(quiet, fixed, moving, input.mask, spacing);
  }
  const Deformation deformation = optimiseDeformation(
      quiet, levels, judged.moving,
      {result.fit.transform, options.smoothness, result.metric == Metric::MutualInformation},
      context.progress);
  SampledSimilarity similarity(quiet, judged, kSamplesAtFinest);
  result.before = similarity.compare(placed);
  result.fit.statistics = similarity.compare(glm::dmat4(1), deformation.warped);
  return {Transform(change, deformation.field), figuresOf(result, deformation.folded)};
}

std::string digestOf(const ExecutionContext& context, const RegistrationInput& input,
                     const RegistrationOptions& options) {
  std::string text = fmt::format("{} {} {} {} {} ", static_cast<int>(options.type),
                                 static_cast<int>(options.metric), options.spacing.value_or(0),
                                 options.smoothness, input.mask ? hashOf(context, *input.mask) : 0);
  for (const Image* image : {&input.fixed, &input.moving}) {
    text +=
        fmt::format("{} {} {} {} {} {} {} {}", hashOf(context, *image->intensities),
                    image->grid.size.x, image->grid.size.y, image->scale.step, image->scale.offset,
                    image->valid().low, image->valid().high, textOf(image->grid.indexToPatient()));
  }
  return digestOf(text + textOf(input.moving.placement.matrix()));
}

std::size_t scratch_bytes::registration(const Grid& fixed, const Grid& moving, bool isMasked,
                                        const RegistrationOptions& options) {
  const Box whole = wholeBox(fixed.size);
  const double spacing = finestSpacing(fixed, whole, moving, options.spacing);
  // A small mask lets the levels be finer, but not larger than their limits.
  const double finest =
      isMasked ? finestSpacing(fixed, {{}, {1, 1, 1}}, moving, options.spacing) : spacing;
  std::size_t ofFixed = floats(levelGrid(fixed, whole, finest).size);
  if (!options.spacing) ofFixed = std::min(ofFixed, kMostLevelVoxels * sizeof(float));
  const std::size_t ofMoving = floats(levelGrid(moving, wholeBox(moving.size), finest).size);
  // Thick slices shrink only in their plane, so the coarser levels may add up to a half.
  const std::size_t pyramids = 3 * (ofMoving + (isMasked ? 2 : 1) * ofFixed) / 2;
  const std::size_t samples =
      std::clamp<std::size_t>(ofFixed / sizeof(float), 1 << 14, 5 * kSamplesAtFinest);
  const std::size_t sampling =
      samples * (2 * sizeof(kernels::FixedSample) + sizeof(kernels::Interpolant));
  if (options.type != Type::Deformable) return pyramids + sampling;
  // The descent holds fewer samples, to map the contrast. All of them then judge its result.
  const std::size_t descent = (kDeformationFields + 1) * ofFixed +
                              std::min<std::size_t>(samples, 1 << 18) *
                                  (sizeof(kernels::FixedSample) + sizeof(kernels::Interpolant));
  return pyramids + ofMoving + std::max(descent, sampling + 4 * ofFixed);
}

}  // namespace vxs
