#pragma once

#include <string>
#include <string_view>

#include "gl/scene/appearance.hpp"
#include "volume/analysis/intensity_summary.hpp"

namespace vxs::gl {

/// A named transfer function with display settings, as stored in `data/presets/`.
struct Preset {
  /// How the values of the preset's points and window map to a scan's values.
  enum class Scale {
    Real,
    Typical,  ///< 0 and 1 are the scan's 0.1 and 99.9 percentiles.
    Classes,  ///< 0 is the mean of the scan's background, and 1 the mean of its foreground.
  };

  std::string name;
  std::string title;
  Scale scale = Scale::Real;
  TransferFunction function;
  double gloss = Appearance{}.gloss;
  std::optional<ValueRange> window;  ///< The window/level for slices and cut faces.
  std::optional<ColourMap> colourMap;

  /// Writes the preset into `appearance`, with relative values fitted to the scan.
  void applyTo(Appearance& appearance, const Grid& grid, const IntensitySummary& values) const;
  /// The transfer function that `applyTo` would set.
  TransferFunction functionFor(const Grid& grid, const IntensitySummary& values) const;
  /// Whether the preset can show anything meaningful in a scan with these values.
  bool suits(const IntensitySummary& values) const;
};

/// Makes a preset from `appearance`, in real values.
Preset presetFrom(const Appearance& appearance, const std::string& title);

const std::vector<Preset>& builtInPresets();

/// Parses a preset file. Throws an `Error` that starts with `name` and says what is wrong.
Preset parsePreset(std::string_view json, std::string_view name);
std::string formatPreset(const Preset& preset);

/// A built-in preset by its name, or else the preset file at that path.
Preset findPreset(const std::string& nameOrFile);

/// Chooses the initial preset for a scan from its modality and histogram.
const Preset& presetFor(const Grid& grid, const IntensitySummary& values);

/// The window/level for slices of a scan whose file gives none.
ValueRange automaticWindow(const IntensitySummary& values);
/// The default window/level for an intensity projection in `mode`.
ValueRange projectionWindowFor(RenderMode mode, const IntensitySummary& values);

/// The appearance of a newly opened scan. A window stored in the file takes precedence.
Appearance initialAppearance(const Grid& grid, const IntensitySummary& values);
/// The appearance of an image that has just been added to the scan.
ImageAppearance initialImageAppearance(const IntensitySummary& values);

/// Whether the values are a CT's: by their unit or, in a file without one, by their histogram.
bool isInHounsfieldUnits(const IntensitySummary& values);

}  // namespace vxs::gl
