#pragma once

#include <QDialog>
#include <QTemporaryDir>

#include "ui/session/background_command.hpp"

class QCheckBox;
class QComboBox;
class QLabel;
class QLayout;
class QLineEdit;
class QProgressBar;

namespace vxs::ui {

class BatchInputs;
class OutputChoices;
class TableView;
struct AppContext;

/// Runs `voxelsmith-cli batch` while the window stays in use. Closing the dialog only hides it;
/// destroying it cancels the batch.
class BatchDialog : public QDialog {
  Q_OBJECT

 public:
  BatchDialog(AppContext& app, QWidget* parent);

 protected:
  void showEvent(QShowEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QWidget* makeRecipeRow();
  QLayout* makeInputsRow();
  QWidget* makeFolderRow();
  QWidget* makeOptionsRow();
  QLayout* makeButtons();

  void askForFiles();

  bool usesCurrentSteps() const;
  /// A prompt for the first setting that is still missing, or an empty string.
  QString missingSetting() const;
  QString tableFile() const;
  void run();
  void follow(const JobEvent& event);
  void showProgress(double ofPresentInput);
  void showOutcome(BackgroundCommand::Outcome ending);
  void updateEnabledState();

  AppContext& app_;
  QComboBox* recipeSource_;
  QLineEdit* recipeFile_;
  BatchInputs* inputs_;
  TableView* list_;
  QLineEdit* folder_;
  OutputChoices* outputs_;
  QCheckBox* largest_;
  QCheckBox* fillGaps_;
  QCheckBox* anonymize_;
  QProgressBar* bar_;
  QLabel* message_;
  QPushButton* run_ = nullptr;
  QPushButton* cancel_ = nullptr;
  QPushButton* openTable_ = nullptr;
  QList<QWidget*> settings_;  ///< The widgets that are disabled during a run.
  QStringList notices_;       ///< The run's notices that concern no single input.
  QTemporaryDir forJob_;
  BackgroundCommand command_;
};

}  // namespace vxs::ui
