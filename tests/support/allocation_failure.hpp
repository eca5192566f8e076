#pragma once

#include <functional>

#include "gl/textures/presenter.hpp"

namespace vxs::test {

/// Fault injection: allocator wrappers call this to ask whether the current allocation must fail.
bool isOutOfMemory();

/// Runs some steps repeatedly on a fresh backend, failing each of their allocations in turn. The
/// document must stay unchanged, and give the right result once memory is available again.
void expectSurvivesEveryAllocationFailure(const std::function<void(gl::Backend&)>& make);

}  // namespace vxs::test
