#include "volume/primitives/fields.hpp"

#include <numeric>

namespace vxs {
namespace {

using Writes = kernels::CorrelateAxis::Writes;

void correlateAxis(const Work& work, const Field<float>& in, const Field<float>& out,
                   const SeparableKernel& kernel, int axis, Writes writes = Writes::Sum,
                   Edges edges = Edges::Repeated) {
  const Scratch<float> weights(work.engine, kernel.weights.at(axis));
  work.run({kernels::CorrelateAxis{in.view(), out.view(), weights.address(), kernel.radius()[axis],
                                   axis, edges == Edges::Mirrored, writes}},
           in.size, Work::kVoxelCost + 3 * static_cast<double>(weights.count()));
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

Field<float> loadField(const Work& work, const Voxels& values, double base) {
  Field<float> field(work.engine, values.size());
  work.run({kernels::LoadField{field.view(), static_cast<float>(base)}}, field.size,
           Work::kVoxelCost, {&values});
  return field;
}

void correlate(const Work& work, Field<float>& field, Field<float>& spare,
               const SeparableKernel& kernel, Edges edges) {
  for (int axis = 0; axis < 3; ++axis) {
    if (kernel.weights.at(axis) == std::vector{1.F}) continue;
    correlateAxis(work, field, spare, kernel, axis, Writes::Sum, edges);
    std::swap(field, spare);
  }
}

float greatestOf(const Work& work, const Field<float>& field) {
  const auto bits = Scratch<std::uint32_t>::zeroed(work.engine, 1);
  work.run({kernels::RaiseToGreatest{field.view(), bits.address()}}, field.size, Work::kVoxelCost);
  return kernels::floatOf(bits.read().front());
}

std::shared_ptr<const Voxels> boxExtreme(const Work& work, std::shared_ptr<const Voxels> values,
                                         Int3 radius, bool greatest) {
  const Layout layout = values->layout();
  constexpr int kNear = Engine::kNearbyReach;
  constexpr int kMostShortcuts = 4;  // beyond this, `ExtremeOfThree` passes are faster
  Int3 done;
  for (int round = 0; round < kMostShortcuts && done != radius; ++round) {
    const Int3 left = radius - done;
    const Int3 next{std::min(left.x, kNear), std::min(left.y, kNear), std::min(left.z, kNear)};
    const auto out = work.engine.allocate(layout);
    if (!work.engine.nearbyExtreme(*values, *out, next, greatest, wholeBox(layout.size),
                                   work.progress))
      break;
    values = out;
    done = done + next;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int wanted = std::min(radius[axis], layout.size[axis] - 1);
    for (int reached = done[axis]; reached < wanted;) {
      const int offset = std::min(2 * reached + 1, wanted - reached);  // at most triples the window
      values = work.make(layout, {kernels::ExtremeOfThree{alongAxis(axis, offset), greatest}},
                         values.get());
      reached += offset;
    }
  }
  return values;
}

std::shared_ptr<const Voxels> vectorLength(const Work& work, const Voxels& values,
                                           const VectorLength& length) {
  const Int3 size = values.size();
  auto out = work.engine.allocate(values.layout());
  if (work.engine.vectorLength(values, *out, length, wholeBox(size), work.progress)) return out;
  const auto& [first, second, third] = length.parts;
  const Field<float> levels = loadField(work, values, length.base);
  const Field<float> sum(work.engine, size);
  const Field<float> spare(work.engine, size);
  correlateAxis(work, levels, sum, first, 0);
  correlateAxis(work, sum, spare, first, 1);
  correlateAxis(work, spare, sum, first, 2, Writes::Square);
  // The y and z components share one pass along x. After it, `levels` is reused as scratch.
  correlateAxis(work, levels, spare, second, 0);
  for (const SeparableKernel* part : {&second, &third}) {
    correlateAxis(work, spare, levels, *part, 1);
    correlateAxis(work, levels, sum, *part, 2, Writes::AddedSquare);
  }
  const kernels::StoreField store{
      .in = sum.view(), .factor = length.factor, .takeRoot = true, .ceiling = length.ceiling};
  work.run({store}, size, Work::kVoxelCost, {.out = out.get()});
  return out;
}

}  // namespace vxs
