#pragma once

#include "ui/model/scene.hpp"

#include <QScrollArea>

namespace vxs::ui {

class Darkroom;

/// How the scan looks, in 3D and in slices, and the way to pictures of it.
class DisplayPanel : public QScrollArea {
  Q_OBJECT

 public:
  explicit DisplayPanel(Scene& scene);

  /// Opens the dialog that saves a picture, if a scan is open.
  void askToSavePicture();

 private:
  Scene& scene_;
  Darkroom* darkroom_;
};

}  // namespace vxs::ui
