#include "volume/stream/distances.hpp"

#include "volume/primitives/needs.hpp"

namespace vxs {
namespace {

Memory needOfBand(const Engine& engine, Int3 band) {
  return {needs::floats(band) + (engine.isOnHost() ? 0 : needs::volume(band)),
          needs::distances(band) + engine.bytesFor(band)};
}

/// Returns how many rows of every slice fit in memory at once, but at least one.
int rowsOfABand(const Streamer& streamer) {
  constexpr std::int64_t kEnoughVoxels = 1 << 27;
  const Int3 size = streamer.state().grid.size;
  int rows = static_cast<int>(std::clamp<std::int64_t>(
      kEnoughVoxels / size.x / size.z, 1, std::min(size.y, streamer.shared().mostSlices)));
  while (rows > 1 && !streamer.holds(needOfBand(streamer.shared().engine, {size.x, rows, size.z})))
    --rows;
  return rows;
}

void measureBand(const Streamer& streamer, const Box& band, const SpillFile& inSlices,
                 const LevelsOf& levelsOf, SpillFile& result) {
  const Grid& grid = streamer.state().grid;
  const std::size_t area = voxelCount({band.size.x, band.size.y, 1});
  const auto startOf = [&](int z) { return linearIndex({0, band.origin.y, z}, grid.size); };
  Progress progress(&streamer.shared().progress);
  const Work work{streamer.shared().engine, progress};
  Field<float> squared(work.engine, band.size);
  {
    std::vector<float> onHost(area * band.size.z);
    for (int z = 0; z < band.size.z; ++z) {
      inSlices.read(startOf(z) * sizeof(float),
                    std::as_writable_bytes(std::span(onHost).subspan(area * z, area)));
    }
    work.engine.writeScratch(squared.memory.address(), std::as_bytes(std::span(onHost)));
  }
  extendAcrossSlices(work, squared, Ruler(grid.measuringSpacing()));
  work.engine.download(*levelsOf(streamer.state(), work, squared),
                       [&](Slices slab, std::span<const Level> levels) {
                         for (int z = 0; z < slab.count; ++z) {
                           result.write(startOf(slab.first + z) * sizeof(Level),
                                        std::as_bytes(levels.subspan(area * z, area)));
                         }
                       });
}

}  // namespace

void streamDistances(Streamer& streamer, const Step& step, const SitesOf& sitesOf,
                     const LevelsOf& levelsOf) {
  StreamRun& run = streamer.shared();
  const Int3 size = streamer.state().grid.size;
  const std::string name = step.quoted();
  SpillFile inSlices(run.scratch, needs::floats(size));
  const auto measureInSlices = [&](const State& slab, const Work& work) {
    const auto [next, sites] = sitesOf(slab, work);
    const Field<float> squared =
        squaredDistancesInSlices(work, sites, Ruler(slab.grid.measuringSpacing()));
    const std::int64_t area = voxelCount({size.x, size.y, 1});
    const Slices own = work.slab->ownWithin();
    for (int z = own.first; z < own.end(); ++z)
      inSlices.put(squared.memory.read(area * z, area * (z + 1)));
    return next;
  };
  const auto need = [](Int3 slab) {
    return Memory{needs::floats({slab.x, slab.y, 1}), needs::mask(slab) + needs::distances(slab)};
  };
  streamer.run({.purpose = name + " within slices",
                .readsValues = false,
                .need = need,
                .visit = measureInSlices,
                .keeps = {false, true}});

  const int rows = rowsOfABand(streamer);
  streamer.note({name + " across slices", ceilDiv(size.y, rows), rows,
                 needOfBand(run.engine, {size.x, rows, size.z})});
  const auto result = std::make_shared<SpillFile>(run.scratch, needs::volume(size));
  for (int y = 0; y < size.y && !run.isRehearsal; y += rows) {
    const Box band{{0, y, 0}, {size.x, std::min(rows, size.y - y), size.z}};
    if (band.size.y < rows) run.engine.trim();
    measureBand(streamer, band, inSlices, levelsOf, *result);
    streamer.advance(static_cast<double>(band.size.y) / size.y);
  }
  streamer.setValues([result, size](Slices slices, std::span<Level> out) {
    result->read(linearIndex({0, 0, slices.first}, size) * sizeof(Level),
                 std::as_writable_bytes(out));
  });
}

}  // namespace vxs
