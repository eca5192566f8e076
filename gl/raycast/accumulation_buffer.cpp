#include "gl/raycast/accumulation_buffer.hpp"

#include <fmt/core.h>

#include "gl/core/context.hpp"
#include "gl/core/frame_pixel.hpp"
#include "gl/core/textures.hpp"
#include "gl/draw/volume_pass.hpp"
#include "volume/core/error.hpp"

namespace vxs::gl {
namespace {

/// The image unit and the buffer binding of what the shaders of this file write for the host.
constexpr GLuint kOutputBinding = 4;

void allocate(const Buffer& buffer, std::size_t bytes) {
  glNamedBufferData(buffer.id(), static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_COPY);
  checkErrors("make a pixel buffer");
}

}  // namespace

void AccumulationBuffer::setRegion(const Region& region) {
  if (region.size != region_.size) {
    filtering_.reset();
    region_ = {};
    radiance_ = {};
    colour_ = makeTexture(GL_RGBA32F, region.size);
    guide_ = makeTexture(GL_RGBA32F, region.size);
  }
  region_ = region;
}

void AccumulationBuffer::setNoise(FrameFilter::Noise noise) {
  noise_ = noise;
  if (holdsPaths() && radiance_.id() == 0) radiance_ = makeTexture(GL_RGBA32F, region_.size);
}

void AccumulationBuffer::run(const Program& program, Rows rows) const {
  program.set("pictureSize", region_.pictureSize);
  program.set("regionOrigin", region_.origin);
  program.set("rows", glm::ivec2(rows.first, rows.first + rows.count));
  glBindImageTexture(0, colour_.id(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
  glBindImageTexture(1, guide_.id(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
  glBindImageTexture(3, radiance_.id(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
  program.dispatch(glm::ivec2(region_.size.x, rows.count));
}

void AccumulationBuffer::toneMap(const Appearance& appearance, double shadowStrength,
                                 const Canvas& canvas, Rows rows) {
  write(appearance, false, shadowStrength, canvas, rows);
}

void AccumulationBuffer::toneMapFiltered(const Appearance& appearance, int passes,
                                         const Canvas& canvas) {
  const bool isFiltered = runFilter(passes) || denoiseInOpenGl(passes);
  glBindTextureUnit(0, isFiltered ? filtering_->result.id() : 0);
  write(appearance, isFiltered, 1, canvas, allRows());
  glBindTextureUnit(0, 0);
}

std::vector<glm::vec4> AccumulationBuffer::readLinearLight() const {
  std::vector<glm::vec4> light(pixelCount());
  glGetNamedBufferSubData(linear_.id(), 0, std::ssize(light) * GLsizeiptr{sizeof(glm::vec4)},
                          light.data());
  return light;
}

std::vector<std::optional<double>> AccumulationBuffer::readDepths(double leastOpacity) const {
  const auto pixelsOf = [this](const Texture& texture) {
    std::vector<glm::vec4> pixels(pixelCount());
    glGetTextureImage(texture.id(), 0, GL_RGBA, GL_FLOAT,
                      static_cast<GLsizei>(pixels.size() * sizeof(glm::vec4)), pixels.data());
    return pixels;
  };
  const std::vector<glm::vec4> colours = pixelsOf(colour_);
  const std::vector<glm::vec4> guides = pixelsOf(guide_);
  std::vector<std::optional<double>> depths(colours.size());
  for (std::size_t i = 0; i < depths.size(); ++i) {
    if (colours[i].a >= leastOpacity) depths[i] = guides[i].y / colours[i].a;
  }
  return depths;
}

const Program& AccumulationBuffer::programFor(std::string_view file, bool linear) {
  return programs_.get(file,
                       fmt::format("{} {}", holdsPaths() ? "PATHS" : "", linear ? "LINEAR" : ""));
}

bool AccumulationBuffer::runFilter(int passes) {
  if (!hasFilter()) return false;
  try {
    Filtering& filtering = pack();
    if (!filtering.filter)
      filtering.filter = makeFilter_({filtering.pixels.id(), filtering.result.id(), region_.size});
    filtering.filter->run(noise_, passes);
  } catch (const Error&) {
    // The picture can do without this filter, and the next processing step reports any GPU fault.
    filtering_.reset();
    makeFilter_ = nullptr;
  }
  return hasFilter();
}

bool AccumulationBuffer::denoiseInOpenGl(int passes) {
  if (!holdsPaths()) return false;
  Filtering& filtering = pack();
  if (!filtering.scratch)
    allocate(filtering.scratch.emplace(Buffer::create()), 2 * pixelCount() * sizeof(Illumination));
  const Program& program = programs_.get("denoise_light.comp");
  program.set("passes", passes);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, filtering.pixels.id());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kOutputBinding, filtering.scratch->id());
  glBindImageTexture(kOutputBinding, filtering.result.id(), 0, GL_FALSE, 0, GL_WRITE_ONLY,
                     GL_RGBA16F);
  for (int round = 0; round < FrameFilter::kIlluminationRounds; ++round) {
    program.set("filterRound", round);
    program.set("isLast", round + 1 == FrameFilter::kIlluminationRounds);
    program.dispatch(region_.size);
  }
  return true;
}

AccumulationBuffer::Filtering& AccumulationBuffer::pack() {
  if (!filtering_) {
    auto made = std::make_unique<Filtering>();
    allocate(made->pixels, pixelCount() * (sizeof(FramePixel) + sizeof(Illumination)));
    made->result = makeTexture(GL_RGBA16F, region_.size);
    filtering_ = std::move(made);
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, filtering_->pixels.id());
  run(programFor("pack_frame.comp"), allRows());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, 0);
  return *filtering_;
}

void AccumulationBuffer::write(const Appearance& appearance, bool isFiltered, double shadowStrength,
                               const Canvas& canvas, Rows rows) {
  const Program& program = programFor("tone_map.comp", keepsLinear_);
  const auto [below, above] = backgroundOf(appearance);
  program.set("isFiltered", isFiltered);
  program.set("shadowStrength", shadowStrength);
  program.set("exposure", std::exp2(appearance.cinematic.exposure));
  program.set("backgroundBelow", below);
  program.set("backgroundAbove", above);
  program.set("transparent", appearance.background == Background::Transparent);
  if (keepsLinear_) {
    allocate(linear_, pixelCount() * sizeof(glm::vec4));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kOutputBinding, linear_.id());
  }
  canvas.bindForWriting();
  run(program, rows);
}

}  // namespace vxs::gl
