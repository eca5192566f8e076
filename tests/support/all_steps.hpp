#pragma once

#include "tests/support/volumes.hpp"
#include "volume/algorithms/connected_components.hpp"

namespace vxs::test {

/// Runs every operation and both tables on smoothed noise of `size`, and expects the results of a
/// fresh CPU engine. The tests in tests/app compare that engine with reference libraries.
void expectEveryStepAsOnTheCpu(Engine& engine, Int3 size, VoxelType type = VoxelType::Uint16);

/// Returns the text of the `--table` and `--components` outputs, followed by the measures.
std::string tablesOf(Engine& engine, const State& state,
                     Connectivity connectivity = Connectivity::Faces);

/// The example line of each operation that `recipes` do not use, so new operations get tested too.
std::vector<std::string> examplesNotCoveredBy(const std::vector<std::string>& recipes);

}  // namespace vxs::test
