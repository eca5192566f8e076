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

/// The rows at one position in all layers.
using LayerRows = std::vector<const Level*>;

LayerRows rowsAt(const std::vector<HostLayer>& layers, int y, int z) {
  LayerRows rows;
  for (std::size_t i = 0; i < layers.size() && y >= 0 && z >= 0; ++i)
    rows.push_back(layers[i].voxels->row(y, z));
  return rows;
}

/// Whether each label at `x` in `some` is also at `otherX` in `others`, which is -1 outside them.
bool areAmong(const LayerRows& some, int x, const LayerRows& others, int otherX) {
  return x < 0 || std::ranges::all_of(some, [&](const Level* row) {
           return row[x] == 0 ||
                  (otherX >= 0 && std::ranges::any_of(others, [&](const Level* other) {
                     return other[otherX] == row[x];
                   }));
         });
}

/// Counts the labelled voxels that lie outside the other grid.
std::int64_t countCutOff(const std::vector<HostLayer>& layers, Int3 size,
                         const IndexTables& nearest) {
  std::int64_t count = 0;
  const bool cutsRows = std::ranges::count(nearest[0], -1) > 0;
  for (int z = 0; z < size.z; ++z) {
    for (int y = 0; y < size.y; ++y) {
      const bool wholeRow = nearest[1][y] < 0 || nearest[2][z] < 0;
      const LayerRows rows = rowsAt(layers, y, z);
      for (int x = 0; (wholeRow || cutsRows) && x < size.x; ++x)
        count += (wholeRow || nearest[0][x] < 0) && !areAmong(rows, x, {}, -1) ? 1 : 0;
    }
  }
  return count;
}

/// Counts the voxels of a row that have other labels than in `saved`, in whichever layers.
std::int64_t countInRow(const LayerRows& own, const LayerRows& saved,
                        const std::vector<int>& nearest) {
  std::int64_t count = 0;
  for (int x = 0; x < std::ssize(nearest); ++x)
    count += areAmong(own, x, saved, nearest[x]) && areAmong(saved, nearest[x], own, x) ? 0 : 1;
  return count;
}

}  // namespace

SavedLabels labelGeometryOf(const State& state) {
  const Grid source = state.source->wholeGrid();
  if (state.grid == source) return {};
  return {{}, source.index(state.grid.origin), state.grid.spacing / source.spacing};
}

std::int64_t countDifferences(Engine& engine, const State& state, const SavedLabels& saved,
                              Progress& progress) {
  const SavedLabels place = labelGeometryOf(state);
  const Int3 ownSize = state.labels.empty() ? Int3{} : state.grid.size;
  const Int3 savedSize = saved.layers.empty() ? Int3{} : saved.layers.front().voxels->size();
  std::int64_t count =
      countCutOff(saved.layers, savedSize, nearestIndices(saved, savedSize, place, ownSize));
  if (state.labels.empty()) return count;

  // The first layer is compared as it arrives, and only any others are copied whole.
  std::vector<HostLayer> others;
  for (const Layer& layer : std::span(state.labels.layers).subspan(1))
    others.push_back(downloaded(engine, layer));
  const IndexTables nearest = nearestIndices(place, ownSize, saved, savedSize);
  progress.restart(ownSize.z);
  engine.download(
      *state.labels.layers.front().voxels, [&](Slices slab, std::span<const std::byte> bytes) {
        for (int row = 0; row < slab.count * ownSize.y; ++row) {
          const int y = row % ownSize.y;
          const int z = slab.first + row / ownSize.y;
          LayerRows own = rowsAt(others, y, z);
          own.push_back(&spanOf<Level>(bytes)[std::int64_t{row} * ownSize.x]);
          count += countInRow(own, rowsAt(saved.layers, nearest[1][y], nearest[2][z]), nearest[0]);
        }
        progress.advance(slab.count);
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
