#pragma once

#include "ui/session/snapshot.hpp"

#include <QObject>
#include <QPointer>
#include <QString>
#include <QTimer>

#include "ui/session/splice.hpp"
#include "volume/core/worker.hpp"
#include "volume/pipeline/memory_policy.hpp"

class QOffscreenSurface;

namespace vxs::ui {

class DocumentHost;

/// Creates the backend. It is called once, on the worker thread, with an OpenGL context current.
using BackendFactory = std::function<gl::Backend()>;

/// Returns a shared token. `flag` expires only when all such tokens have been released.
inline std::shared_ptr<int> acquireToken(std::weak_ptr<int>& flag) {
  std::shared_ptr<int> hold = flag.lock();
  if (!hold) flag = hold = std::make_shared<int>();
  return hold;
}

/// The GUI thread's handle on the document, which lives on a worker thread with the engine. Every
/// request returns at once and is answered by signals. One that fails leaves the document as it
/// was.
class Session : public QObject {
  Q_OBJECT

 public:
  // A `QueryCallback` runs on the GUI thread; a `Job` and a `Query` run on the worker thread.
  using Job = std::function<void(DocumentHost&, Progress&)>;
  using QueryCallback = std::function<void()>;
  using Query = std::function<QueryCallback(DocumentHost&, Progress&)>;

  /// Waits for the engine to start, and throws an `Error` if it cannot.
  explicit Session(const BackendFactory& makeBackend);
  /// Cancels all work. Copies of the snapshot's textures must be gone by now.
  ~Session() override;

  const gl::FrameFilterFactory& frameFilter() const { return frameFilter_; }
  const QString& engineSummary() const { return engineSummary_; }
  const QString& engineReason() const { return engineReason_; }
  const MemoryPolicy& memoryPolicy() const { return *memoryPolicy_; }
  const Snapshot& snapshot() const { return snapshot_; }
  /// The image that tools, tables and new steps work on. It is always one of the snapshot's.
  const std::string& chosenImage() const { return chosenImage_; }
  const IntensitySummary& chosenValues() const { return snapshot_.valuesOf(chosenImage_); }
  void chooseImage(const std::string& name);
  bool isBusy() const { return pending_ > 0; }
  /// Whether no job or background query is running, and the pause for drawing is over.
  bool isIdle() const { return !isBusy() && !runningQuery_ && !drawDelay_.isActive(); }
  /// True from the request of an undoable change until all queued jobs have ended.
  bool isChanging() const { return changing_; }
  /// The progress of the running job, from 0 to 1.
  double fraction() const { return worker_.fraction().value_or(0); }

  /// Shows a step's result without keeping it. A newer preview supersedes an unfinished one.
  void preview(const std::optional<Step>& step);
  void preview(const Splice& change);
  void keep(const Step& step);
  // Applies a change to the step list. `name` labels it in the Undo and Redo commands.
  void keep(const Splice& change, const QString& name);
  /// Appends the steps that `decide` derives from the document when this job reaches the worker.
  void keep(const std::function<Steps(DocumentHost&, Progress&)>& decide, const QString& name);
  /// Appends `steps` and previews `last` after them. The views go straight to that preview.
  void keepAndPreview(const Steps& steps, const Step& last, const QString& name);
  /// Queues an arbitrary `change` to the document that adds an undo entry.
  void commit(const QString& what, const Job& change);
  /// Records the drawn measurements in the undo history, after all queued jobs. The user already
  /// sees them, so this cannot be cancelled.
  void keepMeasurements(const std::string& measurements, const QString& name);
  /// True while the snapshot's measurements lag behind those that the user sees.
  bool isKeepingMeasurements() const { return pendingMeasurements_ > 0; }
  void undo();
  void redo();

  /// A thread must hold this to read a scan's DICOM attributes, as reading moves DCMTK's cursors.
  std::mutex& tagLock() { return tagLock_; }

  /// Queues a low-priority, read-only query on the document. It waits for jobs, is interrupted by
  /// new ones, and replaces any waiting query from `requester`. Its callback runs on the GUI
  /// thread, with a result that matches the snapshot at that time.
  void postQuery(const QObject* requester, Query query);
  /// Drops the query that `requester` has queued, and cancels it if it is running.
  void cancelQuery(const QObject* requester);
  /// Queues a job that shows its progress. The job must allow for there being no document.
  void post(const QString& what, const Job& job, Worker::Kind kind = Worker::Kind::Ordered);
  // Jobs on the worker thread call these two to send a snapshot or a callback to the GUI thread.
  void publish(DocumentHost& host, double seconds = 0);
  void onGuiThread(const std::function<void()>& call);
  void cancel() { worker_.cancelAll(); }
  /// Cancels all jobs and queries, and blocks until the worker thread is idle.
  void cancelAndWait();

 Q_SIGNALS:
  /// Another scan has been opened. `changed` is emitted next.
  void opened();
  /// The document's imported labels, geometry, region or time point changed. `changed` follows.
  void sourceChanged();
  /// The intensities now hold another quantity, such as distances. `changed` is emitted next.
  void quantityChanged();
  /// `chosenImage` has changed, or holds another quantity.
  void imageChosen();
  /// A change that ends any preview is about to be queued. Jobs queued by a slot run first.
  void aboutToChange();
  void changed();
  /// A job has started; `what` is a short description for the status bar.
  void started(const QString& what);
  void finished();
  void cancelled();
  void failed(const QString& message);
  void noticed(const QStringList& notices);

 private:
  struct PendingQuery {
    QPointer<const QObject> requester;
    Query query;
  };

  /// Posts a change to the open document, and publishes its result.
  void edit(const QString& what, const Job& change, Worker::Kind kind = Worker::Kind::Ordered);
  /// Runs `job` on the calling worker thread, and reports errors. Returns false if cancelled.
  bool tryRun(const Job& job, Progress& progress);
  void startNextQuery();

  std::shared_ptr<QOffscreenSurface> surface_;
  std::unique_ptr<DocumentHost> host_;  ///< Only the worker thread makes, uses and destroys it.
  const MemoryPolicy* memoryPolicy_ = nullptr;  ///< Owned by `host_`.
  QString engineSummary_;
  gl::FrameFilterFactory frameFilter_;
  QString engineReason_;
  Snapshot snapshot_;
  std::string chosenImage_ = kScanName;
  int pending_ = 0;
  int pendingMeasurements_ = 0;
  std::deque<PendingQuery> queries_;
  /// Delays background queries after a change, so that the views draw first. On a GPU, each view
  /// would otherwise wait for a query's kernel launch before it gets the new textures.
  QTimer drawDelay_;
  std::shared_ptr<Progress> runningQuery_;  ///< The progress of the running query, or null.
  const QObject* runningRequester_ =
      nullptr;  ///< The running query's requester; null if cancelled.
  std::mutex tagLock_;
  bool changing_ = false;
  std::atomic<bool> isUnpublished_ =
      false;  ///< Whether the document is ahead of the last snapshot.
  Worker worker_;
};

}  // namespace vxs::ui
