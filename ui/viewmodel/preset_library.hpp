#pragma once

#include <filesystem>

#include "gl/scene/presets.hpp"

namespace vxs::ui {

/// The built-in presets, followed by the user's presets from JSON files in the settings folder.
class PresetLibrary {
 public:
  PresetLibrary();

  const std::vector<gl::Preset>& presets() const { return presets_; }
  static bool isUserPreset(std::size_t index) { return index >= gl::builtInPresets().size(); }
  /// An error message for each preset file that could not be read.
  const std::vector<std::string>& errors() const { return errors_; }

  // `save` and `remove` throw an `Error` on failure.

  /// Saves a user preset, replacing any user preset with the same title.
  void save(const gl::Preset& preset);
  void remove(std::size_t index);

 private:
  void read();

  std::filesystem::path folder_;
  std::vector<gl::Preset> presets_;
  std::vector<std::filesystem::path> files_;  ///< The file of each user preset.
  std::vector<std::string> errors_;
};

}  // namespace vxs::ui
