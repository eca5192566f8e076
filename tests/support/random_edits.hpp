#pragma once

#include "gl/textures/presenter.hpp"

namespace vxs::test {

/// Makes seeded random changes of every kind to a document, of one image and of three with
/// overlapping labels, under several checkpoint budgets. After
/// each, the state must equal a run of its steps on a fresh CPU engine, and earlier states that are
/// still held must be unchanged. With a `presenter`, their textures are checked too.
void expectRandomEditsToEqualAFreshRun(Engine& engine, gl::Presenter* presenter);

}  // namespace vxs::test
