#pragma once

#include "ui/viewmodel/scene.hpp"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QProgressBar;
class QSpinBox;

namespace vxs::ui {

class RenderQueue;

/// Saves a view as a PNG of any size, or the 3D view as a turntable, without blocking the window.
/// Closing the dialog cancels the rendering and deletes the dialog.
class PictureDialog : public QDialog {
  Q_OBJECT

 public:
  PictureDialog(Scene& scene, RenderQueue& renderQueue, QWidget* parent);
  ~PictureDialog() override;

 private:
  std::optional<int> turntableFrames() const;
  void askWhere();
  void save(const Path& path);
  void setSaving(bool saving);

  Scene& scene_;
  RenderQueue& renderQueue_;
  QComboBox* view_;  ///< Lists 3D, and then the planes in the order of `gl::Plane`.
  QSpinBox* width_;
  QSpinBox* height_;
  QSpinBox* frames_;
  QCheckBox* transparent_;
  QCheckBox* annotated_;
  QProgressBar* bar_;
  QLabel* message_;
  QPushButton* save_;
  std::shared_ptr<Progress> progress_;
};

}  // namespace vxs::ui
