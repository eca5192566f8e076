#include "ui/dialogs/prompts.hpp"

#include "ui/context/app_context.hpp"

#include <QCheckBox>
#include <QDesktopServices>
#include <QDragEnterEvent>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QMimeData>
#include <QProgressBar>

#include "ui/dialogs/batch/batch_inputs.hpp"
#include "ui/dialogs/batch/output_choices.hpp"
#include "ui/session/background_command.hpp"
#include "ui/session/background_job.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::ui {
namespace {

constexpr int kBarStepsPerInput = 100;

PathUser filling(QLineEdit* field) {
  return [field](const Path& path) { field->setText(QFile::decodeName(path.c_str())); };
}

QStringList droppedPaths(const QDropEvent& event) {
  QStringList paths;
  for (const QUrl& url : event.mimeData()->urls()) {
    if (url.isLocalFile()) paths << url.toLocalFile();
  }
  return paths;
}

/// Runs `voxelsmith-cli batch` while the window stays in use. Closing the dialog only hides it;
/// destroying it cancels the batch.
class BatchDialog final : public QDialog {
 public:
  BatchDialog(AppContext& app, QWidget* parent) : QDialog(parent), app_(app) {
    setObjectName("batch-dialog");
    setWindowTitle(tr("Run a batch"));
    setAcceptDrops(true);

    auto* rows = new QFormLayout(this);
    const auto addSetting = [&](const QString& title, QWidget* row) {
      rows->addRow(title, row);
      settings_ << row;
    };
    addSetting(tr("Recipe"), makeRecipeRow());
    rows->addRow(tr("Inputs"), makeInputsRow());
    addSetting(tr("Results"), makeFolderRow());
    addSetting(tr("For each input"), outputs_);
    addSetting(
        {}, plainLabel(
                tr("With none ticked, the volume is written, plus any labels and their table.")));
    addSetting({}, makeOptionsRow());
    rows->addRow(bar_);
    rows->addRow(message_);
    rows->addRow(makeButtons());
    resize(940, 580);

    const auto followPrivacy = [this] { inputs_->setHidesNames(app_.preferences.hidesPatient()); };
    followPrivacy();
    connect(&app.preferences, &Preferences::privacyChanged, this, followPrivacy);
    connect(folder_, &QLineEdit::textChanged, this, &BatchDialog::updateEnabledState);
    connect(&command_, &BackgroundCommand::reported, this, &BatchDialog::follow);
    connect(&command_, &BackgroundCommand::progressed, this, &BatchDialog::showProgress);
    connect(&command_, &BackgroundCommand::ended, this, &BatchDialog::showOutcome);
    updateEnabledState();
  }

 protected:
  // Ticks the anonymize box if the window anonymizes exports, so that a batch does so too.
  void showEvent(QShowEvent* event) override {
    if (!event->spontaneous() && !command_.isRunning() && app_.exports.isAnonymizing())
      anonymize_->setChecked(true);
    updateEnabledState();
    QDialog::showEvent(event);
  }

  void dragEnterEvent(QDragEnterEvent* event) override {
    if (!command_.isRunning() && !droppedPaths(*event).isEmpty()) event->acceptProposedAction();
  }

  void dropEvent(QDropEvent* event) override { inputs_->add(droppedPaths(*event)); }

 private:
  QWidget* makeRecipeRow() {
    QWidget* file = rowOf({recipeFile_, makeButton("batch-find-recipe", tr("Choose\u2026"), [this] {
                             askForFile(this, tr("Choose a recipe"), filling(recipeFile_));
                           })});
    file->setEnabled(false);
    connect(recipeSource_, &QComboBox::currentIndexChanged, file,
            [this, file] { file->setEnabled(!usesCurrentSteps()); });
    if (app_.session.snapshot().shownSteps.empty()) recipeSource_->setCurrentIndex(1);
    return rowOf({recipeSource_, file});
  }

  QLayout* makeInputsRow() {
    list_->setTextElideMode(Qt::ElideMiddle);
    list_->setColumnWidth(0, 320);
    list_->horizontalHeader()->setStretchLastSection(true);
    const auto addFolder = [this] {
      askForFolder(this, tr("Add a folder that holds one scan"),
                   [this](const Path& path) { inputs_->add({QFile::decodeName(path.c_str())}); });
    };
    const auto remove = [this] {
      inputs_->remove(list_->selectionModel()->selectedRows());
      list_->clearSelection();
    };
    QWidget* buttons = rowOf(
        {makeButton("batch-add-files", tr("Add &files\u2026"), [this] { askForFiles(); }),
         makeButton("batch-add-folder", tr("Add a f&older\u2026"), addFolder),
         makeButton("batch-remove", tr("Re&move"), remove),
         plainLabel(tr("Or drop files and folders here, one for each scan, or a .csv table.")),
         kStretch});
    settings_ << buttons;
    return vbox({list_, buttons});
  }

  QWidget* makeFolderRow() {
    folder_->setPlaceholderText(tr("A folder for results.csv, and a folder for each input"));
    return rowOf({folder_, makeButton("batch-find-folder", tr("Choose\u2026"), [this] {
                    askForFolder(this, tr("Choose a folder for the results"), filling(folder_));
                  })});
  }

  QWidget* makeOptionsRow() {
    fillGaps_->setToolTip(plainTip(
        tr("Without this, a scan that lacks many slices in a row fails. With it, what lay there is "
           "invented, and the column 'notices' of the table says so.")));
    anonymize_->setToolTip(plainTip(tr(
        "The folders are numbered, and nothing among the results names an input. The key from "
        "inputs to numbers is key.csv, in a folder beside the results whose name ends in -key.")));
    return rowOf({largest_, fillGaps_, anonymize_, kStretch});
  }

  QLayout* makeButtons() {
    openTable_ = makeButton("batch-open-table", tr("Open the &table"), [this] {
      if (!QDesktopServices::openUrl(QUrl::fromLocalFile(tableFile())))
        message_->setText(tr("No program was found to open %1.").arg(tableFile()));
    });
    run_ = makeButton("batch-run", tr("&Run"), [this] { run(); });
    cancel_ = makeButton("batch-cancel", tr("Ca&ncel the batch"), [this] {
      message_->setText(tr("Cancelling\u2026"));
      command_.cancel();
    });
    return hbox({openTable_, kStretch, run_, cancel_,
                 makeButton("batch-close", tr("&Close"), [this] { hide(); })});
  }

  void askForFiles() {
    QFileDialog* chooser = makeFileDialog(this, tr("Add scans"));
    chooser->setFileMode(QFileDialog::ExistingFiles);
    connect(chooser, &QFileDialog::filesSelected, inputs_, &BatchInputs::add);
    chooser->open();
  }

  bool usesCurrentSteps() const { return recipeSource_->currentIndex() == 0; }

  /// A prompt for the first setting that is still missing, or an empty string.
  QString missingSetting() const {
    if (!usesCurrentSteps() && recipeFile_->text().trimmed().isEmpty())
      return tr("Choose a recipe.");
    if (inputs_->scans().empty() && inputs_->tables().empty())
      return tr("Add the scans to run it on.");
    if (inputs_->tables().size() > 1)
      return tr("A batch takes one table of inputs. Remove the others.");
    if (folder_->text().trimmed().isEmpty()) return tr("Choose a folder for the results.");
    return {};
  }

  QString tableFile() const { return QDir(pathIn(*folder_)).filePath("results.csv"); }

  void run() {
    if (const QString missing = missingSetting(); !missing.isEmpty())
      return message_->setText(missing);
    JobSpec job = jobWithShownSteps(app_.session);
    const Path table = inputs_->tables().empty() ? Path() : inputs_->tables().front();
    job.batch = {.inputs = inputs_->scans(), .list = table, .folder = toPath(pathIn(*folder_))};
    job.outputs = outputs_->outputs();
    job.outputs.anonymize = anonymize_->isChecked();
    if (largest_->isChecked()) job.inputOptions.volume = LargestVolume{};
    job.inputOptions.fillGaps = fillGaps_->isChecked();
    QStringList arguments;
    try {
      if (!usesCurrentSteps()) job.steps = readRecipe(job.recipe = toPath(pathIn(*recipeFile_)));
      arguments = argumentsFor(job, forJob_);
    } catch (const Error& error) {
      return message_->setText(toQt(error.what()));
    }

    notices_.clear();
    inputs_->begin();
    // The length of a table is not known here, so the bar then only shows activity.
    bar_->setRange(0, table.empty() ? kBarStepsPerInput * inputs_->rowCount({}) : 0);
    showProgress(0);
    message_->setText(
        tr("This dialog can be closed meanwhile. Closing the window cancels the batch."));
    command_.start(arguments, QFile::decodeName(table.parent_path().c_str()));
    updateEnabledState();
  }

  void follow(const JobEvent& event) {
    if (inputs_->follow(event)) return showProgress(0);
    if (event.kind == JobEvent::Kind::Notice) notices_ << toQt(event.text);
    if (event.kind == JobEvent::Kind::Key)
      notices_ << tr("The key names the inputs, so do not pass it on: %1")
                      .arg(toQt(displayName(event.path)));
  }

  void showProgress(double ofPresentInput) {
    const int ended = inputs_->endedCount();
    bar_->setValue(static_cast<int>(kBarStepsPerInput * (ended + ofPresentInput)));
    bar_->setFormat(tr("%1 of %2").arg(ended).arg(inputs_->rowCount({})));
  }

  void showOutcome(BackgroundCommand::Outcome ending) {
    using enum BackgroundCommand::Outcome;
    inputs_->end();
    const QString outcome = ending == Done ? tr("All inputs are done.")
                            : ending == Cancelled
                                ? tr("Cancelled. Run it again to go on from here.")
                                : command_.lastError();
    message_->setText((QStringList{outcome} + notices_).join('\n'));
    updateEnabledState();
  }

  void updateEnabledState() {
    const bool running = command_.isRunning();
    for (QWidget* setting : std::as_const(settings_)) setting->setEnabled(!running);
    run_->setEnabled(!running);
    cancel_->setEnabled(running);
    openTable_->setEnabled(!running && !folder_->text().isEmpty() && QFile::exists(tableFile()));
    bar_->setVisible(running);
  }

  AppContext& app_;
  QComboBox* recipeSource_ =
      makeComboBox("batch-recipe-source", {tr("The current steps"), tr("A file")});
  QLineEdit* recipeFile_ = named("batch-recipe", new QLineEdit);
  BatchInputs* inputs_ = new BatchInputs;
  TableView* list_ = named("batch-inputs", new TableView(inputs_));
  QLineEdit* folder_ = named("batch-folder", new QLineEdit);
  OutputChoices* outputs_ = new OutputChoices("batch-");
  QCheckBox* largest_ =
      named("batch-largest", new QCheckBox(tr("Of several volumes, take the largest")));
  QCheckBox* fillGaps_ = named("batch-fill-gaps", new QCheckBox(tr("Interpolate long gaps")));
  QCheckBox* anonymize_ = named("batch-anonymize", new QCheckBox(tr("Anonymize the outputs")));
  QProgressBar* bar_ = named("batch-progress", new QProgressBar);
  QLabel* message_ = named("batch-message", selectableLabel());
  QPushButton* run_ = nullptr;
  QPushButton* cancel_ = nullptr;
  QPushButton* openTable_ = nullptr;
  QList<QWidget*> settings_;  ///< The widgets that are disabled during a run.
  QStringList notices_;       ///< The run's notices that concern no single input.
  QTemporaryDir forJob_;
  BackgroundCommand command_;
};

}  // namespace

void showBatchDialog(QWidget* parent, AppContext& app) {
  auto* dialog = parent->findChild<QDialog*>("batch-dialog");
  bringToFront(dialog != nullptr ? dialog : new BatchDialog(app, parent));
}

}  // namespace vxs::ui
