#pragma once

#include "gl/core/handle.hpp"
#include "gl/scene/appearance.hpp"
#include "volume/model/labels.hpp"

namespace vxs::gl {

/// A shader storage buffer with each label's colour and opacity, for use in one OpenGL context.
class LabelPalette {
 public:
  void bind(const LabelStyles& styles, const std::map<Level, LabelAppearance>& appearances);

 private:
  Buffer colours_ = Buffer::create();
  std::optional<LabelStyles> styles_;
  std::map<Level, LabelAppearance> appearances_;
};

}  // namespace vxs::gl
