#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/shapes.hpp"

// Kernels that touch only a box of a volume. Each runs once per voxel, counted from `origin`.
namespace vxs::kernels {

/// Copies a box from the `labels` volume to the `out` volume.
struct CopyBox {
  Int3 origin;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    v.out.write(origin + item, v.labels[origin + item]);
  }
};

/// Copies a box from the `labels` volume to scratch memory.
struct SaveBox {
  Int3 origin;
  FieldView<Level> saved;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    saved[item] = v.labels[origin + item];
  }
};

struct RestoreBox {
  Int3 origin;
  FieldView<Level> saved;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    v.out.write(origin + item, saved[item]);
  }
};

/// Paints a brush stroke, and writes only the voxels that it covers. It reads the labels from
/// before the stroke, so launches for parts of one stroke may overlap.
struct PaintStroke {
  Int3 origin;
  InStroke stroke;
  InLayer layer;
  StoredRange range;
  LabelAssignment assignment;
  bool erases = false;
  LabelFilter unlocked;
  Int3 slabOrigin = {};  ///< Where the slab starts in the grid of `stroke` and `layer`.
  /// Unless null, this is set to 1 if the stroke covers a voxel of another label.
  std::uint32_t* collided = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    const Int3 at = origin + item;
    const Int3 inWhole = slabOrigin + at;
    if (!stroke(inWhole, v) || !layer(inWhole, v) || !range.contains(v.values.number(at))) return;
    const Level old = v.labels[at];
    if (collided != nullptr && old != 0 && old != assignment.label) atomicStore(*collided, 1U);
    const Level next = assignment.apply(old, !erases);
    if (unlocked.passes(old) && unlocked.passes(next)) v.out.write(at, next);
  }
};

}  // namespace vxs::kernels
