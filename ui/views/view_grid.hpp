#pragma once

#include "ui/views/volume_view.hpp"

#include <QWidget>

class QGridLayout;
class QHBoxLayout;

namespace vxs::ui {

/// Lays out the four views, each under a title bar. A double click enlarges a view, and a second
/// double click restores the layout.
class ViewGrid : public QWidget {
  Q_OBJECT

 public:
  enum class Layout { FourUp, Conventional, Slices, Volume, Axial, Coronal, Sagittal };

  explicit ViewGrid(Scene& scene);

  void chooseLayout(Layout layout);

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  void addVolumePane(Scene& scene);
  void addSlicePane(Scene& scene, gl::Plane plane);
  /// Adds a pane for `view`, and returns the layout of its title bar for the view's own controls.
  QHBoxLayout* addPane(View* view, QWidget* title, const QColor& colour);
  void toggleEnlarged(Layout alone);
  void arrange(Layout layout);

  QGridLayout* grid_;
  QList<QWidget*> panes_;  ///< The panes, in the order axial, 3D, coronal, sagittal.
  Layout layout_ = Layout::FourUp;
  Layout arranged_ = Layout::FourUp;
};

}  // namespace vxs::ui
