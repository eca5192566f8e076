#include "ui/session/background_command.hpp"

#include <sys/prctl.h>

#include <QCoreApplication>
#include <csignal>

namespace vxs::ui {

QString BackgroundCommand::defaultProgram() {
  return QCoreApplication::applicationDirPath() + "/voxelsmith-cli";
}

BackgroundCommand::BackgroundCommand(QString program) : program_(std::move(program)) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("VOXELSMITH_EVENTS", "json");
  process_.setProcessEnvironment(environment);
  process_.setStandardInputFile(QProcess::nullDevice());

  process_.setReadChannel(QProcess::StandardError);
  // If the window crashes, the command is cancelled rather than left running unseen.
  process_.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });
  connect(&process_, &QProcess::readyReadStandardError, this, &BackgroundCommand::readLines);
  connect(&process_, &QProcess::finished, this, &BackgroundCommand::finish);
  connect(
      &process_, &QProcess::errorOccurred, this,
      [this](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart) return;
        error_ = tr("%1 cannot be started: %2").arg(program_, process_.errorString());
        end(Outcome::Failed);
      },
      Qt::QueuedConnection);  // `start` may emit this error before it returns
}

BackgroundCommand::~BackgroundCommand() {
  constexpr int kGraceMilliseconds = 3000;
  process_.disconnect(this);
  if (process_.state() == QProcess::NotRunning) return;
  if (!cancelled_) process_.terminate();
  if (process_.waitForFinished(kGraceMilliseconds)) return;
  process_.kill();
  process_.waitForFinished(kGraceMilliseconds);
}

void BackgroundCommand::start(const QStringList& arguments, const QString& workingFolder) {
  process_.setWorkingDirectory(workingFolder);
  error_.clear();
  lastLine_.clear();
  running_ = true;
  cancelled_ = false;
  process_.start(program_, arguments);
}

void BackgroundCommand::cancel() {
  if (running_) std::exchange(cancelled_, true) ? process_.kill() : process_.terminate();
}

void BackgroundCommand::readLines() {
  while (process_.canReadLine()) {
    const QByteArray line = process_.readLine().chopped(1);
    const std::optional<JobEvent> event = parseJobEvent(line.toStdString());
    if (!event) {
      lastLine_ = QString::fromUtf8(line);
    } else if (event->kind == JobEvent::Kind::Progress) {
      Q_EMIT progressed(event->fraction);
    } else if (event->kind == JobEvent::Kind::Error) {
      error_ = QString::fromStdString(event->text);
    } else {
      Q_EMIT reported(*event);
    }
  }
}

void BackgroundCommand::finish(int status, QProcess::ExitStatus exit) {
  readLines();
  output_ = QString::fromUtf8(process_.readAllStandardOutput());
  const bool crashed = exit == QProcess::CrashExit;
  if (!crashed && status == 0) return end(Outcome::Done);
  if (cancelled_) return end(Outcome::Cancelled);
  if (crashed) {
    error_ = tr("voxelsmith-cli crashed or was killed, perhaps for lack of memory.");
  } else if (error_.isEmpty()) {
    error_ = tr("voxelsmith-cli ended with status %1. %2").arg(status).arg(lastLine_);
  }
  end(Outcome::Failed);
}

void BackgroundCommand::end(Outcome ending) {
  running_ = false;
  if (ending != Outcome::Failed) error_.clear();
  Q_EMIT ended(ending);
}

}  // namespace vxs::ui
