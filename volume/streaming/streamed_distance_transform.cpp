#include "volume/streaming/streamed_distance_transform.hpp"

#include "volume/algorithms/scratch_bytes.hpp"

namespace vxs {
namespace {

MemoryRequirement bandRequirement(const Engine& engine, Int3 band) {
  return {scratch_bytes::floats(band) + (engine.isOnHost() ? 0 : scratch_bytes::floats(band)),
          scratch_bytes::distances(band) + 2 * engine.bytesFor(band)};
}

/// Returns how many rows of every slice fit in memory at once, but at least one.
int rowsOfABand(const Streamer& streamer) {
  constexpr std::int64_t kEnoughVoxels = 1 << 27;
  const Int3 size = streamer.state().grid.size;
  int rows = static_cast<int>(std::clamp<std::int64_t>(
      kEnoughVoxels / size.x / size.z, 1, std::min(size.y, streamer.shared().maxSlices)));
  while (rows > 1 &&
         !streamer.holds(bandRequirement(streamer.shared().engine, {size.x, rows, size.z})))
    --rows;
  return rows;
}

void measureBand(const Streamer& streamer, const Box& band, const SpillFile& inSlices,
                 const kernels::FieldFormula& formula, SpillFile& result) {
  const Grid& grid = streamer.state().grid;
  const std::size_t area = voxelCount({band.size.x, band.size.y, 1});
  const auto startOf = [&](int z) { return linearIndex({0, band.origin.y, z}, grid.size); };
  Progress progress(&streamer.shared().progress);
  const ExecutionContext context{streamer.shared().engine, progress};
  Field<float> squared(context.engine, band.size);
  {
    std::vector<float> onHost(area * band.size.z);
    for (int z = 0; z < band.size.z; ++z) {
      inSlices.read(startOf(z) * sizeof(float),
                    std::as_writable_bytes(std::span(onHost).subspan(area * z, area)));
    }
    context.engine.writeScratch(squared.memory.address(), std::as_bytes(std::span(onHost)));
  }
  extendAcrossSlices(context, squared, DistanceScale(grid.measuringSpacing()));
  context.engine.download(*storeField(context, squared, VoxelType::Float32, formula),
                          [&](Slices slab, std::span<const std::byte> bytes) {
                            for (int z = 0; z < slab.count; ++z) {
                              result.write(
                                  startOf(slab.first + z) * sizeof(float),
                                  std::as_bytes(spanOf<float>(bytes).subspan(area * z, area)));
                            }
                          });
}

}  // namespace

void streamDistances(Streamer& streamer, const SitesOf& sitesOf,
                     const kernels::FieldFormula& formula, const std::string& image) {
  StreamRun& run = streamer.shared();
  const Int3 size = streamer.state().grid.size;
  const std::string name = streamer.stage().name;
  SpillFile inSlices(run.scratch, scratch_bytes::floats(size));
  Image description = streamer.outline();
  description.switchToFloats();
  const auto measureInSlices = [&](const State& slab, const ExecutionContext& context) {
    auto [next, sites] = sitesOf(slab, context);
    description = next;
    description.intensities.reset();
    next.setImage(slab);
    const Field<float> squared =
        squaredDistancesInSlices(context, sites, DistanceScale(slab.grid.measuringSpacing()));
    const std::int64_t area = voxelCount({size.x, size.y, 1});
    const Slices own = context.slab->ownWithin();
    for (int z = own.first; z < own.end(); ++z)
      inSlices.put(squared.memory.read(area * z, area * (z + 1)));
    return next;
  };
  const auto requirement = [](Int3 slab) {
    return MemoryRequirement{scratch_bytes::floats({slab.x, slab.y, 1}),
                             scratch_bytes::mask(slab) + scratch_bytes::distances(slab)};
  };
  streamer.run({.purpose = name + " within slices",
                .readsValues = false,
                .requirement = requirement,
                .visit = measureInSlices,
                .keeps = {image != kScanName || !streamer.outline().otherImages.empty(), true}});

  const int rows = rowsOfABand(streamer);
  streamer.addToPlan({name + " across slices", ceilDiv(size.y, rows), rows,
                      bandRequirement(run.engine, {size.x, rows, size.z})});
  const auto result = std::make_shared<SpillFile>(run.scratch, scratch_bytes::floats(size));
  for (int y = 0; y < size.y && !run.isDryRun; y += rows) {
    const Box band{{0, y, 0}, {size.x, std::min(rows, size.y - y), size.z}};
    if (band.size.y < rows) run.engine.trim();
    measureBand(streamer, band, inSlices, formula, *result);
    streamer.advance(static_cast<double>(band.size.y) / size.y);
  }
  streamer.setImage(image, description, [result, size](Slices slices, std::span<std::byte> out) {
    result->read(linearIndex({0, 0, slices.first}, size) * sizeof(float), out);
  });
}

}  // namespace vxs
