#include "volume/algorithms/registration/deformable.hpp"

#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/registration/similarity.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/kernels/registration/deformation.hpp"

namespace vxs::registration {
namespace {

// Lengths are in units of a level's spacing.
constexpr double kWindowRadius = 2;
constexpr double kStepSigma = 2.5;
constexpr double kFieldSigma = 0.85;
constexpr float kLongestStep = 0.5F;
/// The Hessian's trace overstates the stiffness along any one direction, which this makes up for.
constexpr float kGain = 2;
/// Keeps the steps short where the images are flat or unrelated.
constexpr float kDamping = 0.01F;

constexpr int kIterationsOfAMapping = 10;

/// The iterations at a level, counted from the finest. Small levels are cheap, and go furthest.
int iterationsAt(std::size_t level, Int3 size) {
  constexpr std::array kFewest{8, 32, 100};
  constexpr std::int64_t kVoxelIterations = 16'000'000;
  return static_cast<int>(std::clamp<std::int64_t>(kVoxelIterations / voxelCount(size),
                                                   kFewest.at(std::min(level, kFewest.size() - 1)),
                                                   kFewest.back()));
}

/// A separable filter whose weights stay in the engine's memory between its many uses.
class ResidentFilter {
 public:
  ResidentFilter(Engine& engine, const SeparableKernel& kernel) {
    for (const std::vector<float>& weights : kernel.weights) weights_.emplace_back(engine, weights);
  }

  void apply(const ExecutionContext& context, std::span<Field<float>> fields,
             Field<float>& spare) const {
    for (Field<float>& field : fields) {
      for (int axis = 0; axis < 3; ++axis) {
        const auto taps = static_cast<int>(weights_[axis].count());
        if (taps == 1) continue;
        context.run(kernels::CorrelateAxis{field.view(), spare.view(), weights_[axis].address(),
                                           taps / 2, axis},
                    field.size, 4.0 * taps);
        std::swap(field, spare);
      }
    }
  }

 private:
  std::vector<Scratch<float>> weights_;
};

SeparableKernel gaussianOf(const glm::dvec3& sigma) {
  return gaussianKernel(sigma, toInt3(glm::round(3.0 * sigma)));
}

std::vector<Field<float>> makeFields(Engine& engine, Int3 size, int count) {
  std::vector<Field<float>> fields;
  fields.reserve(count);
  for (int i = 0; i < count; ++i) fields.emplace_back(engine, size);
  return fields;
}

kernels::VectorField vectorFieldOf(const std::vector<Field<float>>& axes) {
  return {{axes[0].memory.address(), axes[1].memory.address(), axes[2].memory.address()},
          axes[0].size};
}

/// Improves a field at one level.
class GreedyDescent {
 public:
  GreedyDescent(const ExecutionContext& context, const LevelPair& level, const glm::dmat4& affine,
                double smoothness, std::vector<Field<float>>& field)
      : context_(context),
        level_(level),
        fixed_(level.fixed.values),
        field_(field),
        size_(level.fixed.grid.size),
        voxelsPerUnit_(level.spacing / level.fixed.grid.spacing),
        toMoving_(floatAffine(glm::inverse(level.moving.grid.indexToPatient()) * affine *
                              level.fixed.grid.indexToPatient())),
        window_(context.engine,
                boxKernel(toInt3(glm::max(glm::round(kWindowRadius * voxelsPerUnit_), 1.0)))),
        stepFilter_(context.engine, gaussianOf(smoothness * kStepSigma * voxelsPerUnit_)),
        fieldFilter_(context.engine, gaussianOf(smoothness * kFieldSigma * voxelsPerUnit_)),
        work_(makeFields(context.engine, size_, 6)),
        warped_(context.engine, size_),
        spare_(context.engine, size_) {}

  void iterate() {
    const kernels::Float3 voxelsPerUnit = toTriple<float>(voxelsPerUnit_);
    warp(level_.moving);
    window_.apply(context_, work_, spare_);
    run(kernels::FindForces{fixed_.view(), warped_.view(), level_.maskView(), workFields(),
                            voxelsPerUnit});
    stepFilter_.apply(context_, std::span(work_).first(4), spare_);
    run(kernels::ComposeStep{vectorFieldOf(field_), workFields(), voxelsPerUnit, kGain, kDamping,
                             kLongestStep});
    std::swap_ranges(field_.begin(), field_.end(), work_.begin());
    fieldFilter_.apply(context_, field_, spare_);
  }

  /// Gives the fixed image the contrast of the moving one, as far as the present field shows it.
  void mapContrast() {
    constexpr int kSamples = 1 << 16;
    SampledSimilarity& similarity =
        similarity_ ? *similarity_ : similarity_.emplace(context_, level_, kSamples);
    fixed_ = level_.fixed.values;
    similarity.compare(glm::dmat4(1), {level_.fixed.grid, warp(level_.moving)});
    fixed_ = similarity.fixedLikeMoving().values;
  }

  /// Sampling a diffeomorphism on a grid can still fold it, which smoothing there undoes. Returns
  /// the share of the voxels that fold after that.
  double unfold() {
    constexpr int kMostRounds = 16;
    constexpr float kFullMark = 0.002F;
    for (int round = 0;; ++round) {
      const auto count = Scratch<kernels::Count>::zeroed(context_.engine, 1);
      run(kernels::CountFolds{vectorFieldOf(field_), count.address(), work_[3].memory.address()});
      if (const kernels::Count folds = count.read().front(); folds == 0 || round == kMostRounds)
        return static_cast<double>(folds) / static_cast<double>(voxelCount(size_));
      run(kernels::RefineField{vectorFieldOf(field_), vectorFieldOf(work_), {1, 1, 1}});  // a copy
      stepFilter_.apply(context_, std::span(work_).first(4), spare_);
      run(kernels::SmoothNearFolds{vectorFieldOf(field_), vectorFieldOf(work_),
                                   work_[3].memory.address(), kFullMark});
    }
  }

  /// `moving` has the grid of the level's moving image.
  const Field<float>& warp(const PyramidLevel& moving) {
    run(kernels::WarpAndMultiply{fixed_.view(), moving.values.view(), toMoving_,
                                 vectorFieldOf(field_), warped_.memory.address(), workFields()});
    return warped_;
  }

 private:
  void run(const KernelCall& kernel) const {
    context_.run(kernel, size_, 5 * ExecutionContext::kVoxelCost);
  }

  kernels::WorkFields workFields() const {
    kernels::WorkFields addresses{};
    std::ranges::transform(work_, addresses.begin(),
                           [](const Field<float>& field) { return field.memory.address(); });
    return addresses;
  }

  const ExecutionContext& context_;
  const LevelPair& level_;
  Field<float> fixed_;
  std::optional<SampledSimilarity> similarity_;
  std::vector<Field<float>>& field_;
  Int3 size_;
  glm::dvec3 voxelsPerUnit_;
  kernels::FloatAffine toMoving_;
  ResidentFilter window_;
  ResidentFilter stepFilter_;
  ResidentFilter fieldFilter_;
  std::vector<Field<float>> work_;
  Field<float> warped_;
  Field<float> spare_;
};

/// The field on a grid of `size`, or zero if there is no field yet.
std::vector<Field<float>> refined(const ExecutionContext& context,
                                  const std::vector<Field<float>>& coarse, Int3 size) {
  std::vector<Field<float>> fine = makeFields(context.engine, size, 3);
  if (coarse.empty()) {
    for (Field<float>& axis : fine) axis.memory.clear();
    return fine;
  }
  context.run(kernels::RefineField{vectorFieldOf(coarse), vectorFieldOf(fine),
                                   toTriple<float>(toVector(coarse[0].size) / toVector(size))},
              size, 4 * ExecutionContext::kVoxelCost);
  return fine;
}

std::shared_ptr<const DisplacementField> inThePatient(const ExecutionContext& context,
                                                      const std::vector<Field<float>>& field,
                                                      const Grid& grid) {
  const Scratch<Displacement> packed(context.engine, voxelCount(grid.size));
  context.run(kernels::PackField{vectorFieldOf(field),
                                 floatAffine(glm::dmat3(grid.indexToPatient())), packed.address()},
              grid.size, ExecutionContext::kVoxelCost);
  return std::make_shared<const DisplacementField>(DisplacementField{grid, packed.read()});
}

}  // namespace

Deformation optimiseDeformation(const ExecutionContext& context,
                                const std::vector<LevelPair>& levels, const PyramidLevel& judged,
                                const DeformationOptions& options, Progress& progress) {
  const auto iterationsOf = [&](const LevelPair& level) {
    return iterationsAt(&levels.back() - &level, level.fixed.grid.size);
  };
  const auto voxelsOf = [](const LevelPair& level) {
    return static_cast<double>(voxelCount(level.fixed.grid.size));
  };
  double work = 0;
  for (const LevelPair& level : levels) work += iterationsOf(level) * voxelsOf(level);

  std::vector<Field<float>> field;
  std::optional<Field<float>> warped;
  double folded = 0;
  for (const LevelPair& level : levels) {
    field = refined(context, field, level.fixed.grid.size);
    GreedyDescent descent(context, level, options.affine, options.smoothness, field);
    for (int i = 0; i < iterationsOf(level); ++i) {
      if (options.mapsContrast && i % kIterationsOfAMapping == 0) descent.mapContrast();
      descent.iterate();
      progress.advance(voxelsOf(level) / work);
    }
    folded = descent.unfold();
    if (&level == &levels.back()) warped = descent.warp(judged);
  }
  const Grid& grid = levels.back().fixed.grid;
  return {inThePatient(context, field, grid), {grid, warped.value()}, folded};
}

}  // namespace vxs::registration
