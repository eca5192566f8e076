#pragma once

#include <QApplication>
#include <optional>

namespace vxs::ui {

/// Creates the `QApplication`, with the OpenGL settings that must precede it and the dark theme.
class Application {
 public:
  explicit Application(char* program);

 private:
  // Qt keeps references to this `argc` and `argv`, which omit Voxelsmith's own options.
  int count_ = 1;
  char* program_;
  std::optional<QApplication> application_;
};

}  // namespace vxs::ui
