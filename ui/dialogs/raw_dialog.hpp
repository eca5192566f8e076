#pragma once

#include <QDialog>
#include <array>

#include "volume/io/open.hpp"
#include "volume/io/raw/guess.hpp"

class QComboBox;
class QDialogButtonBox;
class QLabel;
class QListWidget;
class QSlider;
class QSpinBox;

namespace vxs::ui {

class SpacingBoxes;

/// Asks for the layout of a raw file, and previews a slice read with that layout. It accepts only a
/// layout that fits the file's length.
class RawDialog : public QDialog {
  Q_OBJECT

 public:
  RawDialog(const Path& file, InputOptions given, std::vector<RawGuess> guesses, QWidget* parent);

  InputOptions options() const;

 private:
  QLayout* makeForm();
  QLayout* makePreview();
  RawLayout chosenLayout() const;
  void showLayout(const RawLayout& layout);
  void review();
  void drawPreview();

  Path file_;
  InputOptions given_;
  std::vector<RawGuess> guesses_;
  std::uint64_t fileBytes_ = 0;
  bool filling_ = false;  ///< True while `showLayout` is partway through setting the boxes.
  QListWidget* proposals_;
  std::array<QSpinBox*, 3> size_{};
  QComboBox* type_;
  QComboBox* order_;
  QSpinBox* offset_;
  SpacingBoxes* spacing_;
  QLabel* preview_;
  QSlider* slice_;
  QLabel* verdict_;
  QDialogButtonBox* buttons_;
};

}  // namespace vxs::ui
