#include "ui/dialogs/work_prompts.hpp"

#include <QDateTime>
#include <QMessageBox>
#include <QPushButton>

#include "ui/dialogs/prompts.hpp"
#include "ui/text.hpp"

namespace vxs::ui {
namespace {

QString describeWork(const AbandonedWork& work, bool hidePatient) {
  const Path& path = work.file().empty() ? work.source() : work.file();
  const QString name = path.empty()
                           ? QObject::tr("the sample")
                           : (hidePatient ? QObject::tr("a scan") : toQt(displayName(path)));
  const auto time =
      QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(work.lastChange()));
  return QObject::tr("Voxelsmith ended with unsaved work on %1.\n\nSteps: %2\nLast change: %3")
      .arg(name, QString::number(work.steps().size()), time.toString("yyyy-MM-dd hh:mm"));
}

using Offers = std::shared_ptr<std::vector<AbandonedWork>>;

// NOLINTNEXTLINE(misc-no-recursion): the next offer is made from the event loop
void offerFrom(const Offers& offers, std::size_t index, QWidget* parent, Workbench& bench,
               const std::function<void()>& otherwise) {
  if (index == offers->size()) return otherwise();
  QMessageBox* question =
      makeQuestion(parent, QObject::tr("Recover the work?"),
                   describeWork(offers->at(index), bench.preferences.hidesPatient()));
  question->button(QMessageBox::Cancel)->setText(QObject::tr("Not now"));
  const auto next = [=, &bench] { offerFrom(offers, index + 1, parent, bench, otherwise); };
  QObject::connect(question, &QDialog::finished, parent, [question, otherwise] {
    if (question->buttonRole(question->clickedButton()) != QMessageBox::AcceptRole) otherwise();
  });
  addAnswer(question, "recover", QObject::tr("Recover"), [=, &bench] {
    const auto work = std::make_shared<AbandonedWork>(std::move(offers->at(index)));
    whenWorkIsSafe(parent, bench, [work, &bench] { bench.keeper.recover(work); });
  });
  addAnswer(question, "delete-work", QObject::tr("Delete it"), [=] {
    offers->at(index).discard();
    next();
  });
  if (index + 1 < offers->size())
    addAnswer(question, "older", QObject::tr("Show older work"), next);
  question->open();
}

}  // namespace

void saveWork(QWidget* parent, Workbench& bench, bool another, const std::function<void()>& then) {
  if (!another && !bench.keeper.file().empty()) return bench.keeper.save(bench.keeper.file(), then);
  askWhereToWrite(parent, bench, QObject::tr("Save the workspace"), "",
                  {{QObject::tr("Workspace"), ".vxs"}},
                  [then, &bench](const Path& path) { bench.keeper.save(path, then); });
}

bool mightLoseWork(const Workbench& bench) {
  return bench.keeper.hasUnsavedWork() || bench.draft.isModified() || bench.session.isChanging();
}

void whenWorkIsSafe(QWidget* parent, Workbench& bench, const std::function<void()>& proceed) {
  if (!mightLoseWork(bench)) return proceed();
  QMessageBox* question = makeQuestion(parent, QObject::tr("Save the work?"),
                                       QObject::tr("The work on this scan has not been saved."));
  addAnswer(question, "save-work", QObject::tr("Save"),
            [=, &bench] { saveWork(parent, bench, false, proceed); });
  addAnswer(question, "drop-work", QObject::tr("Do not save"), proceed);
  question->open();
}

void openSafely(QWidget* parent, Workbench& bench, const Path& path) {
  whenWorkIsSafe(parent, bench, [path, &bench] { bench.keeper.open({path}); });
}

void askForSource(QWidget* parent, const SourceError& error, const WorkKeeper::Retry& retry) {
  QMessageBox* question =
      makeQuestion(parent, QObject::tr("Where is the scan?"), toQt(error.what()));
  const auto use = [retry](const Path& path) { retry({path}); };
  addAnswer(question, "find-file", QObject::tr("Choose its file\u2026"),
            [=] { askForFile(parent, QObject::tr("Choose the scan"), use); });
  addAnswer(question, "find-folder", QObject::tr("Choose its folder\u2026"),
            [=] { askForFolder(parent, QObject::tr("Choose the scan's folder"), use); });
  if (error.kind() == SourceError::Kind::Changed) {
    addAnswer(question, "accept-changed", QObject::tr("Use it as it is"),
              [retry, path = error.source()] {
                retry({path, true});
              });
  }
  question->open();
}

void offerStoredLabels(QWidget* parent, const QString& message, const std::function<void()>& take) {
  QMessageBox* question = makeQuestion(parent, QObject::tr("Use the saved labels?"), message);
  question->button(QMessageBox::Cancel)->setText(QObject::tr("Keep the new ones"));
  addAnswer(question, "take-saved", QObject::tr("Use the saved labels"), take);
  question->open();
}

bool offerAbandonedWork(QWidget* parent, Workbench& bench, const std::function<void()>& otherwise) {
  const auto goOn = [otherwise] {
    if (otherwise) otherwise();
  };
  try {
    const auto offers = std::make_shared<std::vector<AbandonedWork>>(AbandonedWork::findAll());
    offerFrom(offers, 0, parent, bench, goOn);
    return !offers->empty();
  } catch (const std::exception& error) {
    Q_EMIT bench.session.failed(toQt(error.what()));
    goOn();
    return true;
  }
}

}  // namespace vxs::ui
