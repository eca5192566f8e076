#pragma once

#include <cstddef>
#include <functional>

namespace vxs::test {

/// The bytes that CUDA and OpenGL copied to or from host memory, or pinned there, during `body`.
/// The bytes are counted at the library calls, so the code under test cannot hide a transfer.
std::size_t hostTrafficOf(const std::function<void()>& body);

}  // namespace vxs::test
