#pragma once

#include <cstddef>
#include <functional>

namespace vxs::test {

/// The bytes that CUDA and OpenGL copied to or from host memory, or pinned there, during `body`.
/// They are counted at the calls into the two libraries, so the code under test has no say in it.
std::size_t hostTrafficOf(const std::function<void()>& body);

}  // namespace vxs::test
