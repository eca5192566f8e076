#include "gl/draw/label_palette.hpp"

#include <vector>

namespace vxs::gl {

void LabelPalette::bind(const LabelStyles& styles,
                        const std::map<Level, LabelAppearance>& appearances) {
  constexpr GLuint kBinding = 1;  // must match the binding in volume.glsl
  if (styles_ != styles || appearances_ != appearances) {
    std::vector<std::array<std::uint8_t, 4>> packed(kMaxLevel + 1);
    for (int label = 1; label <= kMaxLevel; ++label) {
      const auto [red, green, blue] = colourOf(static_cast<Level>(label), styles);
      packed[label] = {red, green, blue, 255};
    }
    for (const auto& [label, appearanceOfLabel] : appearances) {
      const bool shown = appearanceOfLabel.visible && label != 0;
      packed[label][3] =
          static_cast<std::uint8_t>(std::lround(shown ? 255 * appearanceOfLabel.opacity : 0));
    }
    fillBuffer(colours_, packed, GL_STATIC_DRAW);
    styles_ = styles;
    appearances_ = appearances;
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kBinding, colours_.id());
}

}  // namespace vxs::gl
