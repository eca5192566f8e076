#include "volume/document/saved_labels.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vxs {
namespace {

/// Maps each index along each axis to the nearest index of another grid, or to -1 outside it.
using IndexTables = std::array<std::vector<int>, 3>;

IndexTables nearestIndices(const SavedLabels& from, Int3 fromSize, const SavedLabels& to,
                           Int3 toSize) {
  IndexTables tables;
  for (int axis = 0; axis < 3; ++axis) {
    for (int index = 0; index < fromSize[axis]; ++index) {
      const double nearest = std::floor(
          (from.corner[axis] + index * from.pitch[axis] - to.corner[axis]) / to.pitch[axis] + 0.5 +
          1e-6);
      tables.at(axis).push_back(nearest >= 0 && nearest < toSize[axis] ? static_cast<int>(nearest)
                                                                       : -1);
    }
  }
  return tables;
}

/// Counts the labelled voxels that lie outside the other grid.
std::int64_t countCutOff(const HostVolume& labels, const IndexTables& nearest) {
  std::int64_t count = 0;
  const bool cutsRows = std::ranges::count(nearest[0], -1) > 0;
  for (int z = 0; z < labels.size().z; ++z) {
    for (int y = 0; y < labels.size().y; ++y) {
      const bool wholeRow = nearest[1][y] < 0 || nearest[2][z] < 0;
      for (int x = 0; (wholeRow || cutsRows) && x < labels.size().x; ++x)
        count += labels.row(y, z)[x] != 0 && (wholeRow || nearest[0][x] < 0) ? 1 : 0;
    }
  }
  return count;
}

/// Counts the voxels of a row that differ from `saved`. A null `saved` means all zeros.
std::int64_t countInRow(std::span<const Level> row, const Level* saved,
                        const std::vector<int>& nearest) {
  std::int64_t count = 0;
  for (std::size_t x = 0; x < row.size(); ++x)
    count += row[x] != (saved != nullptr && nearest[x] >= 0 ? saved[nearest[x]] : 0) ? 1 : 0;
  return count;
}

}  // namespace

SavedLabels labelGeometryOf(const State& state) {
  const Grid source = state.source->wholeGrid();
  if (state.grid == source) return {};
  return {nullptr, source.index(state.grid.origin), state.grid.spacing / source.spacing};
}

std::int64_t countDifferences(Engine& engine, const State& state, const SavedLabels& saved,
                              Progress& progress) {
  const SavedLabels place = labelGeometryOf(state);
  const Int3 ownSize = state.labels ? state.grid.size : Int3{};
  const Int3 savedSize = saved.voxels ? saved.voxels->size() : Int3{};
  std::int64_t count =
      saved.voxels ? countCutOff(*saved.voxels, nearestIndices(saved, savedSize, place, ownSize))
                   : 0;
  if (!state.labels) return count;
  const IndexTables nearest = nearestIndices(place, ownSize, saved, savedSize);
  progress.restart();
  engine.download(*state.labels, [&](Slices slab, std::span<const std::byte> bytes) {
    const std::span levels = spanOf<Level>(bytes);
    for (int row = 0; row < slab.count * ownSize.y; ++row) {
      const int y = nearest[1][row % ownSize.y];
      const int z = nearest[2][slab.first + row / ownSize.y];
      count += countInRow(levels.subspan(std::int64_t{row} * ownSize.x, ownSize.x),
                          y >= 0 && z >= 0 ? saved.voxels->row(y, z) : nullptr, nearest[0]);
    }
    progress.advance(static_cast<double>(slab.count) / ownSize.z);
  });
  return count;
}

std::string describeDifferences(std::int64_t voxels) {
  return fmt::format("The steps now give labels that differ from the saved ones in {} voxel{}.",
                     voxels, voxels == 1 ? "" : "s");
}

void restoreSavedLabels(Document& document, const SavedLabels& saved, Progress& progress) {
  const auto scan = std::make_shared<Scan>(*document.scan());
  scan->savedLabels = saved;
  Steps steps = document.steps();
  steps.emplace_back(operationNamed("saved-labels"));
  document.replace(scan, steps, "Take the saved labels", progress);
}

}  // namespace vxs
