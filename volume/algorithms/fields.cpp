#include "volume/algorithms/fields.hpp"

#include <numeric>
#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/kernels/filters.hpp"
#include "volume/compute/kernels/levels.hpp"

namespace vxs {
namespace {

using Writes = kernels::CorrelateAxis::Writes;

void correlateAxis(const ExecutionContext& context, const Field<float>& in, const Field<float>& out,
                   const SeparableKernel& kernel, int axis, Writes writes = Writes::Sum,
                   Edges edges = Edges::Repeated) {
  const Scratch<float> weights(context.engine, kernel.weights.at(axis));
  context.run(kernels::CorrelateAxis{in.view(), out.view(), weights.address(),
                                     kernel.radius()[axis], axis, edges == Edges::Mirrored, writes},
              in.size, ExecutionContext::kVoxelCost + 3 * static_cast<double>(weights.count()));
}

}  // namespace

std::vector<float> gaussianWeights(double sigma, int radius) {
  std::vector<double> bell;
  for (int offset = -radius; offset <= radius; ++offset) {
    bell.push_back(offset == 0 ? 1.0 : std::exp(-0.5 * std::pow(offset / sigma, 2)));
  }
  const double sum = std::accumulate(bell.begin(), bell.end(), 0.0);
  std::vector<float> weights(bell.size());
  std::ranges::transform(bell, weights.begin(),
                         [&](double height) { return static_cast<float>(height / sum); });
  return weights;
}

SeparableKernel gaussianKernel(const glm::dvec3& sigma, Int3 radius) {
  return {{gaussianWeights(sigma.x, radius.x), gaussianWeights(sigma.y, radius.y),
           gaussianWeights(sigma.z, radius.z)}};
}

SeparableKernel boxKernel(Int3 radius) {
  const auto even = [](int taps) { return std::vector(taps, 1 / static_cast<float>(taps)); };
  const Int3 taps = windowSize(radius);
  return {{even(taps.x), even(taps.y), even(taps.z)}};
}

Field<float> loadField(const ExecutionContext& context, const Voxels& values, double base) {
  Field<float> field(context.engine, values.size());
  withVoxelType(values.type(), [&]<typename Voxel>(Voxel) {
    context.run(kernels::LoadField<Voxel>{field.view(), static_cast<float>(base)}, field.size,
                ExecutionContext::kVoxelCost, {&values});
  });
  return field;
}

VoxelsPtr storeField(const ExecutionContext& context, const Field<float>& field, VoxelType type,
                     const kernels::FieldFormula& formula, const Voxels* values) {
  return withVoxelType(type, [&]<typename Voxel>(Voxel) {
    return context.make({field.size, Role::Intensities, type},
                        kernels::StoreField<Voxel>{field.view(), formula}, values);
  });
}

void correlate(const ExecutionContext& context, Field<float>& field, Field<float>& spare,
               const SeparableKernel& kernel, Edges edges) {
  for (int axis = 0; axis < 3; ++axis) {
    if (kernel.weights.at(axis) == std::vector{1.F}) continue;
    correlateAxis(context, field, spare, kernel, axis, Writes::Sum, edges);
    std::swap(field, spare);
  }
}

Slices widened(Slices slices, int margin, int depth) {
  const int first = std::max(slices.first - margin, 0);
  return {first, std::min(slices.end() + margin, depth) - first};
}

Field<float> correlatedSlices(const ExecutionContext& context, const kernels::Floats& in,
                              Slices slices, const SeparableKernel& kernel) {
  const auto partOf = [](const kernels::Floats& field, Slices part) {
    return kernels::Floats{field.elements + linearIndex({0, 0, part.first}, field.size),
                           {field.size.x, field.size.y, part.count}};
  };
  const auto pass = [&](int axis, kernels::Floats from, kernels::Floats to, Slices written) {
    const Scratch<float> weights(context.engine, kernel.weights.at(axis));
    context.engine.launch(
        kernels::CorrelateAxis{from, to, weights.address(), kernel.radius()[axis], axis}, {},
        boxOf(written, to.size),
        ExecutionContext::kVoxelCost + 3 * static_cast<double>(weights.count()), context.progress);
  };
  // The pass along z comes first, so that no pass computes the margin.
  const Slices read = widened(slices, kernel.radius().z, in.size.z);
  const Slices own{slices.first - read.first, slices.count};
  const Field<float> alongZ(context.engine, partOf(in, read).size);
  pass(2, partOf(in, read), alongZ.view(), own);
  const Field<float> alongY(context.engine, partOf(in, slices).size);
  pass(1, partOf(alongZ.view(), own), alongY.view(), {0, slices.count});
  Field<float> result(context.engine, alongY.size);
  pass(0, alongY.view(), result.view(), {0, slices.count});
  return result;
}

VoxelsPtr convolve(const ExecutionContext& context, const Voxels& values,
                   const SeparableKernel& kernel) {
  if (!values.isFloat() || largestOf(kernel.radius()) <= kernels::Convolve::kMaxFloatRadius)
    return context.make(values.layout(), kernels::Convolve{kernel}, &values);
  context.progress.restart(5);
  Field<float> field = loadField(context, values, 0);
  Field<float> spare(context.engine, field.size);
  correlate(context, field, spare, kernel);
  return storeField(context, field, VoxelType::Float32, {});
}

float maxOfField(const ExecutionContext& context, const Field<float>& field) {
  const auto bits = Scratch<std::uint32_t>::zeroed(context.engine, 1);
  context.run(kernels::ReduceMax{field.view(), bits.address()}, field.size,
              ExecutionContext::kVoxelCost);
  return kernels::floatOf(bits.read().front());
}

VoxelsPtr minMaxFilter(const ExecutionContext& context, VoxelsPtr values, Int3 radius, bool isMax) {
  const Layout layout = values->layout();
  constexpr int kNear = kernels::SmallMinMax::kMaxRadius;
  constexpr int kMaxFastPasses = 4;  // for more passes, `MinMaxOfThree` is faster
  Int3 done;
  for (int round = 0; round < kMaxFastPasses && done != radius; ++round) {
    const Int3 left = radius - done;
    const Int3 next{std::min(left.x, kNear), std::min(left.y, kNear), std::min(left.z, kNear)};
    values = context.make(layout, kernels::SmallMinMax{next, isMax}, values.get(), nullptr,
                          ExecutionContext::kPointwiseCost);
    done = done + next;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int wanted = std::min(radius[axis], layout.size[axis] - 1);
    for (int reached = done[axis]; reached < wanted;) {
      const int offset = std::min(2 * reached + 1, wanted - reached);  // at most triples the window
      values = withVoxelType(layout.type, [&]<typename Voxel>(Voxel) {
        return context.make(layout, kernels::MinMaxOfThree<Voxel>{alongAxis(axis, offset), isMax},
                            values.get());
      });
      reached += offset;
    }
  }
  return values;
}

VoxelsPtr gradientMagnitude(const ExecutionContext& context, const Voxels& values,
                            const kernels::GradientMagnitude& gradient) {
  const Int3 size = values.size();
  if (!values.isFloat() && context.engine.specialises(typeid(gradient)) &&
      largestOf(gradient.parts[0].radius()) <= kernels::GradientMagnitude::kMaxRadius)
    return context.make({size, Role::Intensities, VoxelType::Float32}, gradient, &values);
  const auto& [first, second, third] = gradient.parts;
  const Field<float> levels = loadField(context, values, gradient.base);
  const Field<float> sum(context.engine, size);
  const Field<float> spare(context.engine, size);
  correlateAxis(context, levels, sum, first, 0);
  correlateAxis(context, sum, spare, first, 1);
  correlateAxis(context, spare, sum, first, 2, Writes::Square);
  // The y and z components share one pass along x. After it, `levels` is reused as scratch.
  correlateAxis(context, levels, spare, second, 0);
  for (const SeparableKernel* part : {&second, &third}) {
    correlateAxis(context, spare, levels, *part, 1);
    correlateAxis(context, levels, sum, *part, 2, Writes::AddedSquare);
  }
  return storeField(context, sum, VoxelType::Float32,
                    {.factor = gradient.factor, .takeRoot = true});
}

}  // namespace vxs
