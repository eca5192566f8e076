#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>

#include "volume/core/box.hpp"
#include "volume/core/progress.hpp"
#include "volume/core/vectorised.hpp"

namespace vxs::cpu {

/// Covers `box` with tiles of at most `rows` by `slices` whole rows, and calls `body` for each on
/// all cores. A thread takes consecutive tiles along z, so their shared input stays in its cache.
template <typename Function>
void forEachTile(const Box& box, int rows, int slices, Progress& progress, const Function& body) {
  const int layers = ceilDiv(box.size.z, slices);
  const int tiles = layers * ceilDiv(box.size.y, rows);
  tbb::parallel_for(0, tiles, [&](int tile) {
    const Int3 origin = box.origin + Int3{0, tile / layers * rows, tile % layers * slices};
    const Int3 rest = box.end() - origin;
    body(Box{origin, {rest.x, std::min(rows, rest.y), std::min(slices, rest.z)}});
    progress.advance(1.0 / tiles);
  });
}

}  // namespace vxs::cpu
