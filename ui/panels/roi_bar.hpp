#pragma once

#include <QWidget>
#include <optional>

#include "volume/core/box.hpp"

class QLabel;
class QPushButton;

namespace vxs {
class Step;
}

namespace vxs::ui {

class WholeScanDialog;
struct AppContext;

/// The bar that appears above the views while an overview or a region of interest is shown, while a
/// region is being chosen, or while the whole scan is being processed.
class RoiBar : public QWidget {
  Q_OBJECT

 public:
  explicit RoiBar(AppContext& app);

  /// Shows a box around the crosshair, which the user drags and then opens as a region of interest.
  void chooseRegion();
  void showDialog();

 private:
  /// The crop step's box, clipped to the scan; nothing if it contains no voxel.
  std::optional<Box> boxOf(const Step& crop) const;
  QString describe() const;
  void display();

  AppContext& app_;
  WholeScanDialog* dialog_ = nullptr;  ///< It is made on first use, and owns the running command.
  QLabel* text_;
  QPushButton* choose_;
  QPushButton* open_;
  QPushButton* back_;
  QPushButton* apply_;
};

}  // namespace vxs::ui
