#include "ui/viewmodel/preset_library.hpp"

#include <fmt/core.h>

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

#include "ui/widgets/text.hpp"
#include "volume/io/files/input_file.hpp"
#include "volume/io/files/output_files.hpp"

namespace vxs::ui {

PresetLibrary::PresetLibrary()
    : folder_(toPath(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation)) /
              "presets") {
  read();
}

void PresetLibrary::save(const gl::Preset& preset) {
  const auto own = std::span(presets_).subspan(gl::builtInPresets().size());
  Path file;
  if (const auto same = std::ranges::find(own, preset.title, &gl::Preset::title);
      same != own.end()) {
    file = files_.at(same - own.begin());
  } else {
    constexpr int kLongestName = 40;
    const QString stem = toQt(preset.title)
                             .left(kLongestName)
                             .toLower()
                             .replace(QRegularExpression("[^a-z0-9]+"), "-");
    std::error_code ignored;  // a failure shows up below, with a better message
    std::filesystem::create_directories(folder_, ignored);
    file = folder_ / toPath(stem + ".json");
    for (int number = 2; std::filesystem::exists(file, ignored); ++number)
      file = folder_ / toPath(QString("%1-%2.json").arg(stem).arg(number));
  }
  OutputFiles files;
  const std::string text = gl::formatPreset(preset);
  files.create(file).write(std::as_bytes(std::span(text)));
  files.commit();
  read();
}

void PresetLibrary::remove(std::size_t index) {
  const Path& file = files_.at(index - gl::builtInPresets().size());
  requireUnprotected(file);
  std::error_code error;
  std::filesystem::remove(file, error);
  if (error) throw Error(fmt::format("{}: {}", displayName(file), error.message()));
  read();
}

void PresetLibrary::read() {
  presets_ = gl::builtInPresets();
  files_.clear();
  errors_.clear();
  for (const QString& name : QDir(folder_).entryList({"*.json"}, QDir::Files, QDir::Name)) {
    const Path file = folder_ / toPath(name);
    try {
      presets_.push_back(gl::findPreset(file));
      files_.push_back(file);
    } catch (const Error& error) {
      errors_.emplace_back(error.what());
    }
  }
}

}  // namespace vxs::ui
