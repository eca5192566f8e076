#pragma once

#include "gl/textures/presenter.hpp"

namespace vxs::test {

/// Makes seeded random changes of every kind to a document, under several checkpoint budgets. After
/// each, its state must equal its list run from scratch on a fresh CPU engine, and earlier states
/// that are still held must be as they were. With a `presenter`, so must their textures.
void expectRandomEditsToEqualAFreshRun(Engine& engine, gl::Presenter* presenter);

}  // namespace vxs::test
