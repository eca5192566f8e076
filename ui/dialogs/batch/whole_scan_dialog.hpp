#pragma once

#include <QDialog>
#include <QTemporaryDir>
#include <memory>
#include <optional>

#include "ui/session/background_command.hpp"

class QCheckBox;
class QLineEdit;
class QPlainTextEdit;
class QProgressBar;

namespace vxs::ui {

class OutputChoices;
struct AppContext;

/// Runs the current steps on the whole scan with `voxelsmith-cli process`, while the window stays
/// in use. Closing the dialog only hides it.
class WholeScanDialog : public QDialog {
  Q_OBJECT

 public:
  WholeScanDialog(AppContext& app, QWidget* parent);

  /// The progress of the run, or nothing if the scan is not being processed.
  std::optional<int> percentDone() const;

 Q_SIGNALS:
  /// `percentDone` may have changed.
  void progressed();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  /// Builds the command line. If a setting is missing, it shows the reason and returns nothing.
  std::optional<QStringList> arguments();
  void plan();
  void confirmAndRun();
  void run(const QStringList& words);
  void showOutcome(BackgroundCommand::Outcome ending);
  void updateEnabledState();

  AppContext& app_;
  QLineEdit* folder_;
  OutputChoices* outputs_;
  QCheckBox* anonymize_;
  QCheckBox* fromLabels_;
  QPlainTextEdit* report_;
  QProgressBar* bar_;
  QPushButton* cancel_;
  QList<QWidget*> settings_;       ///< The widgets that are disabled while a command runs.
  QStringList notices_;            ///< The notices of the current run.
  std::shared_ptr<void> running_;  ///< Held during a run, so that the window cannot close.
  QTemporaryDir forJob_;
  BackgroundCommand command_;
};

}  // namespace vxs::ui
