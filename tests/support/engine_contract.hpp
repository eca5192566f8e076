#pragma once

#include <gtest/gtest.h>

#include "gl/core/egl_context.hpp"
#include "gl/textures/presenter.hpp"

namespace vxs::test {

struct EngineUnderTest {
  const char* name;
  bool needsGl;
  /// Creates the engine. If it cannot run here, calls `GTEST_SKIP` and leaves the engine null.
  void (*make)(gl::Backend& backend);
};

/// A fixture that is parameterised by the engine under test.
class EngineTest : public testing::TestWithParam<EngineUnderTest> {
 public:
  static std::string nameOf(const testing::TestParamInfo<EngineUnderTest>& info) {
    return info.param.name;
  }

 protected:
  void SetUp() override {
    if (GetParam().needsGl) context_.emplace();
    GetParam().make(backend_);
  }
  Engine& engine() const { return *backend_.engine; }
  Progress& progress() { return progress_; }

 private:
  std::optional<gl::EglContext> context_;
  gl::Backend backend_;
  Progress progress_;
};

/// Compares each of an engine's filters and reductions with a naive reference implementation.
class EngineContract : public EngineTest {};

}  // namespace vxs::test
