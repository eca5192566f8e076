#include "gl/raycast/preintegration_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/color_space.hpp>

#include "gl/core/textures.hpp"
#include "gl/draw/volume_pass.hpp"

namespace vxs::gl {
namespace {

constexpr GLuint kUnit = 5;
/// A power of two, so that the texture filter hits each row's centre exactly.
constexpr int kRowsPerFunction = 4;

bool hidesScan(const ShownState& state, const Appearance& appearance) {
  return appearance.labelPlacement == LabelPlacement::Alone &&
         !shownLayers(state, appearance).empty();
}

/// The scan's transfer function, and then those of its labels.
std::vector<TransferFunction> functionsOf(const ShownState& state, const Appearance& appearance) {
  std::vector<TransferFunction> functions;
  if (usesTransferFunction(appearance.mode) && !shownLayers(state, appearance).empty())
    functions = labelFunctions(appearance.labelAppearances);
  functions.insert(functions.begin(), hidesScan(state, appearance) ? TransferFunction::transparent()
                                                                   : appearance.transfer);
  return functions;
}

/// The table has one of two heights, so that few shaders are compiled.
int capacityFor(const std::vector<TransferFunction>& functions) {
  return functions.size() == 1 ? 1 : kMaxLabelFunctions + 1;
}

double valuesPerTexel(const TransferFunction& function) {
  return function.range().width() / (PreintegrationTable::kSize - 1);
}

/// Converts `value` to a grey level, clamped to just outside the range of levels to keep it finite.
float levelOf(double value, const ValueScale& scale) {
  return static_cast<float>(std::clamp(scale.level(value), -1.0, kMaxLevel + 1.0));
}

/// The extinction per millimetre in alpha, and its product with the linear colour.
glm::dvec4 mediumOf(const glm::dvec3& colour, double opacity, double layerMm) {
  constexpr double kMaxOpacity = 0.9999;
  return -std::log1p(-std::min(opacity, kMaxOpacity)) / layerMm *
         glm::dvec4(glm::convertSRGBToLinear(colour), 1);
}

}  // namespace

std::string PreintegrationTable::definesFor(const ShownState& state, const Appearance& appearance) {
  const std::vector<TransferFunction> functions = functionsOf(state, appearance);
  const bool hasRegions =
      std::ranges::any_of(functions, [](const auto& one) { return !one.regions.empty(); });
  return fmt::format("TABLE_SIZE={} FUNCTIONS={} {}", kSize, capacityFor(functions),
                     hasRegions ? "GRADIENT_REGIONS" : "");
}

void PreintegrationTable::bind(const Program& program, const ShownState& state,
                               const Appearance& appearance) {
  const ValueScale& scale = state.scale;
  const std::vector<TransferFunction> functions = functionsOf(state, appearance);
  if (functions != tabulated_ || scale != scale_) tabulate(functions, scale);
  int transparent = -1;
  for (int i = 0; const TransferFunction& function : functions) {
    const auto set = [&](std::string_view field, const auto& value) {
      program.set(fmt::format("functions[{}].{}", i, field).c_str(), value);
    };
    set("mapping", glm::dvec2(kMaxLevel * scale.step, scale.offset - function.range().low) /
                       valuesPerTexel(function));
    set("below", summaries_[i].first);
    set("above", summaries_[i].last);
    set("regions", static_cast<int>(function.regions.size()));
    if (i > 0 && function == TransferFunction::transparent()) transparent = i;
    ++i;
  }
  program.set("transparentFunction", transparent);
  const std::vector<glm::vec2> visible = visibleLevels(state, appearance);
  program.set("visibleSamples", visible.empty() ? glm::dvec2(2, -1)
                                                : glm::dvec2(visible.front().x, visible.back().y) /
                                                      double{kMaxLevel});
  constexpr double kOpaqueFaceFraction = 0.003;
  program.set("faceExtinction", std::max(kOpaqueFaceFraction * maxExtinction_, 1e-20));
  constexpr double kNoiseFractionOfRange = 0.01;
  program.set("noiseGradient",
              kNoiseFractionOfRange * appearance.transfer.range().width() / scale.step / kMaxLevel);
  glBindTextureUnit(kUnit, texture_.id());
}

void PreintegrationTable::tabulate(const std::vector<TransferFunction>& functions,
                                   const ValueScale& scale) {
  const glm::ivec2 size(kSize, kRowsPerFunction * capacityFor(functions));
  if (tabulated_.empty() || capacityFor(tabulated_) != capacityFor(functions))
    texture_ = makeTexture(GL_RGBA32F, size, GL_LINEAR);
  std::vector table(static_cast<std::size_t>(size.x) * size.y, glm::vec4(0));
  summaries_.clear();
  maxExtinction_ = 0;
  for (auto rows = table.begin(); const TransferFunction& function : functions) {
    Summary& summary = summaries_.emplace_back();
    glm::dvec4 integral(0);
    for (int i = 0; i < kSize; ++i) {
      const auto point = function.at(function.range().low + i * valuesPerTexel(function));
      const glm::dvec4 medium = mediumOf(point.colour, point.opacity, function.layerMm);
      if (i == 0) {
        summary.first = medium;
      } else {
        integral += (summary.last + medium) / 2.0;
      }
      summary.last = medium;
      maxExtinction_ = std::max(maxExtinction_, medium.a);
      rows[i] = medium;
      rows[kSize + i] = integral;
    }
    for (int i = 2 * kSize; const auto& [values, gradients, colour, opacity] : function.regions) {
      rows[i++] = glm::dvec4(levelOf(values.low, scale), levelOf(values.high, scale),
                             gradients.low / scale.step, gradients.high / scale.step) /
                  double{kMaxLevel};
      rows[i] = mediumOf(colour, opacity, function.layerMm);
      maxExtinction_ = std::max<double>(maxExtinction_, rows[i++].a);
    }
    rows += std::ptrdiff_t{kRowsPerFunction} * kSize;
  }
  glTextureSubImage2D(texture_.id(), 0, 0, 0, size.x, size.y, GL_RGBA, GL_FLOAT, table.data());
  tabulated_ = functions;
  scale_ = scale;
}

std::vector<glm::vec2> visibleLevels(const ShownState& state, const Appearance& appearance) {
  const ValueScale& scale = state.scale;
  if (appearance.mode == RenderMode::Iso) {
    if (hidesScan(state, appearance)) return {};
    // The level is lowered slightly, so that voxels equal to the iso-value count as inside.
    return {glm::vec2(levelOf(appearance.isoValue, scale) - 0.02F, 2 * kMaxLevel)};
  }
  // The margin covers interpolation errors of one table texel and one grey level of the volume.
  double margin = 0;
  std::vector<ValueRange> ranges;
  for (const TransferFunction& function : functionsOf(state, appearance)) {
    std::ranges::copy(function.visibleRanges(), std::back_inserter(ranges));
    margin = std::max(margin, valuesPerTexel(function) + scale.step);
  }
  ranges = unionOf(std::move(ranges));
  std::vector<glm::vec2> levels;
  levels.reserve(ranges.size());
  for (const auto& [low, high] : ranges)
    levels.emplace_back(levelOf(low - margin, scale), levelOf(high + margin, scale));
  // The shader tests samples against the lowest and highest visible values itself, so those two
  // need no margin. A background of exactly the lowest value thus stays empty.
  if (!levels.empty()) {
    levels.front().x = levelOf(ranges.front().low, scale) + 0.01F;
    levels.back().y = levelOf(ranges.back().high, scale) - 0.01F;
  }
  return levels;
}

}  // namespace vxs::gl
