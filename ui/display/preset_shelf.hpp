#pragma once

#include <filesystem>

#include "gl/scene/presets.hpp"

namespace vxs::ui {

/// The built-in presets, and after them the user's own: the files in a folder of their settings.
class PresetShelf {
 public:
  PresetShelf();

  const std::vector<gl::Preset>& presets() const { return presets_; }
  static bool isOwn(std::size_t index) { return index >= gl::builtInPresets().size(); }
  /// Why some of the files could not be read.
  const std::vector<std::string>& faults() const { return faults_; }

  // These throw an `Error`.

  /// Replaces one of the user's own that has the same title.
  void save(const gl::Preset& preset);
  void remove(std::size_t index);

 private:
  void read();

  std::filesystem::path folder_;
  std::vector<gl::Preset> presets_;
  std::vector<std::filesystem::path> files_;  ///< Of the user's own.
  std::vector<std::string> faults_;
};

}  // namespace vxs::ui
