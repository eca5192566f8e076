// Steps that move an image onto the scan: by its intensities, by given numbers, or by landmarks.

#include "volume/algorithms/registration/registration.hpp"

#include <fmt/core.h>

#include <deque>

#include "volume/algorithms/warping.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/compute/step_cache.hpp"
#include "volume/ops/landmark_pairs.hpp"
#include "volume/ops/moving.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// The index of a step's choice among its parameter's choices, as an enumeration in that order.
template <typename Enum>
Enum enumChosenIn(const Step& step, std::string_view name) {
  const std::vector<std::string>& choices = step.parameter(name).choices;
  return static_cast<Enum>(std::ranges::find(choices, step.get<std::string>(name)) -
                           choices.begin());
}

void requireAnotherImage(const Step& step) {
  if (step.input() == kScanName || step.output() == kScanName) {
    rejectStep(step,
               "the scan stays where it is, so name another image with in=NAME.\nAdd one with "
               "--image NAME=PATH, or in the window under Images.");
  }
}

Grid gridOfScan(const Step& /*step*/, const State& input) { return input.labelGrid(); }

State movedBy(const Transform& change, const Step& step, const State& input,
              const ExecutionContext& context) {
  const bool isNearest = step.get<std::string>("interpolation") == "nearest";
  State next = withMove(input, change, isNearest ? Interpolation::Nearest : Interpolation::Linear,
                        labelsOf(step, "labels"), context);
  if (!input.transform.empty() && !input.unmoved) {
    next.notices.push_back(fmt::format(
        "{} moves only the part of {} that lay in the scan when an earlier step wrote its "
        "intensities. To keep all of it, put that step before the first move.",
        step.quoted(), step.input()));
  }
  return next;
}

/// The `Operation::run` of a step whose `move` does not depend on voxels.
State moveAsGiven(const Step& step, const State& input, const ExecutionContext& context) {
  State next = movedBy(step.operation().move(step, input), step, input, context);
  if (valueSumsOf(context, next.image()).valid > 0) return next;
  next.notices.push_back(
      fmt::format("{} leaves {} wholly outside the scan.", step.quoted(), step.input()));
  return next;
}

std::size_t movingScratch(const Step& step, const Grid& grid, const State& input) {
  const Transform whole = step.operation().move(step, input).then(input.transform);
  const std::size_t layers =
      input.origin->labels.layers.size() + (step.argument("labels").index() > 0 ? 1 : 0);
  return bytesOf(whole) + (layers > 0 ? (layers + 2) * scratch_bytes::volume(grid.size) : 0);
}

RegistrationOptions registrationOptionsOf(const Step& step, const Grid& scan) {
  RegistrationOptions options{enumChosenIn<RegistrationOptions::Type>(step, "type"),
                              enumChosenIn<RegistrationOptions::Metric>(step, "metric")};
  if (const auto length = step.find<Length>("resolution"))
    options.spacing = length->inMillimetres().value_or(length->amount * scan.finestSpacing());
  if (options.type == RegistrationOptions::Type::Deformable)
    options.smoothness = step.get<double>("smoothness");
  return options;
}

Transform predictRegistration(const Step& step, const State& /*input*/) {
  if (step.get<std::string>("type") != "deformable") return Transform(glm::dmat4(1));
  return Transform(glm::dmat4(1), std::make_shared<const DisplacementField>());
}

std::size_t registerScratch(const Step& step, const Grid& grid, const State& input) {
  const bool isMasked = step.argument("within").index() > 0;
  const Grid& scan = input.labelGrid();
  const Image& moving = input.own().placement.isAffine() ? input.own() : input;
  return (isMasked ? 2 * scratch_bytes::volume(scan.size) : 0) +
         std::max(movingScratch(step, grid, input),
                  scratch_bytes::registration(scan, moving.grid, isMasked,
                                              registrationOptionsOf(step, scan)));
}

RegistrationInput registrationInputOf(const Step& step, const State& input,
                                      const ExecutionContext& context) {
  // After a deformation, the image is registered as it now lies on the scan's grid.
  RegistrationInput images{input.imageNamed(kScanName),
                           input.own().placement.isAffine() ? input.own() : input, nullptr,
                           wholeBox(input.labelGrid().size)};
  const LabelList within = labelsOf(step, "within");
  if (within.empty()) return images;
  const State scan = input.focusedOn(kScanName);
  const Mask mask = maskOf(context, scan, within);
  images.mask =
      context.make({mask.size, Role::Labels}, kernels::AssignLabel{mask.view(), {1}}, nullptr);
  const RegionSums sums = accumulateLabelSums(context, scan, *images.mask, {1, 1}).front();
  if (sums.shape.voxels == 0)
    throw Error(fmt::format("{} failed: no label of within has voxels.", step.quoted()));
  images.bounds = statisticsOf(sums, scan).bounds;
  return images;
}

/// Registers, unless the workspace or an earlier run of the list already holds the result.
Registration recalledOrFound(const std::string& digest, const State& input,
                             const ExecutionContext& context,
                             const std::function<Registration()>& find) {
  constexpr std::size_t kMostRecent = 4;
  using Recent = std::deque<std::pair<std::string, Registration>>;
  if (const Registrations& stored = input.source->registrations; stored.contains(digest))
    return stored.at(digest);
  // The entries are in host memory, which the cache does not count.
  const auto recent =
      context.cache != nullptr ? context.cache->entry<Recent>("register", {}, 0) : nullptr;
  if (!recent) return find();
  if (const auto known = std::ranges::find(*recent, digest, &Recent::value_type::first);
      known != recent->end())
    return known->second;
  recent->emplace_back(digest, find());
  if (recent->size() > kMostRecent) recent->pop_front();
  return recent->back().second;
}

bool isDoubtful(const std::map<std::string, double>& figures) {
  // The outlines of two unrelated bodies in air can be brought to a similarity of about 0.75.
  constexpr double kSimilarityByChance = 0.78;
  constexpr double kSmallOverlap = 0.25;
  return figures.at(kSimilarityAfter) < kSimilarityByChance || figures.at(kOverlap) < kSmallOverlap;
}

State registerToScan(const Step& step, const State& input, const ExecutionContext& context) {
  const RegistrationOptions options = registrationOptionsOf(step, input.labelGrid());
  std::string digest;
  Registration found;
  try {
    const RegistrationInput images = registrationInputOf(step, input, context);
    digest = digestOf(context, images, options);
    found = recalledOrFound(digest, input, context,
                            [&] { return registerImages(context, images, options); });
  } catch (const RegistrationFailure& failure) {
    throw Error(fmt::format(
        "{} failed: {}.\nCheck that both show the same object, or first move the image nearer with "
        "transform or landmarks.",
        step.quoted(), failure.what()));
  }
  for (const auto& [name, value] : found.figures) context.choose(name, value);
  State next = movedBy(found.transform, step, input, context);
  if (isDoubtful(found.figures)) {
    next.notices.push_back(
        fmt::format("{} is doubtful, with a similarity of {:.2f} and an overlap of {:.0f}%. Look "
                    "at the result.",
                    step.quoted(), found.figures[kSimilarityAfter], 100 * found.figures[kOverlap]));
  }
  next.registrations[digest] = std::move(found);
  return next;
}

bool isGivenByNumbers(const Step& step) {
  return step.get<glm::dvec3>("rotate") != glm::dvec3(0) ||
         step.get<glm::dvec3>("translate") != glm::dvec3(0);
}

void checkTransform(const Step& step) {
  requireAnotherImage(step);
  const std::array ways{step.argument("file").index() > 0, step.argument("like").index() > 0,
                        isGivenByNumbers(step)};
  if (std::ranges::count(ways, true) > 1)
    rejectStep(step, "give only one of file, like, and rotate with translate");
}

Transform givenTransform(const Step& step, const State& input) {
  if (const auto file = step.find<TransformFile>("file")) return file->transform;
  if (const auto like = step.find<std::string>("like")) {
    if (input.imageNamed(*like).transform.empty())
      rejectStep(step, fmt::format("no earlier step moves {}", *like));
    if (!input.transform.empty()) {
      rejectStep(
          step,
          fmt::format("{} has been moved already, and would make all the moves of {} on top of "
                      "that; let it follow once, after the last of them",
                      step.input(), *like));
    }
    return input.imageNamed(*like).transform;
  }
  // An outline's fields hold no displacements, but then only the kind of transform matters.
  const glm::dvec3 centre = input.own().intensities ? centreOf(input) : glm::dvec3(0);
  return Transform(
      glm::inverse(affineAbout(centre, rotationByDegrees(step.get<glm::dvec3>("rotate")),
                               step.get<glm::dvec3>("translate"))));
}

void checkLandmarks(const Step& step) {
  requireAnotherImage(step);
  if (const std::size_t fixed = step.get<Points>("fixed").size(),
      moving = step.get<Points>("moving").size();
      fixed != moving)
    rejectStep(step, fmt::format("fixed has {} points and moving has {}, but they must be pairs",
                                 fixed, moving));
}

Transform landmarkTransform(const Step& step, const State& input) {
  const glm::dmat4 fit = LandmarkPairs(step, input.source->wholeGrid()).fit();
  if (!isUsableAffine(fit) || glm::determinant(fit) < 1e-3)
    rejectStep(step, "these pairs would flatten or mirror the image; check their order");
  return Transform(fit);
}

State matchLandmarks(const Step& step, const State& input, const ExecutionContext& context) {
  context.choose("rms_error", LandmarkPairs(step, input.source->wholeGrid()).rmsError());
  return moveAsGiven(step, input, context);
}

Grid gridOfJacobian(const Step& step, const State& input) {
  if (input.transform.empty())
    rejectStep(step, fmt::format("no earlier step moves {}; register it first", step.input()));
  return input.labelGrid();
}

State mapJacobian(const Step& step, const State& input, const ExecutionContext& context) {
  State next = withQuantity(input, step, "");
  next.grid = gridOfJacobian(step, input);
  return withIntensities(next, jacobianOf(context, input.transform, next.grid));
}

/// Completes an operation that moves its image.
Operation asMove(Operation operation) {
  operation.parameters.push_back(
      {.name = "labels",
       .help = "Labels that were drawn on the image, and so move with it too.",
       .type = ParameterType::Labels});
  operation.parameters.push_back(choiceParameter(
      "interpolation", "How the image is sampled on the scan's grid.", {"linear", "nearest"}));
  operation.handlesPadding = true;
  operation.outputGrid = gridOfScan;
  operation.mayMakeFloats = always;
  if (operation.scratchBytes == nullptr) operation.scratchBytes = movingScratch;
  return operation;
}

Parameter vectorParameter(std::string name, std::string help) {
  return {.name = std::move(name),
          .help = std::move(help),
          .type = ParameterType::Vector,
          .defaultValue = glm::dvec3(0)};
}

Parameter landmarksParameter(std::string name, std::string help) {
  return {.name = std::move(name),
          .help = std::move(help),
          .type = ParameterType::PointList,
          .required = true};
}

}  // namespace

std::vector<Operation> registrationSteps() {
  Parameter smoothness = numberParameter(
      ParameterType::Number, "smoothness",
      "For `deformable`: a factor on the width of the Gaussians that smooth the field.", 1.0,
      {0.5, 5});
  Parameter resolution = radiusParameter("resolution",
                                         "The finest voxel size to work at; by default that of the "
                                         "coarser image, within 16.8 million voxels.");
  resolution.defaultValue = {};
  return {
      asMove({.name = "register",
              .title = "Register",
              .sentence = "Register {in} to the scan, {type}",
              .help = "Aligns an image with the scan by their intensities.",
              .keywords = "align coregister fuse match elastix ants brainsfit follow-up warp",
              .details = "[Registration](registration.md) describes the method, the figures that "
                         "the step records, "
                         "and when it fails.",
              .parameters =
                  {choiceParameter("type",
                                   "The kind of transform. `deformable` includes an affine start.",
                                   {"rigid", "affine", "deformable"}),
                   choiceParameter(
                       "metric",
                       "Mutual information, normalised cross-correlation or mean squared error. "
                       "`auto` takes `ncc` if the values are linearly related, and otherwise `mi`.",
                       {"auto", "mi", "ncc", "mse"}),
                   {.name = "within",
                    .help = "Compares the images only in these labels of the scan.",
                    .type = ParameterType::Labels},
                   resolution,
                   smoothness},
              .example = "in=after",
              .passes = 4,
              .check = requireAnotherImage,
              .move = predictRegistration,
              .scratchBytes = registerScratch,
              .run = registerToScan}),
      asMove(
          {.name = "transform",
           .title = "Move an image",
           .sentence = "Move {in}",
           .help = "Moves an image by given numbers, by a stored transform, or as another image "
                   "was moved.",
           .keywords =
               "translate shift turn rigid affine tfm displacement field manual align apply",
           .editor = Editor::MoveHandles,
           .details = "The image turns about its centre, and is then shifted. A file leads from "
                      "points of the scan to "
                      "points of the image, as in "
                      "ITK;\n[Registration](registration.md#transform-files) lists the formats.",
           .parameters = {vectorParameter(
                              "rotate", "The degrees about L, then P, then S, each right-handed."),
                          vectorParameter("translate", "The millimetres towards L, P and S."),
                          {.name = "file",
                           .help = "A transform of ITK, or a displacement field.",
                           .type = ParameterType::Transform},
                          {.name = "like",
                           .help =
                               "An image that earlier steps have moved, such as the CT of a PET.",
                           .type = ParameterType::Image}},
           .example = "in=after rotate=0,0,5 translate=2,0,0",
           .passes = 2,
           .check = checkTransform,
           .move = givenTransform,
           .run = moveAsGiven}),
      asMove({.name = "landmarks",
              .title = "Match landmarks",
              .sentence = "Move {in} by landmarks",
              .help = "Moves an image so that its landmarks meet those of the scan.",
              .keywords = "fiducial point pairs register align procrustes",
              .editor = Editor::LandmarkPairs,
              .details = "The fit is by least squares, and the step records its root-mean-square "
                         "error in millimetres. "
                         "One pair only shifts the image,\nand pairs on one line make the smallest "
                         "turn. `similarity` adds one scale to `rigid`.",
              .parameters = {landmarksParameter("fixed", "The landmarks of the scan."),
                             landmarksParameter("moving",
                                                "The same landmarks of the image, where they lie "
                                                "before this step, as points of the scan."),
                             choiceParameter("type", "The kind of transform.",
                                             {"rigid", "similarity", "affine"})},
              .example = "in=after fixed=10,10,5;20,10,5;10,20,8 moving=12,10,5;22,11,5;11,20,8",
              .passes = 2,
              .check = checkLandmarks,
              .move = landmarkTransform,
              .run = matchLandmarks}),
      {.name = "jacobian",
       .title = "Local change in volume",
       .sentence = "Map the change in volume of {in}",
       .help = "Maps the Jacobian determinant of an image's transform, on the scan's grid.",
       .keywords = "determinant growth shrinkage atrophy expansion strain",
       .details = "Each voxel holds the volume that it has in the image, over the volume that it "
                  "has in the scan, so 1.2 is 20% larger in the image.\n"
                  "The mean over a label is thus that label's ratio of volumes. A value of 0 or "
                  "less is a fold.",
       .example = "in=after out=growth",
       .makesQuantity = true,
       .handlesPadding = true,
       .outputGrid = gridOfJacobian,
       .mayMakeFloats = always,
       .scratchBytes = [](const Step& /*step*/, const Grid& /*grid*/,
                          const State& input) { return bytesOf(input.transform); },
       .run = mapJacobian},
  };
}

}  // namespace vxs::steps
