#pragma once

#include "ui/viewmodel/scene.hpp"

#include <QDialog>

class QLabel;
class QListWidget;

namespace vxs::ui {

class RenderQueue;
class PresetLibrary;

/// A dialog with a thumbnail of the open scan under each suitable preset. It also saves and deletes
/// the user's presets. It deletes itself when it is closed.
class PresetGallery : public QDialog {
  Q_OBJECT

 public:
  PresetGallery(Scene& scene, PresetLibrary& library, RenderQueue& renderQueue, QWidget* parent);
  ~PresetGallery() override;

 Q_SIGNALS:
  /// The user has selected the preset at `index` in the `PresetLibrary`.
  void chosen(int index);
  void libraryChanged();

 private:
  void fill();
  void addThumbnail(int index);
  void changeLibrary(const std::function<void()>& change);
  int currentIndex() const;

  Scene& scene_;
  PresetLibrary& library_;
  RenderQueue& renderQueue_;
  QListWidget* list_;
  QLabel* message_;
  std::shared_ptr<Progress> drawing_;
};

}  // namespace vxs::ui
