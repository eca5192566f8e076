#include "volume/ops/steps/resampling.hpp"

#include <glm/common.hpp>
#include <numbers>

#include "volume/algorithms/padding.hpp"
#include "volume/compute/kernels/resampling.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

constexpr int kPrefilterRadius = 13;

/// The FIR prefilter that turns samples into cubic B-spline coefficients, to float precision.
SeparableKernel splinePrefilter() {
  std::vector<float> weights;
  for (int offset = -kPrefilterRadius; offset <= kPrefilterRadius; ++offset)
    weights.push_back(static_cast<float>(std::numbers::sqrt3 *
                                         std::pow(std::numbers::sqrt3 - 2, std::abs(offset))));
  return {{weights, weights, weights}};
}

SeparableKernel smoothingFor(const Grid& from, const Grid& to) {
  const glm::dvec3 sigma = glm::max((to.spacing / from.spacing - 1.0) / 2.0, 0.0);
  return gaussianKernel(sigma, toInt3(kTruncationSigmas * sigma + 0.5 + 1e-6));
}

int nearestSlice(const kernels::IndexMap& map, int slice, const Grid& from) {
  return clampIndex(static_cast<int>(std::floor(map({0, 0, slice}, 2) + 0.5)), from.size.z);
}

/// The part of the output grid that one slab, or the whole volume, produces.
struct Target {
  Int3 size;
  kernels::IndexMap map;
};

Target targetOf(const Grid& present, const Grid& to, const ExecutionContext& context) {
  const Grid& from = context.whole(present);
  Target target{to.size, mapOnto(from, to)};
  if (context.slab == nullptr) return target;
  const auto countBefore = [&](int limit) {
    int count = 0;
    while (count < to.size.z && nearestSlice(target.map, count, from) < limit) ++count;
    return count;
  };
  const int first = countBefore(context.slab->own.first);
  target.size.z = countBefore(context.slab->own.end()) - first;
  target.map.firstOut = first;
  target.map.firstIn = context.firstSlice();
  return target;
}

/// The radius of the input voxels that contribute to one interpolated voxel.
Int3 reachOf(const Grid& from, const Grid& to, Interpolation method) {
  const int spline = method == Interpolation::Cubic ? kPrefilterRadius + 3 : 2;
  return smoothingFor(from, to).radius() + Int3{spline, spline, spline};
}

VoxelsPtr resampleLinear(const Voxels& values, const Target& target,
                         const ExecutionContext& context) {
  using Position = kernels::ResampleLinear::Position;
  const Int3 size = target.size;
  std::vector<Position> positions;
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < size[axis]; ++i) {
      const double place = target.map({i, i, i}, axis);
      positions.push_back(
          {static_cast<int>(std::floor(place)), static_cast<float>(place - std::floor(place))});
    }
  }
  const Scratch<Position> table(context.engine, positions);
  const Position* first = table.address();
  const bool keepsX =
      size.x == values.size().x && target.map.start.x == 0 && target.map.step.x == 1;
  return context.make(
      {size, Role::Intensities, values.type()},
      kernels::ResampleLinear{{first, first + size.x, first + size.x + size.y}, keepsX}, &values);
}

/// Returns `next` with the intensities of `from`, interpolated onto the grid of `next`.
State withSplineOf(const State& from, const State& next, Interpolation method,
                   const ExecutionContext& context) {
  const auto [size, map] = targetOf(from.grid, next.grid, context);
  if (size.z == 0) return withIntensities(next, nullptr);
  const bool cubic = method == Interpolation::Cubic;
  const SeparableKernel smoothing = smoothingFor(from.grid, next.grid);
  if (!cubic && smoothing.radius() == Int3{} && next.type == from.type && next.scale == from.scale)
    return withIntensities(next, resampleLinear(*from.intensities, {size, map}, context));
  const double base = from.scale.level(from.bounds.middle());
  Field<float> field = loadField(context, *from.intensities, base);
  Field<float> spare(context.engine, field.size);
  correlate(context, field, spare, smoothing);
  if (cubic) correlate(context, field, spare, splinePrefilter(), Edges::Mirrored);
  const auto factor = static_cast<float>(from.scale.step / next.scale.step);
  const auto offset = static_cast<float>(next.scale.level(from.bounds.middle()));
  const auto resampled = [&](const KernelCall& kernel) {
    return withIntensities(next, context.make({size, Role::Intensities, next.type}, kernel, nullptr,
                                              nullptr, 100 * ExecutionContext::kVoxelCost));
  };
  return cubic ? resampled(kernels::ResampleSpline<4>{field.view(), map, factor, offset})
               : resampled(kernels::ResampleSpline<2>{field.view(), map, factor, offset});
}

/// Resamples the labels onto `to`, if they lie on the image in focus.
Segmentation labelsOn(const Grid& to, const State& state, const ExecutionContext& context) {
  Segmentation labels = state.labels;
  for (Layer& layer : labels.layers) {
    if (state.focus == kScanName)
      layer.voxels = resampleNearest(to, layer.voxels.get(), state.grid, context);
  }
  return labels;
}

}  // namespace

Parameter interpolationParameter() {
  return choiceParameter("interpolation", "How intensities are interpolated.",
                         {"linear", "cubic", "nearest"});
}

Interpolation interpolationOf(const Step& step) {
  const auto& method = step.get<std::string>("interpolation");
  using enum Interpolation;
  return method == "nearest" ? Nearest : (method == "cubic" ? Cubic : Linear);
}

kernels::IndexMap mapOnto(const Grid& from, const Grid& to) {
  return {toTriple<double>(indexOf(glm::dvec3(0), to, from)),
          toTriple<double>(to.spacing / from.spacing)};
}

VoxelsPtr resampleNearest(const Grid& to, const Voxels* voxels, const Grid& from,
                          const ExecutionContext& context) {
  const auto [size, map] = targetOf(from, to, context);
  if (voxels == nullptr || size.z == 0) return nullptr;
  return context.make({size, voxels->layout().role, voxels->type()}, kernels::ResampleNearest{map},
                      voxels);
}

State withNearest(State state, const Grid& grid, const ExecutionContext& context) {
  state.intensities = resampleNearest(grid, state.intensities.get(), state.grid, context);
  state.labels = labelsOn(grid, state, context);
  state.grid = grid;
  return state;
}

State interpolated(const State& input, const Grid& to, Interpolation method,
                   const ExecutionContext& context) {
  const State filled = withoutPadding(input, reachOf(input.grid, to, method), context);
  const ValueRange& bounds = filled.bounds;
  // The weights of cubic interpolation sum in magnitude to at most 1.55 on each axis.
  const double overshoot =
      method == Interpolation::Cubic ? (std::pow(1.55, 3) - 1) / 2 * bounds.width() : 0;
  State next = withBounds(filled, {bounds.low - overshoot, bounds.high + overshoot});
  next.grid = to;
  next.labels = labelsOn(to, input, context);
  next = withSplineOf(filled, next, method, context);
  if (!input.mayHaveMissing()) return next;
  return withPaddingOf(
      withIntensities(input, resampleNearest(to, input.intensities.get(), input.grid, context)),
      next, context);
}

State sampledLike(const State& input, const Grid& to, Interpolation method,
                  const ExecutionContext& context) {
  const bool cubic = method == Interpolation::Cubic;
  State next = input;
  next.setImage(sampledOn(context, input, to, cubic ? Interpolation::Nearest : method));
  for (Layer& layer : next.labels.layers) {
    if (input.focus == kScanName)
      layer.voxels = sampledLabels(context, *layer.voxels, input.grid, to);
  }
  if (!cubic) return next;
  const State filled = withoutPadding(input, reachOf(input.grid, input.grid, method), context);
  Field<float> field = loadField(context, *filled.intensities, 0);
  Field<float> spare(context.engine, field.size);
  correlate(context, field, spare, splinePrefilter(), Edges::Mirrored);
  const kernels::ResampleSpline<4, kernels::AffineMap> spline{
      field.view(), affineMap(to, input.grid), static_cast<float>(input.scale.step),
      static_cast<float>(input.scale.offset)};
  return withPaddingOf(next,
                       withIntensities(next, context.make(next.layout(), spline, nullptr, nullptr,
                                                          100 * ExecutionContext::kVoxelCost)),
                       context);
}

std::size_t interpolationScratch(Int3 from, Int3 to, const Image& input) {
  const std::size_t forMissing = 2 * (scratch_bytes::floats(from) + scratch_bytes::floats(to));
  return scratch_bytes::correlation(from) + (input.mayHaveMissing() ? forMissing : 0);
}

void streamResampling(
    Streamer& streamer, const Step& step, const Grid& to, Interpolation method,
    const std::function<State(const State& slab, const ExecutionContext& context)>& change) {
  const Grid from = streamer.state().grid;
  const kernels::IndexMap map = mapOnto(from, to);
  int halo = from.spacing.z == to.spacing.z && isWhole(map.start.z) ? 0 : 1;
  const State& outline = streamer.outline();
  if (method != Interpolation::Nearest)
    halo = reachOf(from, to, method).z * (outline.mayHaveMissing() ? 2 : 1);
  const int first = nearestSlice(map, 0, from);
  const Slices range{first, nearestSlice(map, to.size.z - 1, from) + 1 - first};

  const Engine& engine = streamer.shared().engine;
  const auto requirement = [&, roles =
                                   (outline.isFloat() || method == Interpolation::Cubic ? 2U : 1U) +
                                   streamer.plannedLayers()](Int3 slab) {
    const int own = slab.z < from.size.z ? slab.z - 2 * halo : slab.z;
    const Int3 made{to.size.x, to.size.y,
                    static_cast<int>(std::min<double>(own / map.step.z + 2, to.size.z))};
    // Two results exist at once, as one is being written while the next is computed.
    const std::size_t results = (slab.z < from.size.z ? 2 : 1) * roles * engine.bytesFor(made);
    return MemoryRequirement{
        engine.isOnHost() ? 0 : roles * stagingBytes(made),
        results +
            (method == Interpolation::Nearest ? 0 : interpolationScratch(slab, made, outline))};
  };
  streamer.run({.purpose = step.quoted(),
                .halo = halo,
                .onto = to,
                .range = range,
                .requirement = requirement,
                .visit = change});
}

}  // namespace vxs::steps
