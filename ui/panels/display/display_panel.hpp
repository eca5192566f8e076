#pragma once

#include "ui/viewmodel/scene.hpp"

#include <QScrollArea>

namespace vxs::ui {

class RenderQueue;

/// The panel of display settings for the 3D view and the slices, with a button to save a picture.
class DisplayPanel : public QScrollArea {
  Q_OBJECT

 public:
  explicit DisplayPanel(Scene& scene);

  /// Opens the dialog that saves a picture, if a scan is open.
  void askToSavePicture();

 private:
  Scene& scene_;
  RenderQueue* renderQueue_;
};

}  // namespace vxs::ui
