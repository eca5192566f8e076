#pragma once

#include "ui/model/snapshot.hpp"

#include <QObject>
#include <QPointer>
#include <QString>
#include <QTimer>

#include "ui/model/catalogue.hpp"
#include "ui/model/room.hpp"
#include "ui/model/splice.hpp"
#include "volume/document/worker.hpp"
#include "volume/io/raw/guess.hpp"

class QOffscreenSurface;

namespace vxs {
class OutputFiles;
struct Provenance;
}  // namespace vxs

namespace vxs::ui {

class Workshop;

/// Called once, on the worker thread, with its OpenGL context current.
using BackendFactory = std::function<gl::Backend()>;

/// A hold that keeps `flag` from expiring.
inline std::shared_ptr<int> holdOn(std::weak_ptr<int>& flag) {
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
  // An `Answer` runs on the GUI thread, and the others on the worker.
  using Work = std::function<void(Workshop&, Progress&)>;
  using Answer = std::function<void()>;
  using Question = std::function<Answer(Workshop&, Progress&)>;
  /// Returns notices for the user.
  using Writer =
      std::function<std::vector<std::string>(Workshop&, OutputFiles&, Provenance&, Progress&)>;

  /// Waits for the engine to start, and throws an `Error` if it cannot.
  explicit Session(const BackendFactory& makeBackend);
  /// Cancels all work. Copies of the snapshot's textures must be gone by now.
  ~Session() override;

  const gl::FrameFilterFactory& frameFilter() const { return frameFilter_; }
  const QString& engineSummary() const { return engineSummary_; }
  const QString& engineReason() const { return engineReason_; }
  const Room& room() const { return *room_; }
  const Snapshot& snapshot() const { return snapshot_; }
  bool isBusy() const { return pending_ > 0; }
  /// Not busy, and with no inquiry left to answer.
  bool isIdle() const { return !isBusy() && !inquiring_ && !timeToDraw_.isActive(); }
  /// From when an entry of the history is asked for until the snapshot has it, and all work ends.
  bool isChanging() const { return changing_; }
  bool isExporting() const { return !exporting_.expired(); }
  /// How far the running work is, from 0 to 1.
  double fraction() const { return worker_.fraction().value_or(0); }

  void open(const OpenRequest& request);
  /// Opens a volume of a `listed` input, as soon as all its files have been read. `fillGaps` is
  /// the user's answer to `needsGapFilled`.
  void open(const std::shared_ptr<Catalogue>& catalogue, const std::string& identity,
            bool fillGaps = false);
  /// Has the volumes of the open input `listed` again.
  void listVolumes();
  // These four change the source, and can be undone.
  void importLabels(const Path& path);
  void setGeometry(const std::optional<glm::dvec3>& spacing,
                   const std::optional<glm::dmat3>& direction);
  void showTimePoint(std::size_t number, bool fillGaps = false);
  /// A box of the whole scan's voxels, from its files; or else all of it, or its overview.
  void showRegion(const std::optional<Box>& box);

  /// Of previews that come faster than they run, the newest wins.
  void preview(const std::optional<Step>& step);
  void preview(const Splice& change);
  void keep(const Step& step);
  // Undo and redo call a change by its `name`.
  void keep(const Splice& change, const QString& name);
  /// Appends steps that depend on the document as it is when their turn comes.
  void keep(const std::function<Steps(Workshop&, Progress&)>& decide, const QString& name);
  /// Any other `change` that makes an entry of the history.
  void commit(const QString& what, const Work& change);
  /// Enters the drawn measurements in the history, after all that was asked for so far. The user
  /// already sees them, so this cannot be cancelled.
  void keepMeasurements(const std::string& measurements, const QString& name);
  /// While this holds, the snapshot's measurements are older than the user's.
  bool isKeepingMeasurements() const { return measurementsOnTheirWay_ > 0; }
  void undo();
  void redo();

  /// Writes what the views show, a preview included.
  void exportTo(const Path& path, Role role);
  void write(const Path& path, const Writer& writer);
  /// `isExporting` holds for as long as this is held.
  std::shared_ptr<void> markExporting() { return holdOn(exporting_); }
  /// To be held by any thread that reads a scan's DICOM attributes, as that moves DCMTK's cursors.
  std::mutex& tagLock() { return tagLock_; }
  void setAnonymizing(bool on) { anonymizing_ = on; }
  bool isAnonymizing() const { return anonymizing_; }

  /// Has a question about the document answered in the background. It waits while there is work,
  /// and gives way to any that comes. It replaces the asker's earlier one, if that has not begun.
  /// The answer is true of the snapshot at the time that it runs.
  void inquire(const QObject* asker, Question question);
  /// Drops the asker's question, and stops it if it is being answered.
  void withdraw(const QObject* asker);
  /// Runs work with progress shown, after all earlier work. There may be no document.
  void post(const QString& what, const Work& work, Worker::Kind kind = Worker::Kind::Ordered);
  // These two are for work on the worker thread.
  void publish(Workshop& workshop, double seconds = 0);
  void onGuiThread(const std::function<void()>& call);
  void cancel() { worker_.cancelAll(); }

 Q_SIGNALS:
  /// Another scan is open. `changed` follows.
  void opened();
  /// The same document has other labels, another geometry or time point. `changed` follows.
  void sourceChanged();
  /// The intensities are another quantity, such as distances. `changed` follows.
  void quantityChanged();
  /// A change that will end any preview is being asked for. What is asked for now comes before it.
  void aboutToChange();
  void changed();
  /// Work began; `what` is a few words for the status bar.
  void started(const QString& what);
  void finished();
  void cancelled();
  void failed(const QString& message);
  void noticed(const QStringList& notices);
  void exported(const QString& message, const QStringList& notices);
  /// Asks for `open` again, with a layout.
  void needsRawLayout(const vxs::ui::OpenRequest& request,
                      const std::vector<vxs::RawGuess>& guesses);
  /// Many slices in a row are missing. `fill` tries again, and interpolates them.
  void needsGapFilled(const QString& gap, const std::function<void()>& fill);
  /// The user should choose a volume. `listed` follows, as often as the list changes.
  void needsVolumeChoice(const std::shared_ptr<vxs::ui::Catalogue>& catalogue);
  void listed(const vxs::ui::Catalogue* catalogue, const vxs::ui::Listing& listing);

 private:
  struct Inquiry {
    QPointer<const QObject> asker;
    Question question;
  };

  /// Posts a change to the open document, and publishes its result.
  void edit(const QString& what, const Work& change, Worker::Kind kind = Worker::Kind::Ordered);
  /// Runs `work` here, on the worker, and reports its failure. False if it was cancelled.
  bool attempt(const Work& work, Progress& progress);
  void startInquiry();
  void load(Workshop& workshop, const std::shared_ptr<Catalogue>& catalogue, VolumeReader& reader,
            bool fillGaps, Progress& progress);
  void askAbout(const LongGap& gap, const std::function<void()>& fill);
  void start(Workshop& workshop, const Steps& steps, Progress& progress);
  Catalogue::Publisher publisherFor(const std::shared_ptr<Catalogue>& catalogue);

  std::shared_ptr<QOffscreenSurface> surface_;
  std::unique_ptr<Workshop> workshop_;  ///< Made, used and destroyed on the worker thread alone.
  const Room* room_ = nullptr;          ///< The workshop's.
  QString engineSummary_;
  gl::FrameFilterFactory frameFilter_;
  QString engineReason_;
  Snapshot snapshot_;
  int pending_ = 0;
  int measurementsOnTheirWay_ = 0;
  std::deque<Inquiry> inquiries_;
  /// Inquiries wait for it after a change. On a GPU, each view would otherwise wait for one of
  /// their launches to hand the new textures back.
  QTimer timeToDraw_;
  std::shared_ptr<Progress> inquiring_;  ///< Of the one that is with the worker.
  const QObject* inquirer_ = nullptr;    ///< Its asker, unless it was withdrawn.
  std::mutex tagLock_;
  bool anonymizing_ = false;
  bool changing_ = false;
  std::weak_ptr<int> exporting_;  ///< Each export holds this until it has run.
  Worker worker_;
};

}  // namespace vxs::ui
