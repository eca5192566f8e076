#include "gl/raycast/preintegration_table.hpp"

#include <algorithm>
#include <glm/gtc/color_space.hpp>

#include "gl/core/textures.hpp"

namespace vxs::gl {
namespace {

constexpr GLuint kUnit = 5;

double valuesPerTexel(const TransferFunction& function) {
  return function.range().width() / (PreintegrationTable::kSize - 1);
}

/// Converts `value` to a grey level, clamped to just outside the range of levels to keep it finite.
float levelOf(double value, const ValueScale& scale) {
  return static_cast<float>(std::clamp(scale.level(value), -1.0, kMaxLevel + 1.0));
}

}  // namespace

PreintegrationTable::PreintegrationTable()
    : texture_(makeTexture(GL_RGBA32F, glm::ivec2(kSize, 2), GL_LINEAR)) {}

void PreintegrationTable::bind(const Program& program, const TransferFunction& function,
                               const ValueScale& scale) {
  if (function != tabulated_) tabulate(function);
  program.set("tableMapping",
              glm::dvec2(kMaxLevel * scale.step, scale.offset - function.range().low) /
                  valuesPerTexel(function));
  program.set("belowTable", first_);
  program.set("aboveTable", last_);
  const std::vector<glm::vec2> visible = visibleLevels(function, scale);
  program.set("visibleSamples", visible.empty() ? glm::dvec2(2, -1)
                                                : glm::dvec2(visible.front().x, visible.back().y) /
                                                      double{kMaxLevel});
  constexpr double kOpaqueFaceFraction = 0.003;
  program.set("faceExtinction", std::max(kOpaqueFaceFraction * maxExtinction_, 1e-20));
  constexpr double kNoiseFractionOfRange = 0.01;
  program.set("noiseGradient",
              kNoiseFractionOfRange * function.range().width() / scale.step / kMaxLevel);
  glBindTextureUnit(kUnit, texture_.id());
}

void PreintegrationTable::tabulate(const TransferFunction& function) {
  constexpr double kMaxOpacity = 0.9999;
  std::vector<glm::vec4> rows(std::size_t{2} * kSize);
  glm::dvec4 integral(0);
  maxExtinction_ = 0;
  for (int i = 0; i < kSize; ++i) {
    const auto point = function.at(function.range().low + i * valuesPerTexel(function));
    const double extinction = -std::log1p(-std::min(point.opacity, kMaxOpacity)) / function.layerMm;
    const glm::dvec4 medium = extinction * glm::dvec4(glm::convertSRGBToLinear(point.colour), 1);
    if (i == 0) {
      first_ = medium;
    } else {
      integral += (last_ + medium) / 2.0;
    }
    last_ = medium;
    maxExtinction_ = std::max(maxExtinction_, extinction);
    rows[i] = medium;
    rows[kSize + i] = integral;
  }
  glTextureSubImage2D(texture_.id(), 0, 0, 0, kSize, 2, GL_RGBA, GL_FLOAT, rows.data());
  tabulated_ = function;
}

std::vector<glm::vec2> visibleLevels(const TransferFunction& function, const ValueScale& scale) {
  // The margin covers interpolation errors of one table texel and one grey level of the volume.
  const double margin = valuesPerTexel(function) + scale.step;
  std::vector<glm::vec2> levels;
  for (const auto& [low, high] : function.visibleRanges())
    levels.emplace_back(levelOf(low - margin, scale), levelOf(high + margin, scale));
  // The shader tests samples against the lowest and highest visible values itself, so those two
  // need no margin. A background of exactly the lowest value thus stays empty.
  if (!levels.empty()) {
    levels.front().x = levelOf(function.visibleRanges().front().low, scale) + 0.01F;
    levels.back().y = levelOf(function.visibleRanges().back().high, scale) - 0.01F;
  }
  return levels;
}

}  // namespace vxs::gl
