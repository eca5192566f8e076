#pragma once

#include "volume/compute/kernels/bit_mask.hpp"

// Steady diffusion through a mask by finite volumes, and a multigrid cycle for it. The
// concentration is 1 on the first face along an axis and 0 on the last, half a voxel from the
// centres. Cells that conduct nothing hold 0 in every field.
namespace vxs::kernels {

/// A cell's conductances to its neighbours, and to the two faces together.
struct Stencil {
  Triple<float> lower;
  Triple<float> upper;
  float fixed = 0;

  VXS_HOST_DEVICE float diagonal() const {
    return fixed + lower.x + lower.y + lower.z + upper.x + upper.y + upper.z;
  }
  /// The sum of the neighbours in `field`, each times its conductance.
  VXS_HOST_DEVICE float inflow(const Floats& field, Int3 at) const {
    const float* centre = &field[at];
    const std::int64_t row = field.size.x;
    const std::int64_t slice = row * field.size.y;
    // A missing neighbour reads the centre, as that needs no branch and stays inside the field.
    const auto term = [&](float weight, std::int64_t offset) {
      return weight * centre[weight > 0 ? offset : 0];
    };
    return term(lower.x, -1) + term(upper.x, 1) + term(lower.y, -row) + term(upper.y, row) +
           term(lower.z, -slice) + term(upper.z, slice);
  }
};

/// The finest grid, with a byte for each voxel: a bit for each neighbour, and one for each face.
struct VoxelLinks {
  static constexpr int kInlet = 6;
  static constexpr int kOutlet = 7;

  FieldView<std::uint8_t> bits;
  Triple<float> conductance;  ///< Between two voxels along each axis; 1 along the flow.

  VXS_HOST_DEVICE Int3 size() const { return bits.size; }
  VXS_HOST_DEVICE bool conducts(Int3 at) const { return bits[at] != 0; }
  VXS_HOST_DEVICE float toFace(Int3 at, int face) const {
    return static_cast<float>(2 * (bits[at] >> face & 1));
  }
  VXS_HOST_DEVICE Stencil operator[](Int3 at) const {
    const int own = bits[at];
    const auto link = [&](int bit) {
      return static_cast<float>(own >> bit & 1) * conductance[bit / 2];
    };
    return {{link(0), link(2), link(4)},
            {link(1), link(3), link(5)},
            toFace(at, kInlet) + toFace(at, kOutlet)};
  }
};

/// A coarser grid, whose cells are aggregates of 2x2x2 finer ones.
struct CellLinks {
  struct Cell {
    Triple<float> upper;
    float fixed;
  };

  FieldView<Cell> cells;

  VXS_HOST_DEVICE Int3 size() const { return cells.size; }
  VXS_HOST_DEVICE bool conducts(Int3 at) const { return (*this)[at].diagonal() > 0; }
  VXS_HOST_DEVICE Stencil operator[](Int3 at) const {
    const auto lower = [&](int axis) {
      return at[axis] > 0 ? cells[at - alongAxis(axis, 1)].upper[axis] : 0;
    };
    return {{lower(0), lower(1), lower(2)}, cells[at].upper, cells[at].fixed};
  }
};

/// Links the voxels of `mask`, and starts them with a linear profile. Runs once per voxel.
struct LinkVoxels {
  MaskView mask;
  int axis = 2;
  FieldView<std::uint8_t> bits;
  Floats concentration;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*v*/) const {
    int own = (at[axis] == 0 ? 1 << VoxelLinks::kInlet : 0) |
              (at[axis] == mask.size[axis] - 1 ? 1 << VoxelLinks::kOutlet : 0);
    for (int face = 0; face < 6; ++face) {
      const Int3 other = at + alongAxis(face / 2, face % 2 * 2 - 1);
      own |= isInside(other, mask.size) && mask[other] ? 1 << face : 0;
    }
    bits[at] = mask[at] ? static_cast<std::uint8_t>(own) : 0;
    concentration[at] =
        mask[at] ? 1 - (static_cast<float>(at[axis]) + 0.5F) / static_cast<float>(mask.size[axis])
                 : 0;
  }
};

/// The net outflow of each voxel, if the inlet has the concentration `inlet`.
struct FindOutflow {
  VoxelLinks links;
  Floats in;
  float inlet = 0;
  Floats out;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*v*/) const {
    const Stencil own = links[at];
    out[at] =
        own.diagonal() * in[at] - own.inflow(in, at) - inlet * links.toFace(at, VoxelLinks::kInlet);
  }
};

/// Each voxel's share of the dissipation. The solution minimises its sum, which then is the flux.
struct FindDissipation {
  VoxelLinks links;
  Floats in;
  Floats out;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*v*/) const {
    const float own = in[at];
    float sum = links.toFace(at, VoxelLinks::kInlet) * (1 - own) * (1 - own) +
                links.toFace(at, VoxelLinks::kOutlet) * own * own;
    const Triple<float> upper = links[at].upper;
    for (int axis = 0; axis < 3; ++axis) {
      const float drop = upper[axis] > 0 ? own - in[at + alongAxis(axis, 1)] : 0;
      sum += upper[axis] * drop * drop;
    }
    out[at] = sum;
  }
};

VXS_HOST_DEVICE Int3 childOf(Int3 cell, int i) {
  return {2 * cell.x + i % 2, 2 * cell.y + i / 2 % 2, 2 * cell.z + i / 4};
}

/// The Galerkin operator of the aggregates. Runs once per coarse cell.
template <typename Links>
struct Coarsen {
  Links fine;
  CellLinks coarse;

  VXS_HOST_DEVICE void operator()(Int3 cell, const Volumes& /*v*/) const {
    CellLinks::Cell sum{};
    for (int i = 0; i < 8; ++i) {
      if (!isInside(childOf(cell, i), fine.size())) continue;
      const Stencil child = fine[childOf(cell, i)];
      sum.upper.x += i % 2 == 1 ? child.upper.x : 0;
      sum.upper.y += i / 2 % 2 == 1 ? child.upper.y : 0;
      sum.upper.z += i / 4 == 1 ? child.upper.z : 0;
      sum.fixed += child.fixed;
    }
    coarse.cells[cell] = sum;
  }
};

/// The cell of a checkerboard `colour`, 0 for red or 1 for black, in a pair of cells along x.
VXS_HOST_DEVICE Int3 cellOfColour(Int3 pair, int colour) {
  return {2 * pair.x + (pair.y + pair.z + colour) % 2, pair.y, pair.z};
}

/// Half a sweep of red-black Gauss-Seidel. Runs once per pair of cells.
template <typename Links>
struct Relax {
  Links links;
  Floats sources;
  Floats solution;
  int colour = 0;
  bool startsFromZero = false;

  VXS_HOST_DEVICE void operator()(Int3 pair, const Volumes& /*v*/) const {
    const Int3 at = cellOfColour(pair, colour);
    if (at.x >= solution.size.x || !links.conducts(at)) return;
    const Stencil own = links[at];
    solution[at] = (sources[at] + (startsFromZero ? 0 : own.inflow(solution, at))) / own.diagonal();
  }
};

/// Sums the residuals of each aggregate. After a sweep from zero, only red cells have one, which is
/// the inflow from their neighbours. Runs once per coarse cell.
template <typename Links>
struct Restrict {
  Links links;
  Floats solution;
  Floats coarseSources;

  VXS_HOST_DEVICE void operator()(Int3 cell, const Volumes& /*v*/) const {
    float sum = 0;
    for (int row = 0; row < 4; ++row) {
      const Int3 at = cellOfColour({cell.x, 2 * cell.y + row % 2, 2 * cell.z + row / 2}, 0);
      if (isInside(at, solution.size) && links.conducts(at)) sum += links[at].inflow(solution, at);
    }
    coarseSources[cell] = sum;
  }
};

/// Corrects the red cells by their aggregates; the next sweep overwrites the black ones. Runs once
/// per pair of cells.
template <typename Links>
struct Prolong {
  /// A constant on each aggregate has about twice the energy of the smooth error that it stands
  /// for.
  static constexpr float kOvercorrection = 1.8F;

  Links links;
  Floats coarseSolution;
  Floats solution;

  VXS_HOST_DEVICE void operator()(Int3 pair, const Volumes& /*v*/) const {
    const Int3 at = cellOfColour(pair, 0);
    if (at.x < solution.size.x && links.conducts(at))
      solution[at] += kOvercorrection * coarseSolution[{pair.x, pair.y / 2, pair.z / 2}];
  }
};

/// Sets `target` to `own * target + other * term`. Runs once per voxel.
struct AddScaled {
  Floats target;
  float own = 1;
  float other = 0;
  Floats term;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*v*/) const {
    target[at] = own * target[at] + other * term[at];
  }
};

/// One level of a sum in a fixed order: of `a`, or of its products with `b`. Adjacent items read
/// adjacent elements of a block. Runs once per element of `list`, which has `kLanes` for a block.
struct SumBlocks {
  static constexpr std::int64_t kLanes = 32;
  static constexpr std::int64_t kBlock = 64 * kLanes;

  List list;
  const float* a = nullptr;
  const float* b = nullptr;
  std::int64_t length = 0;
  float* sums = nullptr;

  static std::int64_t sumsFor(std::int64_t length) {
    return (length + kBlock - 1) / kBlock * kLanes;
  }

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*v*/) const {
    const std::int64_t own = List::indexOf(item);
    if (own >= list.length) return;
    const std::int64_t first = own / kLanes * kBlock;
    const std::int64_t end = first + kBlock < length ? first + kBlock : length;
    float sum = 0;
    for (std::int64_t i = first + own % kLanes; i < end; i += kLanes)
      sum += b != nullptr ? a[i] * b[i] : a[i];
    sums[own] = sum;
  }
};

}  // namespace vxs::kernels
