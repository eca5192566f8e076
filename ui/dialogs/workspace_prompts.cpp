#include "ui/dialogs/workspace_prompts.hpp"

#include <QDateTime>
#include <QMessageBox>
#include <QPushButton>

#include "ui/dialogs/prompts.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

QString describeRecovery(const AbandonedJournal& abandoned, bool hidePatient) {
  const Path& path = abandoned.file().empty() ? abandoned.source() : abandoned.file();
  const QString name =
      path.empty() ? tr("the sample") : (hidePatient ? tr("a scan") : toQt(displayName(path)));
  const auto time =
      QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(abandoned.lastChange()));
  return tr("Voxelsmith ended with unsaved work on %1.\n\nSteps: %2\nLast change: %3")
      .arg(name, QString::number(abandoned.steps().size()), time.toString("yyyy-MM-dd hh:mm"));
}

using Offers = std::shared_ptr<std::vector<AbandonedJournal>>;

// NOLINTNEXTLINE(misc-no-recursion): the next offer is made from the event loop
void offerFrom(const Offers& offers, std::size_t index, QWidget* parent, AppContext& app,
               const std::function<void()>& otherwise) {
  if (index == offers->size()) return otherwise();
  QMessageBox* question =
      makeQuestion(parent, tr("Recover the work?"),
                   describeRecovery(offers->at(index), app.preferences.hidesPatient()));
  question->button(QMessageBox::Cancel)->setText(tr("Not now"));
  const auto next = [=, &app] { offerFrom(offers, index + 1, parent, app, otherwise); };
  QObject::connect(question, &QDialog::finished, parent, [question, otherwise] {
    if (question->buttonRole(question->clickedButton()) != QMessageBox::AcceptRole) otherwise();
  });
  addAnswer(question, "recover", tr("Recover"), [=, &app] {
    const auto abandoned = std::make_shared<AbandonedJournal>(std::move(offers->at(index)));
    confirmUnsavedChanges(parent, app, [abandoned, &app] { app.workspaces.recover(abandoned); });
  });
  addAnswer(question, "delete-work", tr("Delete it"), [=] {
    offers->at(index).discard();
    next();
  });
  if (index + 1 < offers->size()) addAnswer(question, "older", tr("Show older work"), next);
  question->open();
}

}  // namespace

void promptSaveWorkspace(QWidget* parent, AppContext& app, bool another,
                         const std::function<void()>& then) {
  if (!another && !app.workspaces.file().empty())
    return app.workspaces.save(app.workspaces.file(), then);
  askWhereToWrite(parent, app, tr("Save the workspace"), "", {{tr("Workspace"), ".vxs"}},
                  [then, &app](const Path& path) { app.workspaces.save(path, then); });
}

bool mightLoseChanges(const AppContext& app) {
  return app.workspaces.hasUnsavedChanges() || app.draft.isModified() || app.session.isChanging();
}

void confirmUnsavedChanges(QWidget* parent, AppContext& app, const std::function<void()>& proceed) {
  if (!mightLoseChanges(app)) return proceed();
  QMessageBox* question =
      makeQuestion(parent, tr("Save the work?"), tr("The work on this scan has not been saved."));
  addAnswer(question, "save-work", tr("Save"),
            [=, &app] { promptSaveWorkspace(parent, app, false, proceed); });
  addAnswer(question, "drop-work", tr("Do not save"), proceed);
  question->open();
}

void openSafely(QWidget* parent, AppContext& app, const Path& path) {
  confirmUnsavedChanges(parent, app, [path, &app] { app.workspaces.open({path}); });
}

void askForSource(QWidget* parent, const SourceError& error, const WorkspaceManager::Retry& retry) {
  QMessageBox* question = makeQuestion(parent, tr("Where is the scan?"), toQt(error.what()));
  const auto use = [retry](const Path& path) { retry({path}); };
  addAnswer(question, "find-file", tr("Choose its file\u2026"),
            [=] { askForFile(parent, tr("Choose the scan"), use); });
  addAnswer(question, "find-folder", tr("Choose its folder\u2026"),
            [=] { askForFolder(parent, tr("Choose the scan's folder"), use); });
  if (error.kind() == SourceError::Kind::Changed) {
    addAnswer(question, "accept-changed", tr("Use it as it is"), [retry, path = error.source()] {
      retry({path, true});
    });
  }
  question->open();
}

void offerStoredLabels(QWidget* parent, const QString& message, const std::function<void()>& take) {
  QMessageBox* question = makeQuestion(parent, tr("Use the saved labels?"), message);
  question->button(QMessageBox::Cancel)->setText(tr("Use the new ones"));
  addAnswer(question, "take-saved", tr("Use the saved labels"), take);
  question->open();
}

bool offerJournalRecovery(QWidget* parent, AppContext& app,
                          const std::function<void()>& otherwise) {
  const auto goOn = [otherwise] {
    if (otherwise) otherwise();
  };
  try {
    const auto offers =
        std::make_shared<std::vector<AbandonedJournal>>(AbandonedJournal::findAll());
    offerFrom(offers, 0, parent, app, goOn);
    return !offers->empty();
  } catch (const std::exception& error) {
    Q_EMIT app.session.failed(toQt(error.what()));
    goOn();
    return true;
  }
}

}  // namespace vxs::ui
