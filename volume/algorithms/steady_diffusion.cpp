// Conjugate gradients, preconditioned by a V-cycle of aggregation multigrid. The flux is taken from
// the dissipation, whose error is the square of the solution's, so few iterations suffice.

#include "volume/algorithms/steady_diffusion.hpp"

#include <deque>
#include <numeric>

#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/scratch_bytes.hpp"
#include "volume/compute/kernels/steady_diffusion.hpp"

namespace vxs {
namespace {

using kernels::CellLinks;
using kernels::SumBlocks;
using kernels::VoxelLinks;

Int3 coarserSize(Int3 size) { return {ceilDiv(size.x, 2), ceilDiv(size.y, 2), ceilDiv(size.z, 2)}; }

/// An approximate inverse of the diffusion operator. It is symmetric and positive definite.
class Multigrid {
 public:
  Multigrid(const ExecutionContext& context, const VoxelLinks& links)
      : context_(context), links_(links) {
    if (voxelCount(links.size()) > 1) coarsen(links);
    while (!levels_.empty() && voxelCount(levels_.back().cells.size) > 1)
      coarsen(levels_.back().links());
  }

  /// `solution` must be 0 in the voxels that do not conduct.
  void solve(const kernels::Floats& sources, const kernels::Floats& solution) const {
    cycle(links_, sources, solution, 0);
  }

 private:
  struct Level {
    Field<CellLinks::Cell> cells;
    Field<float> sources;
    Field<float> solution;

    CellLinks links() const { return {cells.view()}; }
  };

  template <typename Links>
  void coarsen(const Links& fine) {
    Engine& engine = context_.engine;
    const Int3 size = coarserSize(fine.size());
    levels_.push_back({{engine, size}, {engine, size}, {engine, size}});
    levels_.back().solution.memory.clear();
    context_.run(kernels::Coarsen<Links>{fine, levels_.back().links()}, size,
                 8 * ExecutionContext::kVoxelCost);
  }

  template <typename Links>
  // NOLINTNEXTLINE(misc-no-recursion): each level has half the side of the one before
  void cycle(const Links& links, const kernels::Floats& sources, const kernels::Floats& solution,
             std::size_t next) const {
    constexpr double kCost = ExecutionContext::kVoxelCost;
    const Int3 size = links.size();
    const Int3 pairs{ceilDiv(size.x, 2), size.y, size.z};
    const auto relax = [&](int colour, bool startsFromZero) {
      context_.run(kernels::Relax<Links>{links, sources, solution, colour, startsFromZero}, pairs,
                   kCost);
    };
    relax(0, true);
    if (next == levels_.size()) return;
    relax(1, false);
    const Level& coarse = levels_[next];
    context_.run(kernels::Restrict<Links>{links, solution, coarse.sources.view()},
                 coarse.cells.size, 4 * kCost);
    cycle(coarse.links(), coarse.sources.view(), coarse.solution.view(), next + 1);
    context_.run(kernels::Prolong<Links>{links, coarse.solution.view(), solution}, pairs, kCost);
    relax(1, false);
    relax(0, false);
  }

  const ExecutionContext& context_;
  VoxelLinks links_;
  std::deque<Level> levels_;
};

/// Sums a field, or its products with another, to the same bits on every run and engine.
double sumOfField(const ExecutionContext& context, const Field<float>& field,
                  const Field<float>* factors = nullptr) {
  const auto reduced = [&](const Scratch<float>& terms, const float* others) {
    Scratch<float> sums(context.engine, SumBlocks::sumsFor(terms.count()));
    const kernels::List list{sums.count()};
    context.run(SumBlocks{list, terms.address(), others, terms.count(), sums.address()},
                list.items(), 8 * ExecutionContext::kVoxelCost);
    return sums;
  };
  const std::vector<float> sums =
      reduced(reduced(field.memory, factors != nullptr ? factors->memory.address() : nullptr),
              nullptr)
          .read();
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

double relativeDiffusivity(const ExecutionContext& context, const Mask& mask,
                           const glm::dvec3& spacing, int axis) {
  // The solver stops when the flux has fallen by less than this share over the last iterations.
  constexpr double kTolerance = 2e-5;
  constexpr std::size_t kLastIterations = 4;
  constexpr std::size_t kMostIterations = 20'000;

  const Int3 size = mask.size;
  const auto run = [&](const KernelCall& kernel) {
    context.run(kernel, size, ExecutionContext::kVoxelCost);
  };
  const Field<std::uint8_t> bits(context.engine, size);
  const Field<float> concentration(context.engine, size);
  const Field<float> outflow(context.engine, size);
  const Field<float> spare(context.engine, size);
  Field<float> direction(context.engine, size);
  const VoxelLinks links{bits.view(),
                         toTriple<float>(spacing[axis] * spacing[axis] / (spacing * spacing))};
  const auto dissipation = [&] {
    run(kernels::FindDissipation{links, concentration.view(), spare.view()});
    return sumOfField(context, spare);
  };

  context.progress.restart();
  direction.memory.clear();
  run(kernels::LinkVoxels{mask.view(), axis, bits.view(), concentration.view()});
  run(kernels::FindOutflow{links, concentration.view(), 1, outflow.view()});
  const Multigrid multigrid(context, links);
  std::vector<double> fluxes{dissipation()};
  for (double before = HUGE_VAL;;) {
    multigrid.solve(outflow.view(), spare.view());
    const double norm = sumOfField(context, outflow, &spare);
    if (norm <= 1e-12 * fluxes.back()) break;
    run(kernels::AddScaled{direction.view(), static_cast<float>(norm / before), 1, spare.view()});
    run(kernels::FindOutflow{links, direction.view(), 0, spare.view()});
    const auto step = static_cast<float>(norm / sumOfField(context, direction, &spare));
    run(kernels::AddScaled{concentration.view(), 1, -step, direction.view()});
    run(kernels::AddScaled{outflow.view(), 1, -step, spare.view()});
    before = norm;
    // Subtraction loses the digits of a flux that is far below the first guess's.
    const double next = fluxes.back() - step * norm;
    fluxes.push_back(next < 0.01 * fluxes.front() ? dissipation() : next);
    if (fluxes.size() > kLastIterations &&
        fluxes[fluxes.size() - 1 - kLastIterations] - fluxes.back() < kTolerance * fluxes.back())
      break;
    if (fluxes.size() > kMostIterations) throw Error("The diffusion solver does not converge.");
  }
  return dissipation() * size[axis] * size[axis] / static_cast<double>(voxelCount(size));
}

std::size_t scratch_bytes::relativeDiffusivity(Int3 size) {
  std::size_t bytes = voxelCount(size) + 4 * floats(size) +
                      2 * sizeof(float) * SumBlocks::sumsFor(voxelCount(size));
  while (voxelCount(size) > 1) {
    size = coarserSize(size);
    bytes += voxelCount(size) * sizeof(CellLinks::Cell) + 2 * floats(size);
  }
  return bytes;
}

}  // namespace vxs
