#pragma once

#include "gl/core/program.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/textures/presenter.hpp"

namespace vxs::gl {

/// The lookup table for pre-integrated volume rendering: the transfer functions of the scan and of
/// its labels, and their integrals. It is the host side of `medium.glsl`.
class PreintegrationTable {
 public:
  static constexpr int kSize = 4096;

  /// The macros with which the shader must be compiled.
  static std::string definesFor(const ShownState& state, const Appearance& appearance);

  void bind(const Program& program, const ShownState& state, const Appearance& appearance);

 private:
  /// What the shader needs of one function, besides its rows of the table.
  struct Summary {
    glm::dvec4 first{0};
    glm::dvec4 last{0};
  };

  void tabulate(const std::vector<TransferFunction>& functions, const ValueScale& scale);

  Texture texture_;
  std::vector<TransferFunction> tabulated_;
  ValueScale scale_;
  std::vector<Summary> summaries_;
  double maxExtinction_ = 0;
};

/// The ranges of grey levels outside which the 3D view shows nothing of the scan.
std::vector<glm::vec2> visibleLevels(const ShownState& state, const Appearance& appearance);

}  // namespace vxs::gl
