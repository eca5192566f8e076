#include "gl/raycast/accumulation_buffer.hpp"

#include <glm/vec4.hpp>

#include "gl/core/context.hpp"
#include "gl/core/frame_pixel.hpp"
#include "gl/core/textures.hpp"
#include "gl/draw/volume_pass.hpp"
#include "volume/core/error.hpp"

namespace vxs::gl {

void AccumulationBuffer::setRegion(const Region& region) {
  if (region.size != region_.size) {
    filtering_.reset();
    region_ = {};
    colour_ = makeTexture(GL_RGBA32F, region.size);
    guide_ = makeTexture(GL_RGBA32F, region.size);
  }
  region_ = region;
}

void AccumulationBuffer::run(const Program& program, Rows rows) const {
  program.set("pictureSize", region_.pictureSize);
  program.set("regionOrigin", region_.origin);
  program.set("rows", glm::ivec2(rows.first, rows.first + rows.count));
  glBindImageTexture(0, colour_.id(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
  glBindImageTexture(1, guide_.id(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
  program.dispatch(glm::ivec2(region_.size.x, rows.count));
}

void AccumulationBuffer::toneMap(const Appearance& appearance, double shadowStrength,
                                 const Canvas& canvas, Rows rows) {
  const Program& program = programs_.get("tone_map.comp");
  program.set("isFiltered", false);
  program.set("shadowStrength", shadowStrength);
  write(appearance, program, canvas, rows);
}

void AccumulationBuffer::toneMapFiltered(const Appearance& appearance, int passes,
                                         const Canvas& canvas) {
  try {
    if (hasFilter()) filter(passes);
  } catch (const Error&) {
    // The converged picture needs no denoiser, and the next processing step reports any GPU fault.
    filtering_.reset();
    makeFilter_ = nullptr;
  }
  if (!hasFilter()) return toneMap(appearance, 1, canvas, allRows());
  const Program& program = programs_.get("tone_map.comp");
  program.set("isFiltered", true);
  glBindTextureUnit(0, filtering_->result.id());
  write(appearance, program, canvas, allRows());
  glBindTextureUnit(0, 0);
}

std::optional<double> AccumulationBuffer::readDepth() const {
  constexpr float kMinOpacity = 0.05F;
  const auto firstPixel = [](const Texture& texture) {
    glm::vec4 pixel;
    glGetTextureSubImage(texture.id(), 0, 0, 0, 0, 1, 1, 1, GL_RGBA, GL_FLOAT, sizeof(pixel),
                         &pixel);
    return pixel;
  };
  const float opacity = firstPixel(colour_).a;
  if (opacity < kMinOpacity) return std::nullopt;
  return firstPixel(guide_).y / opacity;
}

void AccumulationBuffer::filter(int passes) {
  if (!filtering_) {
    const glm::ivec2 size = region_.size;
    filtering_ = std::make_unique<Filtering>();
    glNamedBufferStorage(filtering_->pixels.id(), GLsizeiptr{sizeof(FramePixel)} * size.x * size.y,
                         nullptr, 0);
    checkErrors("make a pixel buffer");
    filtering_->result = makeTexture(GL_RGBA16F, size);
    filtering_->filter = makeFilter_({filtering_->pixels.id(), filtering_->result.id(), size});
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, filtering_->pixels.id());
  run(programs_.get("pack_frame.comp"), allRows());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, 0);
  filtering_->filter->run(passes);
}

void AccumulationBuffer::write(const Appearance& appearance, const Program& program,
                               const Canvas& canvas, Rows rows) const {
  const auto [below, above] = backgroundOf(appearance);
  program.set("backgroundBelow", below);
  program.set("backgroundAbove", above);
  program.set("transparent", appearance.background == Background::Transparent);
  canvas.bindForWriting();
  run(program, rows);
}

}  // namespace vxs::gl
