#pragma once

#include "ui/model/scene.hpp"

#include <QDialog>

class QLabel;
class QListWidget;

namespace vxs::ui {

class Darkroom;
class PresetShelf;

/// The presets that suit the open scan, each as a thumbnail of it. Here the user's own are also
/// saved and deleted. It deletes itself when it is closed.
class PresetGallery : public QDialog {
  Q_OBJECT

 public:
  PresetGallery(Scene& scene, PresetShelf& shelf, Darkroom& darkroom, QWidget* parent);
  ~PresetGallery() override;

 Q_SIGNALS:
  /// By its place on the shelf.
  void chosen(int index);
  void shelfChanged();

 private:
  void fill();
  void addThumbnail(int index);
  void changeShelf(const std::function<void()>& change);
  int currentIndex() const;

  Scene& scene_;
  PresetShelf& shelf_;
  Darkroom& darkroom_;
  QListWidget* list_;
  QLabel* message_;
  std::shared_ptr<Progress> drawing_;
};

}  // namespace vxs::ui
