#pragma once

#include "tests/support/volumes.hpp"

// An out-of-core run must equal an in-memory run on the same engine, in voxels, scales, notices,
// measures, tables and surfaces. tests/app compares in-memory runs with reference libraries.
namespace vxs::test {

/// Recipes that cover every code path of each operation that streams. Each makes labels first.
std::vector<std::string> streamedRecipes();

/// Checks each operation that streams against an in-memory run, in slabs of 1, 2 and 7 slices.
void expectEveryStepStreamedAsWhole(Engine& engine, VoxelType type);
/// Checks random recipes on random grids, with slabs limited by thickness or by memory.
void expectRandomListsStreamedAsWhole(Engine& engine, unsigned seed, int lists);

}  // namespace vxs::test
