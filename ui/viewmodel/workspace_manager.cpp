#include "ui/viewmodel/workspace_manager.hpp"

#include "ui/session/document_host.hpp"
#include "ui/viewmodel/measurements.hpp"
#include "ui/widgets/text.hpp"
#include "volume/document/saved_labels.hpp"
#include "volume/document/workspace_entries.hpp"

namespace vxs::ui {
namespace {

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
QStringList saveWithFallback(const Path& path, const Workspace& workspace, DocumentHost& host,
                             Progress& progress) {
  try {
    Document& document = host.document();
    if (document.shownSteps() != document.steps()) document.setPreview(std::nullopt, progress);
    saveWorkspace(path, workspace, host.engine(), document.state(), progress);
    return {};
  } catch (const Cancelled&) {
    throw;
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    saveWorkspace(path, workspace, progress);
    return {
        tr("The steps were saved without the labels that they give: %1").arg(toQt(error.what()))};
  }
}

/// Saving embeds the scan automatically if its files have changed or gone. This records that in
/// `workspace`, so that later saves do the same, and returns a notice for the user.
QStringList noteEmbeddedSource(Workspace& workspace) {
  if (workspace.holdsSource) return {};
  const ArchiveReader archive(workspace.file);
  QStringList notices;
  for (const auto& [name, image] : workspace.scan->images) {
    if (archive.has(entries::folderOf(name) + entries::kVoxels))
      notices << tr("The files of %1 have changed or gone, so the workspace holds that image "
                    "itself, with its patient details.")
                     .arg(toQt(name));
  }
  workspace.holdsSource = archive.has(entries::folderOf(kScanName) + entries::kVoxels);
  if (workspace.holdsSource)
    notices << tr(
        "The scan's files have changed or gone since it was opened, so the workspace holds the "
        "scan itself, with its patient details.");
  return notices;
}

}  // namespace

WorkspaceManager::WorkspaceManager(Session& session, SourceController& sources,
                                   ExportController& exports, Scene& scene,
                                   Measurements& measurements)
    : session_(session),
      sources_(sources),
      exports_(exports),
      scene_(scene),
      measurements_(measurements) {
  connect(&session, &Session::opened, this, [this] {
    file_.clear();
    embeds_ = false;
    saved_ = savedState();
    if (!loading_) Q_EMIT used(session_.snapshot().path);
  });
  connect(&session, &Session::changed, this, &WorkspaceManager::noteChange);
  connect(&measurements, &Measurements::edited, this, &WorkspaceManager::noteChange);
}

WorkspaceManager::SavedState WorkspaceManager::savedStateOf(const Workspace& workspace) {
  SavedState state{
      {}, {}, workspace.scan->grid, workspace.steps, workspace.measurements, workspace.holdsSource};
  for (const HostLayer& layer : allImportedLabels(*workspace.scan).layers)
    state.importedLabels.push_back(layer.voxels);
  for (const auto& [name, image] : workspace.scan->images) state.images[name] = image.link->path;
  return state;
}

WorkspaceManager::SavedState WorkspaceManager::savedState() const {
  const Snapshot& document = session_.snapshot();
  return savedStateOf({{}, document.scan, document.steps, measurements_.save(), {}, embeds_});
}

Workspace WorkspaceManager::present() const {
  const Snapshot& document = session_.snapshot();
  return {*document.link, document.scan, document.steps, measurements_.save(), {}, embeds_, file_};
}

bool WorkspaceManager::hasUnsavedChanges() const {
  return !scene_.isEmpty() && !loading_ && saved_ != savedState();
}

void WorkspaceManager::setEmbedsSource(bool on) {
  embeds_ = on;
  noteChange();
}

void WorkspaceManager::open(const OpenRequest& request) {
  if (!isWorkspaceName(request.path)) return sources_.open(request);
  const auto read = [path = request.path](const SourceSearch& search, Progress& progress) {
    const WorkspaceFile file(path);
    return Stored{file.load(search, progress), file.savedLabels(progress)};
  };
  load(read, {}, request.steps, nullptr);
}

void WorkspaceManager::recover(const std::shared_ptr<AbandonedJournal>& workspace) {
  const auto read = [workspace](const SourceSearch& search, Progress& progress) {
    return Stored{workspace->restore(search, progress), std::nullopt};
  };
  load(read, {}, {}, workspace);
}

void WorkspaceManager::load(const Reader& read, const SourceSearch& search, const Steps& more,
                            const std::shared_ptr<AbandonedJournal>& abandoned) {
  // On the worker thread, use only `session`: this object may have been destroyed.
  session_.post(tr("Opening"), [=, this, &session = session_](DocumentHost& host,
                                                              Progress& progress) {
    Stored stored;
    try {
      stored = read(search, progress);
    } catch (const SourceError& error) {
      return session.onGuiThread([=, this] {
        Q_EMIT needsSource(error, [=, this](const SourceChoice& choice) {
          SourceSearch next = search;
          next[error.image()] = choice;
          load(read, next, more, abandoned);
        });
      });
    }
    const Workspace& workspace = stored.workspace;
    host.adopt(DocumentSource::of(workspace, progress),
               Measurements::normalised(workspace.measurements).value_or(""));
    session.onGuiThread([this] { loading_ = true; });
    // Publish now, so that views and tools adapt to the scan before steps replace its values.
    session.publish(host);
    const std::optional<QString> errorMessage = replay(workspace.steps, host.document(), progress);
    session.publish(host);
    session.onGuiThread([=, this, asSaved = !abandoned && search.empty()] {
      finishLoading(workspace, !errorMessage, asSaved, abandoned);
      if (errorMessage) {
        Q_EMIT session_.failed(
            tr("The steps did not run to their end, so they are all switched off: %1")
                .arg(*errorMessage));
      }
    });
    if (stored.labels) {
      const std::int64_t differences =
          countDifferences(host.engine(), host.state(), *stored.labels, progress);
      session.onGuiThread(
          [this, labels = *stored.labels, differences] { offerStoredLabels(labels, differences); });
    }
    if (more.empty()) return;
    host.document().append(more, progress);
    session.publish(host);
  });
}

void WorkspaceManager::finishLoading(const Workspace& workspace, bool whole, bool asSaved,
                                     const std::shared_ptr<AbandonedJournal>& abandoned) {
  const std::optional<std::string> measurements = Measurements::normalised(workspace.measurements);
  if (!measurements) {
    whole = false;
    Q_EMIT session_.failed(tr("The stored measurements are damaged."));
  }
  try {
    if (!workspace.views.empty()) scene_.restoreViews(workspace.views);
  } catch (const Error& error) {
    whole = false;
    Q_EMIT session_.failed(toQt(error.what()));
  }
  // A partly restored workspace forgets its path, so that Save cannot silently overwrite the file.
  file_ = whole ? workspace.file : Path();
  embeds_ = workspace.holdsSource;
  saved_ = whole && asSaved ? std::optional(savedState()) : std::nullopt;
  if (saved_ && measurements) saved_->measurements = *measurements;  // later edits are unsaved
  loading_ = false;
  noteChange();
  if (!abandoned) Q_EMIT used(workspace.file);
  if (!abandoned || !whole) return;
  Workspace taken = present();
  taken.views = workspace.views;
  toJournal(
      [taken, abandoned](Journal& journal) {
        journal.record(taken);
        abandoned->discard();
      },
      Worker::Kind::Ordered);
}

void WorkspaceManager::offerStoredLabels(const SavedLabels& labels, std::int64_t differences) {
  if (differences == 0) return;
  Q_EMIT labelsDiffer(toQt(describeDifferences(differences)), [&session = session_, labels] {
    session.commit(tr("Taking the saved labels"), [labels](DocumentHost& host, Progress& progress) {
      restoreSavedLabels(host.document(), labels, progress);
    });
  });
}

void WorkspaceManager::save(const Path& path, const std::function<void()>& then) {
  if (scene_.isEmpty()) return;
  Q_EMIT session_.aboutToChange();
  Workspace asked = present();
  asked.views = scene_.saveViews();
  asked.file = path;
  session_.post(tr("Saving"), [=, this, &session = session_, running = exports_.markExporting(),
                               opening = session_.snapshot().opening](DocumentHost& host,
                                                                      Progress& progress) {
    const Snapshot now = host.snapshot();
    if (now.opening != opening) throw Error("Another scan was opened before this one was saved.");
    Workspace workspace = asked;
    std::tie(workspace.link, workspace.scan, workspace.steps) =
        std::tie(*now.link, now.scan, now.steps);
    workspace.measurements = Measurements::normalised(now.measurements).value_or("");
    const std::scoped_lock lock(session.tagLock());
    QStringList notices = saveWithFallback(path, workspace, host, progress);
    notices += noteEmbeddedSource(workspace);
    session.onGuiThread([=, this] {
      if (workspace.holdsSource != asked.holdsSource) embeds_ = true;
      file_ = workspace.file;
      saved_ = savedStateOf(workspace);
      noteChange();
      Q_EMIT used(workspace.file);
      Q_EMIT exports_.exported(tr("Saved %1").arg(toQt(displayName(workspace.file))), notices);
      if (then) then();
    });
  });
}

void WorkspaceManager::discardJournal() {
  givenUp_ = true;
  toJournal([](Journal& journal) { journal.discard(); }, Worker::Kind::Latest);
}

void WorkspaceManager::noteChange() {
  if (loading_ || givenUp_ || scene_.isEmpty()) return;
  std::optional<SavedState> unsaved = savedState();
  if (unsaved == saved_) unsaved.reset();
  const auto scan = unsaved ? session_.snapshot().scan : nullptr;
  if (unsaved != journalled_ || scan != journalledScan_) {
    std::tie(journalled_, journalledScan_) = std::tie(unsaved, scan);
    Workspace workspace = present();
    workspace.views = scene_.saveViews();
    toJournal([workspace, needed = unsaved.has_value()](
                  Journal& journal) { needed ? journal.record(workspace) : journal.discard(); },
              Worker::Kind::Latest);
  }
  Q_EMIT changed();
}

void WorkspaceManager::toJournal(const std::function<void(Journal&)>& write, Worker::Kind kind) {
  journalWorker_.post(
      [this, write, running = acquireToken(writing_)](Progress& /*progress*/) {
        QString errorMessage;
        try {
          const std::scoped_lock lock(session_.tagLock());
          write(journal_);
        } catch (const std::exception& error) {
          errorMessage = toQt(error.what());
        }
        QMetaObject::invokeMethod(this, [this, errorMessage] {
          if (std::exchange(journalFails_, !errorMessage.isEmpty()) || errorMessage.isEmpty())
            return;
          Q_EMIT session_.noticed(
              {tr("Unsaved work cannot be recovered after a crash, so save often: %1")
                   .arg(errorMessage)});
        });
      },
      kind);
}

}  // namespace vxs::ui
