#pragma once

#include <string>
#include <string_view>

#include "gl/scene/appearance.hpp"
#include "volume/engine/overview.hpp"

namespace vxs::gl {

/// A named look, as stored in `data/presets/`.
struct Preset {
  /// What its values mean.
  enum class Scale {
    Real,
    Typical,  ///< 0 and 1 are the ends of the scan's typical range.
    Classes,  ///< 0 is the mean of its background, and 1 that of its matter.
  };

  std::string name;
  std::string title;
  Scale scale = Scale::Real;
  TransferFunction function;
  double gloss = Appearance{}.gloss;
  std::optional<ValueRange> window;  ///< For slices and cuts.
  std::optional<ColourMap> colourMap;

  /// Gives `appearance` this look, fitted to a scan.
  void applyTo(Appearance& appearance, const Grid& grid, const Overview& values) const;
  /// Whether it can show anything that is meaningful in such a scan.
  bool suits(const Overview& values) const;
};

/// The look of `appearance`, in real values.
Preset presetFrom(const Appearance& appearance, const std::string& title);

const std::vector<Preset>& builtInPresets();

/// Throws an `Error` that starts with `name` and says what is wrong.
Preset parsePreset(std::string_view json, std::string_view name);
std::string formatPreset(const Preset& preset);

/// A built-in preset by its name, or else the preset file at that path.
Preset findPreset(const std::string& nameOrFile);

/// The preset for a scan's first picture, by its modality and histogram.
const Preset& presetFor(const Grid& grid, const Overview& values);

/// For slices of a scan whose file gives no window.
ValueRange automaticWindow(const Overview& values);
/// The values of black and white that suit a projection.
ValueRange projectionWindowFor(RenderMode mode, const Overview& values);

/// How a scan looks before the user changes anything. The file's own window comes first.
Appearance firstAppearance(const Grid& grid, const Overview& values);

}  // namespace vxs::gl
