#pragma once

#include "ui/model/scene.hpp"

#include "volume/document/journal.hpp"

namespace vxs::ui {

class Measurements;

/// Saves and opens workspaces, knows whether there is unsaved work, and keeps that in a journal.
/// The journal has its own thread, so that neither it nor a long step waits for the other.
class WorkKeeper : public QObject {
  Q_OBJECT

 public:
  using Retry = std::function<void(const SourceSearch&)>;

  WorkKeeper(Session& session, Scene& scene, Measurements& measurements);

  /// Steps, measurements, imported labels or a geometry that no file has. Views do not count.
  bool hasUnsavedWork() const;
  /// The workspace that was opened or last saved; or empty.
  const Path& file() const { return file_; }
  bool embedsSource() const { return embeds_; }
  void setEmbedsSource(bool on);

  /// A workspace, or any other input.
  void open(const OpenRequest& request);
  void recover(const std::shared_ptr<AbandonedWork>& work);
  /// `then` is called only if it succeeds.
  void save(const Path& path, const std::function<void()>& then = {});
  /// Removes the journal for good, as the user has agreed to close without what is unsaved.
  void giveUp();
  /// Whether all changes so far are on the disk.
  bool isJournalled() const { return writing_.expired(); }

 Q_SIGNALS:
  /// The file, or whether there is unsaved work, may be different.
  void changed();
  /// An input or a workspace was opened or saved.
  void used(const vxs::Path& path);
  void needsSource(const vxs::SourceError& error, const vxs::ui::WorkKeeper::Retry& retry);
  /// `take` makes the stored labels the document's.
  void labelsDiffer(const QString& message, const std::function<void()>& take);

 private:
  /// What must be the same for work to count as saved.
  struct Substance {
    std::shared_ptr<const HostVolume> importedLabels;
    Grid grid;
    Steps steps;
    std::string measurements;
    bool embeds = false;

    friend bool operator==(const Substance&, const Substance&) = default;
  };

  /// A workspace file or abandoned work, as the worker reads it.
  struct Stored {
    Workspace work;
    std::optional<SavedLabels> labels;
  };
  using Reader = std::function<Stored(const SourceSearch&, Progress&)>;

  static Substance substanceOf(const Workspace& work);
  Substance substance() const;
  /// Without the views.
  Workspace present() const;
  void load(const Reader& read, const SourceSearch& search, const Steps& more,
            const std::shared_ptr<AbandonedWork>& abandoned);
  /// The window's part of `load`. Work that is not `whole` has its steps switched off.
  void finishLoading(const Workspace& work, bool whole, bool asSaved,
                     const std::shared_ptr<AbandonedWork>& abandoned);
  void offerStoredLabels(const SavedLabels& labels, std::int64_t differences);
  void noteChange();
  void toJournal(const std::function<void(Journal&)>& write, Worker::Kind kind);

  Session& session_;
  Scene& scene_;
  Measurements& measurements_;
  Path file_;
  bool embeds_ = false;
  bool loading_ = false;
  bool givenUp_ = false;
  bool journalFails_ = false;
  std::optional<Substance> saved_;
  std::optional<Substance> journalled_;
  std::shared_ptr<const Scan> journalledScan_;
  std::weak_ptr<int> writing_;  ///< Each job of the journal holds this until it has run.
  Journal journal_;
  Worker scribe_;
};

}  // namespace vxs::ui
