#pragma once

#include "gl/core/program.hpp"
#include "gl/scene/transfer_function.hpp"

namespace vxs::gl {

/// The lookup table for pre-integrated volume rendering: a transfer function and its integral.
class PreintegrationTable {
 public:
  static constexpr int kSize = 4096;

  PreintegrationTable();

  /// Binds the pre-integration table of `function` to `program`, for the value scale `scale`.
  void bind(const Program& program, const TransferFunction& function, const ValueScale& scale);

 private:
  void tabulate(const TransferFunction& function);

  Texture texture_;
  TransferFunction tabulated_;
  glm::dvec4 first_{0};
  glm::dvec4 last_{0};
  double maxExtinction_ = 0;
};

/// The ranges of grey levels outside which the table of `function` is fully transparent.
std::vector<glm::vec2> visibleLevels(const TransferFunction& function, const ValueScale& scale);

}  // namespace vxs::gl
