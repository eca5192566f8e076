#pragma once

#include "ui/viewmodel/scene.hpp"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QSpinBox;

namespace vxs::ui {

/// The controls for a figure's layout, size and annotations. They start from the scene's figure.
class FigureForm : public QWidget {
  Q_OBJECT

 public:
  explicit FigureForm(const Scene& scene);

  /// Throws a `UsageError` if the layout or the size is impossible.
  gl::Figure figure() const;
  /// Switches to the single view `kind`, unless the layout has it.
  void include(gl::ViewKind kind);

 Q_SIGNALS:
  void edited();

 private:
  void showLayout(const std::string& layout);

  QComboBox* view_;
  QLineEdit* layout_;
  QSpinBox* width_;
  QSpinBox* height_;
  QSpinBox* dpi_;
  QCheckBox* transparent_;
  QList<QCheckBox*> annotations_;  ///< In the order of `gl::Annotation`.
};

/// Makes a spin box for a whole number from `least` to `most`.
QSpinBox* countBox(const char* name, int value, int most, int least = 1);

}  // namespace vxs::ui
