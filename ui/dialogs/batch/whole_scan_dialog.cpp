#include "ui/dialogs/batch/whole_scan_dialog.hpp"

#include "ui/context/app_context.hpp"

#include <QCheckBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QProgressBar>

#include "ui/dialogs/batch/output_choices.hpp"
#include "ui/dialogs/prompts.hpp"
#include "ui/session/background_job.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

WholeScanDialog::WholeScanDialog(AppContext& app, QWidget* parent)
    : QDialog(parent),
      app_(app),
      folder_(named("whole-folder", new QLineEdit)),
      outputs_(new OutputChoices("whole-")),
      anonymize_(named("whole-anonymize", new QCheckBox(tr("Anonymize the outputs")))),
      fromLabels_(named("whole-from-labels", new QCheckBox(tr("Start from the imported labels")))),
      report_(named("whole-report", new QPlainTextEdit)),
      bar_(named("whole-progress", new QProgressBar)),
      cancel_(makeButton("whole-cancel", tr("Ca&ncel the run"), [this] { command_.cancel(); })) {
  setObjectName("whole-dialog");
  setWindowTitle(tr("Apply the steps to the whole scan"));
  folder_->setPlaceholderText(tr("A folder for the results"));
  report_->setReadOnly(true);
  report_->setPlaceholderText(tr(
      "Lengths in vox and counts of voxels will mean the scan's own voxels. Steps such as otsu "
      "and islands will see all of the scan, and so may choose otherwise than in a part of it."));
  QWidget* folder =
      rowOf({folder_, makeButton("whole-find-folder", tr("Choose\u2026"), [this] {
               askForFolder(this, tr("Choose a folder for the results"), [this](const Path& path) {
                 folder_->setText(QFile::decodeName(path.c_str()));
               });
             })});
  QPushButton* planning = makeButton("whole-plan", tr("Show the memory &plan"), [this] { plan(); });
  QPushButton* running = makeButton("whole-run", tr("&Run"), [this] { confirmAndRun(); });
  settings_ = {folder, outputs_, anonymize_, fromLabels_, planning, running};
  auto* rows = new QFormLayout(this);
  rows->addRow(tr("Results"), folder);
  rows->addRow(tr("Write"), outputs_);
  rows->addRow(QString(), rowOf({anonymize_, fromLabels_}));
  rows->addRow(report_);
  rows->addRow(bar_);
  rows->addRow(hbox({planning, kStretch, running, cancel_,
                     makeButton("whole-close", tr("&Close"), [this] { hide(); })}));
  resize(900, 460);

  connect(&command_, &BackgroundCommand::reported, this, [this](const JobEvent& notice) {
    notices_ << toQt(notice.text);
    report_->appendPlainText(notices_.back());
  });
  connect(&command_, &BackgroundCommand::progressed, this, [this](double fraction) {
    bar_->setValue(static_cast<int>(100 * fraction));
    Q_EMIT progressed();
  });
  connect(&command_, &BackgroundCommand::ended, this, &WholeScanDialog::showOutcome);
  updateEnabledState();
}

std::optional<int> WholeScanDialog::percentDone() const {
  return running_ ? std::optional(bar_->value()) : std::nullopt;
}

void WholeScanDialog::showEvent(QShowEvent* event) {
  QDialog::showEvent(event);
  if (event->spontaneous() || command_.isRunning()) return;
  if (app_.exports.isAnonymizing()) anonymize_->setChecked(true);
  // Labels imported from the results folder are probably just for viewing, so they start unticked.
  const ImportedLabels& imported = app_.session.snapshot().scan->labels;
  std::error_code ignored;
  const bool areResults = !folder_->text().isEmpty() && !imported.files.empty() &&
                          std::filesystem::equivalent(imported.files.back().parent_path(),
                                                      toPath(pathIn(*folder_)), ignored);
  fromLabels_->setVisible(!imported.layers.empty());
  fromLabels_->setChecked(!areResults);
  if (!outputs_->names().isEmpty()) return;
  const bool hasLabels = app_.session.snapshot().shown.hasLabels();
  outputs_->tick(hasLabels ? "labels" : "output", ".ome.zarr");
  if (hasLabels) outputs_->tick("table", ".csv");
}

std::optional<QStringList> WholeScanDialog::arguments() {
  try {
    if (folder_->text().trimmed().isEmpty()) throw Error("Choose a folder for the results.");
    const QDir folder(pathIn(*folder_));
    if (outputs_->names().isEmpty()) throw Error("Tick what is to be written.");
    if (!folder.mkpath(".")) throw FileError(toPath(folder.path()), "the folder cannot be made");
    JobSpec job = jobWithShownSteps(app_.session);
    setInput(job, app_.session.snapshot(), fromLabels_->isChecked());
    job.outputs = outputs_->outputs(toPath(folder.path()));
    job.outputs.anonymize = anonymize_->isChecked();
    return argumentsFor(job, forJob_);
  } catch (const Error& error) {
    report_->setPlainText(toQt(error.what()));
    return std::nullopt;
  }
}

void WholeScanDialog::plan() {
  const std::optional<QStringList> words = arguments();
  if (!words) return;
  report_->clear();
  command_.start(*words + QStringList{"--plan"});
  updateEnabledState();
}

void WholeScanDialog::confirmAndRun() {
  const std::optional<QStringList> words = arguments();
  if (!words) return;
  QStringList existing;
  for (const QString& name : outputs_->names()) {
    if (QDir(pathIn(*folder_)).exists(name)) existing << name;
  }
  if (existing.isEmpty()) return run(*words);
  QMessageBox* question = makeQuestion(this, tr("Replace the results?"),
                                       tr("The folder already holds %1.").arg(existing.join(", ")));
  addAnswer(question, "replace", tr("Replace"), [this, all = *words] { run(all); });
  question->open();
}

void WholeScanDialog::run(const QStringList& words) {
  running_ = app_.exports.markExporting();
  notices_.clear();
  Q_EMIT app_.session.noticed({});  // clears the notices of an earlier run
  bar_->setValue(0);
  report_->setPlainText(
      tr("This dialog can be closed meanwhile. Later changes to the steps do not "
         "affect this run."));
  command_.start(words);
  updateEnabledState();
}

void WholeScanDialog::showOutcome(BackgroundCommand::Outcome ending) {
  using enum BackgroundCommand::Outcome;
  Session& session = app_.session;
  const QString done = tr("The whole scan's results are in %1").arg(pathIn(*folder_));
  report_->appendPlainText(ending == Failed      ? command_.lastError()
                           : ending == Cancelled ? tr("Cancelled. No file was changed.")
                           : running_            ? done
                                                 : command_.output().trimmed());
  if (std::exchange(running_, nullptr)) {
    if (ending == Done) Q_EMIT app_.exports.exported(done, QStringList{done} + notices_);
    if (ending == Failed) Q_EMIT session.failed(command_.lastError());
    // Post an empty job: a window that is waiting to close does so on `Session::finished`.
    session.post({}, [](DocumentHost& /*host*/, Progress& /*progress*/) {});
  }
  updateEnabledState();
}

void WholeScanDialog::updateEnabledState() {
  for (QWidget* setting : std::as_const(settings_)) setting->setEnabled(!command_.isRunning());
  cancel_->setEnabled(command_.isRunning());
  bar_->setVisible(running_ != nullptr);
  Q_EMIT progressed();
}

}  // namespace vxs::ui
