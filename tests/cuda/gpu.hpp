#pragma once

#include "tests/support/engine_contract.hpp"

// These factories skip the test if there is no GPU, or fail it if VOXELSMITH_REQUIRE_GPU is set.
namespace vxs::test {

void makePlainEngine(gl::Backend& backend);
/// Needs a current OpenGL context.
void makeInteropEngine(gl::Backend& backend);

inline constexpr std::array kCudaEngines{EngineUnderTest{"Arrays", false, makePlainEngine},
                                         EngineUnderTest{"Textures", true, makeInteropEngine}};

}  // namespace vxs::test
