#include "ui/dialogs/prompts.hpp"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <algorithm>

#include "ui/dialogs/geometry_dialog.hpp"
#include "ui/dialogs/raw_dialog.hpp"
#include "ui/dialogs/series_browser.hpp"
#include "ui/text.hpp"
#include "volume/io/output/export.hpp"

namespace vxs::ui {
namespace {

void ask(QDialog* dialog, const std::function<void()>& onAccepted) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QDialog::accepted, dialog, onAccepted);
  dialog->open();
}

void confirmReplacing(QWidget* parent, const Path& path, const std::function<void()>& write) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return write();
  QMessageBox* question =
      makeQuestion(parent, QObject::tr("Replace the file?"),
                   QObject::tr("%1 already exists.").arg(toQt(displayName(path))));
  addAnswer(question, "replace", QObject::tr("Replace"), write);
  question->open();
}

void askForPath(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                const PathUser& use) {
  auto* dialog = new QFileDialog(parent, title);
  dialog->setFileMode(mode);
  ask(dialog, [dialog, use] { use(toPath(dialog->selectedFiles().constFirst())); });
}

void askForNewPath(QWidget* parent, const QString& title, const std::vector<FileKind>& kinds,
                   const std::function<bool(const Path&)>& hasEnding, const PathUser& write) {
  QStringList filters;
  for (const FileKind& kind : kinds)
    filters.push_back(QString("%1 (*%2)").arg(kind.title, toQt(kind.suffix).remove('/')));
  auto* dialog = new QFileDialog(parent, title);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(filters);
  // The dialog's own check would look at the name before it has its ending.
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  ask(dialog, [=] {
    Path path = toPath(dialog->selectedFiles().constFirst());
    if (!hasEnding(path))
      path += kinds[std::max<qsizetype>(filters.indexOf(dialog->selectedNameFilter()), 0)].suffix;
    confirmReplacing(parent, path, [path, write] { write(path); });
  });
}

}  // namespace

QMessageBox* makeQuestion(QWidget* parent, const QString& title, const QString& text) {
  auto* question = new QMessageBox(QMessageBox::Question, title, text, QMessageBox::Cancel, parent);
  question->setTextFormat(Qt::PlainText);
  question->setAttribute(Qt::WA_DeleteOnClose);
  question->button(QMessageBox::Cancel)->setObjectName("not-now");
  return question;
}

void addAnswer(QMessageBox* question, const char* name, const QString& text,
               const std::function<void()>& act) {
  QPushButton* button = question->addButton(text, QMessageBox::AcceptRole);
  button->setObjectName(name);
  // Only once the question has gone, as the answer may ask another or close the window.
  QObject::connect(question, &QDialog::finished, question->parent(), [question, button, act] {
    if (question->clickedButton() == button) act();
  });
}

void askForFile(QWidget* parent, const QString& title, const PathUser& use) {
  askForPath(parent, title, QFileDialog::ExistingFile, use);
}

void askForFolder(QWidget* parent, const QString& title, const PathUser& use) {
  askForPath(parent, title, QFileDialog::Directory, use);
}

void askWhereToWrite(QWidget* parent, const QString& title, const std::vector<FileKind>& kinds,
                     const PathUser& write) {
  const auto hasEnding = [kinds](const Path& path) {
    return std::ranges::any_of(kinds,
                               [&](const FileKind& kind) { return hasSuffix(path, kind.suffix); });
  };
  askForNewPath(parent, title, kinds, hasEnding, write);
}

void askForLabels(QWidget* parent, Session& session) {
  askForFile(parent, QObject::tr("Import labels"),
             [&session](const Path& path) { session.importLabels(path); });
}

void askForGeometry(QWidget* parent, Session& session) {
  auto* dialog = new GeometryDialog(session.snapshot().scan->grid, parent);
  ask(dialog, [dialog, &session] { session.setGeometry(dialog->spacing(), dialog->direction()); });
}

void askForRawLayout(QWidget* parent, Session& session, const OpenRequest& request,
                     const std::vector<RawGuess>& guesses) {
  auto* dialog = new RawDialog(request.path, request.options, guesses, parent);
  ask(dialog, [dialog, request, &session] {
    session.open({request.path, dialog->options(), request.steps});
  });
}

void askForVolume(QWidget* parent, Session& session, const std::shared_ptr<Catalogue>& catalogue) {
  auto* browser = new SeriesBrowser(catalogue->request().path, parent);
  QObject::connect(&session, &Session::listed, browser,
                   [browser, catalogue](const Catalogue* listed, const Listing& listing) {
                     if (listed == catalogue.get()) browser->showListing(listing);
                   });
  QObject::connect(&session, &Session::finished, browser, [browser] {
    if (!browser->isComplete()) browser->reject();  // the search failed, and the window says why
  });
  QObject::connect(browser, &QDialog::finished, browser,
                   [browser, catalogue, &session](int result) {
                     catalogue->unwatched = true;
                     if (result == QDialog::Rejected && !browser->isComplete()) session.cancel();
                   });
  ask(browser, [browser, catalogue, &session] { session.open(catalogue, browser->chosen()); });
}

void askWhereToExport(QWidget* parent, Session& session, Role role) {
  std::vector<FileKind> kinds;
  for (const OutputFormat& format : outputFormats(role))
    kinds.push_back({toQt(format.title), std::string(format.suffix)});
  askForNewPath(
      parent,
      role == Role::Labels ? QObject::tr("Export the labels") : QObject::tr("Export the volume"),
      kinds, [role](const Path& path) { return findOutputFormat(path, role).has_value(); },
      [role, &session](const Path& path) { session.exportTo(path, role); });
}

void askWhereToExport(QWidget* parent, Session& session, Table table) {
  askWhereToWrite(parent, QObject::tr("Export the table"), {{QObject::tr("Table"), ".csv"}},
                  [table, &session](const Path& path) { exportTable(session, path, table); });
}

}  // namespace vxs::ui
