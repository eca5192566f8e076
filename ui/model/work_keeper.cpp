#include "ui/model/work_keeper.hpp"

#include "ui/model/measurements.hpp"
#include "ui/model/workshop.hpp"
#include "ui/text.hpp"
#include "volume/document/saved_labels.hpp"
#include "volume/document/workspace_entries.hpp"

namespace vxs::ui {
namespace {

/// Lists the source's volumes again to find its time points, unless the scan is embedded.
Input inputOf(const Workspace& work, Progress& progress) {
  if (work.holdsSource || work.link.path.empty()) return {work.link};
  const InputOptions options{.raw = work.link.options.raw};
  const auto catalogue = std::make_shared<Catalogue>(OpenRequest{work.link.path, options});
  try {
    catalogue->readHeaders(progress);
  } catch (const FileError&) {
    return {work.link};  // for example a raw file, whose layout came from its name
  }
  const auto reader = catalogue->find(work.link.identity);
  if (!reader) return {work.link};
  return {work.link, catalogue, catalogue->indexOf(*reader)};
}

/// Runs saved steps. If they fail, they are all kept switched off, and the error is returned.
std::optional<QString> replay(Steps steps, Document& document, Progress& progress) {
  const std::string name = "Run the saved steps";
  try {
    document.replace(steps, name, progress);
    return std::nullopt;
  } catch (const std::exception& error) {
    for (Step& step : steps) step.setOn(false);
    Progress unwatched;
    document.replace(steps, name, unwatched);
    return toQt(error.what());
  }
}

/// Saves the workspace, without its labels if the engine fails. Returns notices for the user.
QStringList saveWhatCanBe(const Path& path, const Workspace& work, Workshop& workshop,
                          Progress& progress) {
  try {
    Document& document = workshop.document();
    if (document.shownSteps() != document.steps()) document.setPreview(std::nullopt, progress);
    saveWorkspace(path, work, workshop.engine(), document.state(), progress);
    return {};
  } catch (const Cancelled&) {
    throw;
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    saveWorkspace(path, work, progress);
    return {WorkKeeper::tr("The steps were saved without the labels that they give: %1")
                .arg(toQt(error.what()))};
  }
}

/// Saving embeds the scan automatically if its files have changed or gone. This records that in
/// `work`, so that later saves do the same, and returns a notice for the user.
QStringList noteHeldSource(Workspace& work) {
  if (work.holdsSource || !ArchiveReader(work.file).has(entries::kSourceVoxels)) return {};
  work.holdsSource = true;
  return {
      WorkKeeper::tr("The scan's files have changed or gone since it was opened, so the "
                     "workspace holds the scan itself, with its patient details.")};
}

}  // namespace

WorkKeeper::WorkKeeper(Session& session, Scene& scene, Measurements& measurements)
    : session_(session), scene_(scene), measurements_(measurements) {
  connect(&session, &Session::opened, this, [this] {
    file_.clear();
    embeds_ = false;
    saved_ = substance();
    if (!loading_) Q_EMIT used(session_.snapshot().path);
  });
  connect(&session, &Session::changed, this, &WorkKeeper::noteChange);
  connect(&measurements, &Measurements::edited, this, &WorkKeeper::noteChange);
}

WorkKeeper::Substance WorkKeeper::substanceOf(const Workspace& work) {
  return {work.scan->labels.voxels, work.scan->grid, work.steps, work.measurements,
          work.holdsSource};
}

WorkKeeper::Substance WorkKeeper::substance() const {
  const Snapshot& document = session_.snapshot();
  return substanceOf({{}, document.scan, document.steps, measurements_.save(), {}, embeds_});
}

Workspace WorkKeeper::present() const {
  const Snapshot& document = session_.snapshot();
  return {*document.link, document.scan, document.steps, measurements_.save(), {}, embeds_, file_};
}

bool WorkKeeper::hasUnsavedWork() const {
  return !scene_.isEmpty() && !loading_ && saved_ != substance();
}

void WorkKeeper::setEmbedsSource(bool on) {
  embeds_ = on;
  noteChange();
}

void WorkKeeper::open(const OpenRequest& request) {
  if (!isWorkspaceName(request.path)) return session_.open(request);
  const auto read = [path = request.path](const SourceSearch& search, Progress& progress) {
    const WorkspaceFile file(path);
    return Stored{file.load(search, progress), file.savedLabels(progress)};
  };
  load(read, {}, request.steps, nullptr);
}

void WorkKeeper::recover(const std::shared_ptr<AbandonedWork>& work) {
  const auto read = [work](const SourceSearch& search, Progress& progress) {
    return Stored{work->restore(search, progress), std::nullopt};
  };
  load(read, {}, {}, work);
}

void WorkKeeper::load(const Reader& read, const SourceSearch& search, const Steps& more,
                      const std::shared_ptr<AbandonedWork>& abandoned) {
  // On the worker thread, use only `session`: this object may have been destroyed.
  session_.post(tr("Opening"), [=, this, &session = session_](Workshop& workshop,
                                                              Progress& progress) {
    Stored stored;
    try {
      stored = read(search, progress);
    } catch (const SourceError& error) {
      return session.onGuiThread([=, this] {
        Q_EMIT needsSource(
            error, [=, this](const SourceSearch& next) { load(read, next, more, abandoned); });
      });
    }
    const Workspace& work = stored.work;
    workshop.adopt(*work.scan, inputOf(work, progress),
                   Measurements::normalised(work.measurements).value_or(""));
    session.onGuiThread([this] { loading_ = true; });
    // Publish now, so that views and tools adapt to the scan before steps change its quantity.
    session.publish(workshop);
    const std::optional<QString> fault = replay(work.steps, workshop.document(), progress);
    session.publish(workshop);
    session.onGuiThread([=, this, asSaved = !abandoned && search.path.empty()] {
      finishLoading(work, !fault, asSaved, abandoned);
      if (fault) {
        Q_EMIT session_.failed(
            tr("The steps did not run to their end, so they are all switched off: %1").arg(*fault));
      }
    });
    if (stored.labels) {
      const std::int64_t differences =
          countDifferences(workshop.engine(), workshop.state(), *stored.labels, progress);
      session.onGuiThread(
          [this, labels = *stored.labels, differences] { offerStoredLabels(labels, differences); });
    }
    if (more.empty()) return;
    workshop.document().append(more, progress);
    session.publish(workshop);
  });
}

void WorkKeeper::finishLoading(const Workspace& work, bool whole, bool asSaved,
                               const std::shared_ptr<AbandonedWork>& abandoned) {
  const std::optional<std::string> measurements = Measurements::normalised(work.measurements);
  if (!measurements) {
    whole = false;
    Q_EMIT session_.failed(tr("The stored measurements are damaged."));
  }
  try {
    if (!work.views.empty()) scene_.restoreViews(work.views);
  } catch (const Error& error) {
    whole = false;
    Q_EMIT session_.failed(toQt(error.what()));
  }
  // A partly restored workspace forgets its path, so that Save cannot silently overwrite the file.
  file_ = whole ? work.file : Path();
  embeds_ = work.holdsSource;
  saved_ = whole && asSaved ? std::optional(substance()) : std::nullopt;
  if (saved_ && measurements) saved_->measurements = *measurements;  // later ones are unsaved
  loading_ = false;
  noteChange();
  if (!abandoned) Q_EMIT used(work.file);
  if (!abandoned || !whole) return;
  Workspace taken = present();
  taken.views = work.views;
  toJournal(
      [taken, abandoned](Journal& journal) {
        journal.record(taken);
        abandoned->discard();
      },
      Worker::Kind::Ordered);
}

void WorkKeeper::offerStoredLabels(const SavedLabels& labels, std::int64_t differences) {
  if (differences == 0) return;
  Q_EMIT labelsDiffer(toQt(describeDifferences(differences)), [&session = session_, labels] {
    session.commit(tr("Taking the saved labels"), [labels](Workshop& workshop, Progress& progress) {
      takeSavedLabels(workshop.document(), labels, progress);
    });
  });
}

void WorkKeeper::save(const Path& path, const std::function<void()>& then) {
  if (scene_.isEmpty()) return;
  Q_EMIT session_.aboutToChange();
  Workspace asked = present();
  asked.views = scene_.saveViews();
  asked.file = path;
  session_.post(tr("Saving"), [=, this, &session = session_, running = session_.markExporting(),
                               opening = session_.snapshot().opening](Workshop& workshop,
                                                                      Progress& progress) {
    const Snapshot now = workshop.snapshot();
    if (now.opening != opening) throw Error("Another scan was opened before this one was saved.");
    Workspace work = asked;
    std::tie(work.link, work.scan, work.steps) = std::tie(*now.link, now.scan, now.steps);
    work.measurements = Measurements::normalised(now.measurements).value_or("");
    const std::scoped_lock lock(session.tagLock());
    QStringList notices = saveWhatCanBe(path, work, workshop, progress);
    notices += noteHeldSource(work);
    session.onGuiThread([=, this] {
      if (work.holdsSource != asked.holdsSource) embeds_ = true;
      file_ = work.file;
      saved_ = substanceOf(work);
      noteChange();
      Q_EMIT used(work.file);
      Q_EMIT session_.exported(tr("Saved %1").arg(toQt(displayName(work.file))), notices);
      if (then) then();
    });
  });
}

void WorkKeeper::giveUp() {
  givenUp_ = true;
  toJournal([](Journal& journal) { journal.discard(); }, Worker::Kind::Latest);
}

void WorkKeeper::noteChange() {
  if (loading_ || givenUp_ || scene_.isEmpty()) return;
  std::optional<Substance> unsaved = substance();
  if (unsaved == saved_) unsaved.reset();
  const auto scan = unsaved ? session_.snapshot().scan : nullptr;
  if (unsaved != journalled_ || scan != journalledScan_) {
    std::tie(journalled_, journalledScan_) = std::tie(unsaved, scan);
    Workspace work = present();
    work.views = scene_.saveViews();
    toJournal([work, needed = unsaved.has_value()](
                  Journal& journal) { needed ? journal.record(work) : journal.discard(); },
              Worker::Kind::Latest);
  }
  Q_EMIT changed();
}

void WorkKeeper::toJournal(const std::function<void(Journal&)>& write, Worker::Kind kind) {
  scribe_.post(
      [this, write, running = holdOn(writing_)](Progress& /*progress*/) {
        QString fault;
        try {
          const std::scoped_lock lock(session_.tagLock());
          write(journal_);
        } catch (const std::exception& error) {
          fault = toQt(error.what());
        }
        QMetaObject::invokeMethod(this, [this, fault] {
          if (std::exchange(journalFails_, !fault.isEmpty()) || fault.isEmpty()) return;
          Q_EMIT session_.noticed(
              {tr("Unsaved work cannot be recovered after a crash, so save often: %1").arg(fault)});
        });
      },
      kind);
}

}  // namespace vxs::ui
