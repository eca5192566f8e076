#pragma once

#include <QProcess>
#include "volume/pipeline/job_event.hpp"

namespace vxs::ui {

/// Runs `voxelsmith-cli` in a child process, so that it can neither block nor crash the window.
/// Every request returns at once, and is answered by signals.
class BackgroundCommand : public QObject {
  Q_OBJECT

 public:
  enum class Outcome { Done, Failed, Cancelled };
  Q_ENUM(Outcome)

  /// The path of the `voxelsmith-cli` in this program's own folder.
  static QString defaultProgram();

  explicit BackgroundCommand(QString program = defaultProgram());
  /// Cancels the command, and gives it a moment to remove its unfinished files.
  ~BackgroundCommand() override;

  /// No command may be running. `ended` is emitted even if the program cannot be started.
  void start(const QStringList& arguments, const QString& workingFolder = {});
  /// Asks the command to stop and remove its unfinished output. A second call kills it.
  void cancel();

  bool isRunning() const { return running_; }
  /// Why the last command failed, for the user; or empty.
  const QString& lastError() const { return error_; }
  /// The standard output of the last command.
  const QString& output() const { return output_; }

 Q_SIGNALS:
  /// Reports the completed fraction of the command's current stage, from 0 to 1.
  void progressed(double fraction);
  /// Passes on an event that is neither progress nor an error, such as a notice.
  void reported(const vxs::JobEvent& event);
  void ended(vxs::ui::BackgroundCommand::Outcome ending);

 private:
  void readLines();
  void finish(int status, QProcess::ExitStatus exit);
  void end(Outcome ending);

  QString program_;
  QProcess process_;
  QString error_;
  QString output_;
  QString lastLine_;
  bool running_ = false;
  bool cancelled_ = false;
};

}  // namespace vxs::ui
