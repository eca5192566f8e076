#include "ui/dialogs/prompts.hpp"

#include "ui/context/app_context.hpp"

#include <QFileDialog>
#include <QMessageBox>
#include <algorithm>

#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::ui {
namespace {

void askForPath(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                const PathUser& use, const QStringList& filters = {}) {
  auto* dialog = makeFileDialog(parent, title);
  dialog->setFileMode(mode);
  if (!filters.isEmpty()) dialog->setNameFilters(filters);
  ask(dialog, [dialog, use] { use(toPath(dialog->selectedFiles().constFirst())); });
}

/// The stem of the workspace's or scan's file name, or "scan" if patient details must be hidden.
QString proposedFileStem(const AppContext& app) {
  if (app.preferences.hidesPatient() || app.exports.isAnonymizing()) return "scan";
  const Path& path =
      app.workspaces.file().empty() ? app.session.snapshot().path : app.workspaces.file();
  if (path.empty()) return "sample";
  const QFileInfo file(QDir(QFile::decodeName(path.c_str())).absolutePath());
  QString name = file.isDir() ? file.fileName() : file.completeBaseName();
  if (file.suffix() == "gz") name = QFileInfo(name).completeBaseName();
  return name.replace('.', '_');  // the dialog would take a dot for the start of a suffix
}

void askForNewPath(QWidget* parent, AppContext& app, const QString& title, const QString& contents,
                   const std::vector<FileKind>& kinds,
                   const std::function<bool(const Path&)>& hasEnding, const PathUser& write) {
  QStringList filters;
  for (const FileKind& kind : kinds)
    filters.push_back(QString("%1 (*%2)").arg(kind.title, toQt(kind.suffix).remove('/')));
  auto* dialog = makeFileDialog(parent, title);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(filters);
  // Qt's own overwrite check is off, as it would test the name before its suffix is appended.
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  // With several file types, the suffix is appended later, from the selected type.
  dialog->selectFile(proposedFileStem(app) + (contents.isEmpty() ? "" : "-" + contents) +
                     (kinds.size() == 1 ? toQt(kinds.front().suffix) : ""));
  ask(dialog, [=, &app] {
    Path path = toPath(dialog->selectedFiles().constFirst());
    if (!hasEnding(path))
      path += kinds[std::max<qsizetype>(filters.indexOf(dialog->selectedNameFilter()), 0)].suffix;
    confirmReplacing(parent, path, [path, write, &app] {
      // A crop being edited is not previewed, so commit it first for the export to include it.
      if (app.draft.isOpen() && isCropBox(app.draft.step())) app.draft.finishEditing();
      write(path);
    });
  });
}

void mentionHiddenLabels(AppContext& app) {
  const Snapshot& document = app.session.snapshot();
  for (const auto& [label, appearance] : app.scene.appearance().labelAppearances) {
    if (appearance.visible || !std::ranges::binary_search(document.labels, label)) continue;
    Q_EMIT app.session.noticed({tr("The export includes hidden labels, such as %1. To leave one "
                                   "out, select it under Labels and press Delete.")
                                    .arg(toQt(nameOf(label, document.shown.labelStyles)))});
    return;
  }
}

}  // namespace

void ask(QDialog* dialog, const std::function<void()>& onAccepted) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QDialog::accepted, dialog, onAccepted);
  dialog->open();
}

QFileDialog* makeFileDialog(QWidget* parent, const QString& title) {
  const QString folder = Preferences().lastFolder();
  auto* dialog = new QFileDialog(parent, title, QFileInfo(folder).isDir() ? folder : QString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, dialog,
                   [](const QString& name) { Preferences().rememberFolderOf(name); });
  return dialog;
}

QMessageBox* makeQuestion(QWidget* parent, const QString& title, const QString& text) {
  auto* question = new QMessageBox(QMessageBox::Question, title, text, QMessageBox::Cancel, parent);
  question->setTextFormat(Qt::PlainText);
  question->setAttribute(Qt::WA_DeleteOnClose);
  question->button(QMessageBox::Cancel)->setObjectName("not-now");
  return question;
}

void addAnswer(QMessageBox* question, const char* name, const QString& text,
               const std::function<void()>& act) {
  QPushButton* button = named(name, question->addButton(text, QMessageBox::AcceptRole));
  // Act only after the box has closed, as the action may open another or close the window.
  QObject::connect(question, &QDialog::finished, question->parent(), [question, button, act] {
    if (question->clickedButton() == button) act();
  });
}

void confirmReplacing(QWidget* parent, const Path& path, const std::function<void()>& write) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return write();
  QMessageBox* question = makeQuestion(parent, tr("Replace the file?"),
                                       tr("%1 already exists.").arg(toQt(displayName(path))));
  addAnswer(question, "replace", tr("Replace"), write);
  question->open();
}

void askForFile(QWidget* parent, const QString& title, const PathUser& use) {
  askForPath(parent, title, QFileDialog::ExistingFile, use);
}

void askForScan(QWidget* parent, const QString& title, const PathUser& use) {
  // All files come first, as DICOM and raw files may have any name.
  QStringList filters{tr("All files (*)")};
  for (const Format& format : formats()) {
    QStringList patterns;
    for (const auto* suffixes : {&format.suffixes, &format.otherSuffixes}) {
      for (const std::string_view suffix : *suffixes) patterns << "*" + toQt(suffix);
    }
    filters << QString("%1 (%2)").arg(toQt(format.name), patterns.join(' '));
  }
  askForPath(parent, title, QFileDialog::ExistingFile, use, filters);
}

void askForFolder(QWidget* parent, const QString& title, const PathUser& use) {
  askForPath(parent, title, QFileDialog::Directory, use);
}

void askWhereToWrite(QWidget* parent, AppContext& app, const QString& title,
                     const QString& contents, const std::vector<FileKind>& kinds,
                     const PathUser& write) {
  const auto hasEnding = [kinds](const Path& path) {
    return std::ranges::any_of(kinds,
                               [&](const FileKind& kind) { return hasSuffix(path, kind.suffix); });
  };
  askForNewPath(parent, app, title, contents, kinds, hasEnding, write);
}

void askAboutGap(QWidget* parent, const QString& gap, const std::function<void()>& fill) {
  QMessageBox* question = makeQuestion(
      parent, tr("Fill the gap?"),
      tr("%1\n\nThe missing slices can be interpolated. What lay there is then invented, "
         "and counts in every volume and mean.")
          .arg(gap));
  question->button(QMessageBox::Cancel)->setText(tr("Do not open it"));
  addAnswer(question, "fill-gap", tr("Interpolate them"), fill);
  question->setDefaultButton(QMessageBox::Cancel);
  question->open();
}

void askAboutOverlap(QWidget* parent, const QString& cause, const std::function<void()>& flatten) {
  QMessageBox* question =
      makeQuestion(parent, tr("Flatten the labels?"),
                   tr("%1\n\nIn a flattened export, a shared voxel goes to the smallest of its "
                      "labels. The labels in the window stay as they are. "
                      "NIfTI, NRRD, DICOM SEG and structure sets keep the overlap.")
                       .arg(cause));
  addAnswer(question, "export-flat", tr("Export them flattened"), flatten);
  question->open();
}

void askWhereToExport(QWidget* parent, AppContext& app, Role role) {
  std::vector<FileKind> kinds;
  for (const OutputFormat& format : outputFormats(role)) {
    // List DICOM SEG first for a DICOM scan, since it is the usual format for its labels.
    const auto place = format.suffix != ".dcm"
                           ? kinds.end()
                           : kinds.begin() + (app.session.snapshot().scan->dicom ? 0 : 1);
    kinds.insert(place, {toQt(format.title), std::string(format.suffix)});
  }
  const bool labels = role == Role::Labels;
  askForNewPath(
      parent, app,
      labels ? tr("Export the labels")
             : (app.session.chosenImage() == kScanName
                    ? tr("Export the volume")
                    : tr("Export the image %1").arg(toQt(app.session.chosenImage()))),
      labels ? "labels"
             : toQt(app.session.chosenImage() == kScanName ? "volume" : app.session.chosenImage()),
      kinds, [role](const Path& path) { return findOutputFormat(path, role).has_value(); },
      [role, &app](const Path& path) {
        app.exports.exportVolume(path, role);
        if (role == Role::Labels) mentionHiddenLabels(app);
      });
}

void askWhereToExport(QWidget* parent, AppContext& app, Table table,
                      const std::vector<std::string>& columns) {
  if (app.session.snapshot().isDownsampled()) {
    Q_EMIT app.session.failed(kApproximateStatistics);
    return;
  }
  constexpr std::array kContents{"labels", "pieces",   "pieces",    "measures",
                                 "curves", "branches", "histogram", "profile"};
  askWhereToWrite(parent, app, tr("Export the table"),
                  kContents.at(static_cast<std::size_t>(table)), {{tr("Table"), ".csv"}},
                  [=, &app](const Path& path) { app.exports.exportTable(path, table, columns); });
}

}  // namespace vxs::ui
