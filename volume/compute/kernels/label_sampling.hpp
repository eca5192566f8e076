#pragma once

#include <array>

#include "volume/compute/kernels/sampling.hpp"

namespace vxs::kernels {

/// Takes the label with the greatest trilinear weight, so that a turned surface is not roughened as
/// by nearest neighbour. Labels are 0 outside their volume. Runs once per output voxel.
struct SampleLabelsSmoothly {
  AffineMap map;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    if (!isInside(map.nearest(at), v.labels.size)) return v.out.write(at, Level{0});
    const Point point = map(toPoint(at));
    const auto below = [&](int axis) { return static_cast<int>(::floor(point[axis])); };
    const Int3 corner{below(0), below(1), below(2)};
    std::array<Level, 8> labels{};
    std::array<float, 8> weights{};
    for (int i = 0; i < 8; ++i) {
      const Int3 tap = corner + Int3{i % 2, i / 2 % 2, i / 4};
      const auto share = [&](int axis) {
        return 1 - ::fabsf(static_cast<float>(point[axis] - tap[axis]));
      };
      labels[i] = v.labels.nearest(tap);
      weights[i] = share(0) * share(1) * share(2);
    }
    Level best = 0;
    float most = 0;
    for (const Level label : labels) {
      float weight = 0;
      for (int i = 0; i < 8; ++i) weight += labels[i] == label ? weights[i] : 0;
      if (weight <= most) continue;
      best = label;
      most = weight;
    }
    v.out.write(at, best);
  }
};

}  // namespace vxs::kernels
