#include "gl/scene/presets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "gl/core/embedded.hpp"
#include "gl/scene/histogram_classes.hpp"
#include "volume/core/text.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::gl {
namespace {

constexpr double kBoneHu = 400;

const Preset* builtIn(std::string_view name) {
  const auto found = std::ranges::find(builtInPresets(), name, &Preset::name);
  return found != builtInPresets().end() ? &*found : nullptr;
}

std::string_view initialPresetName(const Grid& grid, const IntensitySummary& values) {
  constexpr double kTissueHu = -200;
  constexpr double kMicroscopicMm = 0.1;
  const std::string& modality = values.info.modality;
  if (modality == "MR") return "mr";
  if (modality == "PT" || modality == "NM") return "pet";
  if (grid.spacingKnown && grid.finestSpacing() < kMicroscopicMm) return "micro-ct";
  if (!isInHounsfieldUnits(values) || values.range.high < kTissueHu) return "automatic";
  return values.range.high > kBoneHu ? "ct-bone" : "ct-soft-tissue";
}

}  // namespace

bool isInHounsfieldUnits(const IntensitySummary& values) {
  return values.info.unit == "HU" || (values.info.unit.empty() && looksLikeHounsfield(values));
}

void Preset::applyTo(Appearance& appearance, const Grid& grid,
                     const IntensitySummary& values) const {
  // Opacity is defined per 1/400 of the diagonal, so that specimens of any size look equally solid.
  constexpr double kLayersAcross = 400;
  ValueRange unit{0, 1};
  appearance.transfer = function;
  double voxelMm = 1;
  if (scale != Scale::Real) {
    unit = scale == Scale::Typical ? values.typical : classMeans(values);
    appearance.transfer.layerMm = glm::length(grid.extent()) / kLayersAcross;
    voxelMm = grid.finestSpacing();
  }
  const auto real = [&](double value) { return unit.low + value * unit.width(); };
  for (auto& point : appearance.transfer.points) point.value = real(point.value);
  for (auto& [range, gradients, colour, opacity] : appearance.transfer.regions) {
    range = {real(range.low), real(range.high)};
    gradients = {gradients.low * unit.width() / voxelMm, gradients.high * unit.width() / voxelMm};
  }
  appearance.isoValue = appearance.transfer.surface().value;
  appearance.gloss = gloss;
  if (window) appearance.window = {real(window->low), real(window->high)};
  if (colourMap) appearance.colourMap = *colourMap;
}

TransferFunction Preset::functionFor(const Grid& grid, const IntensitySummary& values) const {
  Appearance fitted;
  applyTo(fitted, grid, values);
  return fitted.transfer;
}

bool Preset::suits(const IntensitySummary& values) const {
  if (scale != Scale::Real) return true;
  if (name.starts_with("ct-") && !isInHounsfieldUnits(values)) return false;
  return std::ranges::any_of(function.visibleRanges(), [&](const ValueRange& visible) {
    return visible.low < values.range.high && visible.high > values.range.low;
  });
}

Preset presetFrom(const Appearance& appearance, const std::string& title) {
  return {title,
          title,
          Preset::Scale::Real,
          appearance.transfer,
          appearance.gloss,
          appearance.window,
          appearance.colourMap};
}

const std::vector<Preset>& builtInPresets() {
  static const std::vector<Preset> presets = [] {
    constexpr std::string_view kSuffix = ".json";
    std::vector<Preset> parsed;
    for (const auto& [file, text] : embeddedFiles()) {
      if (file.ends_with(kSuffix))
        parsed.push_back(parsePreset(text, file.substr(0, file.size() - kSuffix.size())));
    }
    return parsed;
  }();
  return presets;
}

Preset findPreset(const std::string& nameOrFile) {
  if (const Preset* preset = builtIn(lowerCase(nameOrFile))) return *preset;
  if (nameOrFile.find_first_of("./") != std::string::npos) {
    return parsePreset(readTextFile(nameOrFile), displayName(nameOrFile));
  }
  std::vector<std::string> names;
  for (const Preset& preset : builtInPresets()) names.push_back(preset.name);
  throw UsageError(
      fmt::format("unknown preset '{}'; {}", printable(nameOrFile), suggest(nameOrFile, names)));
}

const Preset& presetFor(const Grid& grid, const IntensitySummary& values) {
  return *builtIn(initialPresetName(grid, values));
}

ValueRange automaticWindow(const IntensitySummary& values) {
  constexpr double kAirHu = -1024;  // lower values are padding outside the CT's field of view
  const ValueRange& typical = values.typical;
  const bool padded = typical.low < kAirHu && typical.high > kAirHu && isInHounsfieldUnits(values);
  return {padded ? kAirHu : typical.low, typical.high};
}

ValueRange projectionWindowFor(RenderMode mode, const IntensitySummary& values) {
  const ValueRange typical = automaticWindow(values);
  if (mode != RenderMode::MinIp && mode != RenderMode::Average) {
    // Every ray through a patient meets soft tissue, so a CT's MIP window can start at 0 HU.
    const bool fromWater = values.range.high > kBoneHu && isInHounsfieldUnits(values);
    // A maximum is brighter than most voxels, but metal or a hot voxel must not set the scale.
    const double high =
        std::clamp(values.range.high, typical.high, typical.high + typical.width() / 2);
    return {fromWater && high > 0 ? 0 : typical.low, high};
  }
  // A minimum or an average rarely exceeds the foreground's mean, so the window ends there.
  const double foreground = classMeans(values).high;
  return foreground > typical.low ? ValueRange{typical.low, foreground} : typical;
}

Appearance initialAppearance(const Grid& grid, const IntensitySummary& values) {
  Appearance appearance;
  presetFor(grid, values).applyTo(appearance, grid, values);
  appearance.window = values.info.window.value_or(automaticWindow(values));
  appearance.projectionWindow = projectionWindowFor(RenderMode::Mip, values);
  appearance.colourMap = ColourMap::Grey;
  appearance.inverted = values.info.inverted;
  return appearance;
}

ImageAppearance initialImageAppearance(const IntensitySummary& values) {
  const ScanInfo& info = values.info;
  // A map of lengths is 0 outside its label, and so covers only that.
  if (isAmong(info.unit, "mm,vox"))
    return {.window = {0, std::max(values.range.high, values.step)},
            .colourMap = ColourMap::Meadow,
            .opacity = 0.85};
  if (isAmong(info.modality, "CT,MR") || isInHounsfieldUnits(values))
    return {.window = info.window.value_or(automaticWindow(values)), .colourMap = ColourMap::Grey};
  return {.window = automaticWindow(values)};
}

}  // namespace vxs::gl
