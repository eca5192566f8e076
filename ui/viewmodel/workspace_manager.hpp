#pragma once

#include "ui/viewmodel/scene.hpp"

#include "ui/session/export_controller.hpp"
#include "ui/session/source_controller.hpp"
#include "volume/document/journal.hpp"

namespace vxs::ui {

class Measurements;

/// Saves and opens workspaces, tracks unsaved changes, and writes them to a crash-recovery journal.
/// The journal has its own thread, so that it and a long step never wait for each other.
class WorkspaceManager : public QObject {
  Q_OBJECT

 public:
  using Retry = std::function<void(const SourceChoice&)>;

  WorkspaceManager(Session& session, SourceController& sources, ExportController& exports,
                   Scene& scene, Measurements& measurements);

  /// Whether steps, measurements, images, imported labels or geometry are unsaved. Views do not
  /// count.
  bool hasUnsavedChanges() const;
  /// The workspace that was opened or last saved; or empty.
  const Path& file() const { return file_; }
  bool embedsSource() const { return embeds_; }
  void setEmbedsSource(bool on);

  /// Opens a workspace file, or a scan in any format.
  void open(const OpenRequest& request);
  void recover(const std::shared_ptr<AbandonedJournal>& workspace);
  /// Saves the workspace in the background, and calls `then` only on success.
  void save(const Path& path, const std::function<void()>& then = {});
  /// Deletes the journal and stops journalling, once the user has agreed to close the window.
  void discardJournal();
  /// Whether all queued writes to the journal have finished.
  bool isJournalled() const { return writing_.expired(); }

 Q_SIGNALS:
  /// `file` or `hasUnsavedChanges` may have changed.
  void changed();
  /// An input or a workspace was opened or saved.
  void used(const vxs::Path& path);
  void needsSource(const vxs::SourceError& error, const vxs::ui::WorkspaceManager::Retry& retry);
  /// Replaying the steps gave other labels than were saved. Calling `take` restores the saved ones.
  void labelsDiffer(const QString& message, const std::function<void()>& take);

 private:
  /// The parts of a document that are compared to detect unsaved changes.
  struct SavedState {
    std::vector<std::shared_ptr<const HostVolume>> importedLabels;
    std::map<std::string, Path> images;
    Grid grid;
    Steps steps;
    std::string measurements;
    bool embeds = false;

    friend bool operator==(const SavedState&, const SavedState&) = default;
  };

  /// A workspace as the worker reads it from a file or from a crash-recovery journal.
  struct Stored {
    Workspace workspace;
    std::optional<SavedLabels> labels;
  };
  using Reader = std::function<Stored(const SourceSearch&, Progress&)>;

  static SavedState savedStateOf(const Workspace& workspace);
  SavedState savedState() const;
  /// Returns the current workspace, without its view settings.
  Workspace present() const;
  void load(const Reader& read, const SourceSearch& search, const Steps& more,
            const std::shared_ptr<AbandonedJournal>& abandoned);
  /// The GUI thread's part of `load`. `whole` is false if the steps failed and were switched off.
  void finishLoading(const Workspace& workspace, bool whole, bool asSaved,
                     const std::shared_ptr<AbandonedJournal>& abandoned);
  void offerStoredLabels(const SavedLabels& labels, std::int64_t differences);
  void noteChange();
  void toJournal(const std::function<void(Journal&)>& write, Worker::Kind kind);

  Session& session_;
  SourceController& sources_;
  ExportController& exports_;
  Scene& scene_;
  Measurements& measurements_;
  Path file_;
  bool embeds_ = false;
  bool loading_ = false;
  bool givenUp_ = false;
  bool journalFails_ = false;
  std::optional<SavedState> saved_;
  std::optional<SavedState> journalled_;
  std::shared_ptr<const Scan> journalledScan_;
  std::weak_ptr<int> writing_;  ///< Each queued journal write holds this token until it has run.
  Journal journal_;
  Worker journalWorker_;
};

}  // namespace vxs::ui
