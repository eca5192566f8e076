#pragma once

#include "gl/textures/presenter.hpp"

#include <QObject>
#include <QString>

#include "ui/model/catalogue.hpp"
#include "volume/document/worker.hpp"
#include "volume/engine/overview.hpp"
#include "volume/io/raw/guess.hpp"

class QOffscreenSurface;

namespace vxs::ui {

/// Called once, on the worker thread, with its OpenGL context current.
using BackendFactory = std::function<gl::Backend()>;

/// The document as the GUI thread may see it: a copy, made after each change.
struct Snapshot {
  std::shared_ptr<const Scan> scan;  ///< Null until one is open.
  Path path;
  Overview values;  ///< Of the source, or of the quantity that steps have derived from it.
  std::vector<std::string> notices;  ///< From the steps.
  std::vector<Measure> measures;
  Steps steps;
  std::optional<Step> preview;
  bool canUndo = false;
  bool canRedo = false;
  gl::ShownState shown;
  double seconds = 0;                    ///< What the last change took.
  std::shared_ptr<Catalogue> catalogue;  ///< Null unless the input has other volumes too.
};

/// The GUI thread's handle on the document, which lives on a worker thread with the engine. Every
/// request returns at once and is answered by signals. One that fails leaves the document as it
/// was.
class Session : public QObject {
  Q_OBJECT

 public:
  /// Waits for the engine to start, and throws an `Error` if it cannot.
  explicit Session(const BackendFactory& makeBackend);
  /// Cancels all work. Copies of the snapshot's textures must be gone by now.
  ~Session() override;

  const gl::FrameFilterFactory& frameFilter() const { return frameFilter_; }
  const QString& engineSummary() const { return engineSummary_; }
  const QString& engineReason() const { return engineReason_; }
  const Snapshot& snapshot() const { return snapshot_; }
  bool isBusy() const { return pending_ > 0; }
  bool isExporting() const { return !exporting_.expired(); }
  /// How far the running work is, from 0 to 1.
  double fraction() const { return worker_.fraction().value_or(0); }

  void open(const OpenRequest& request);
  /// Opens a volume of a `listed` input, as soon as all its files have been read.
  void open(const std::shared_ptr<Catalogue>& catalogue, const std::string& identity);
  /// Has the volumes of the open input `listed` again.
  void listVolumes();
  // These two change the source, and can be undone.
  void importLabels(const Path& path);
  void setGeometry(const std::optional<glm::dvec3>& spacing,
                   const std::optional<glm::dmat3>& direction);
  /// Of previews that come faster than they run, the newest wins.
  void preview(const std::optional<Step>& step);
  void keep(const Step& step);
  void undo();
  void redo();
  /// Writes what the views show, a preview included.
  void exportTo(const Path& path, Role role);
  void setAnonymizing(bool on) { anonymizing_ = on; }
  void cancel() { worker_.cancelAll(); }

 Q_SIGNALS:
  /// Another scan is open. `changed` follows.
  void opened();
  /// The same scan has other labels or another geometry. `changed` follows.
  void sourceChanged();
  /// The intensities are another quantity, such as distances. `changed` follows.
  void quantityChanged();
  void changed();
  /// Work began; `what` is a few words for the status bar.
  void started(const QString& what);
  void finished();
  void cancelled();
  void failed(const QString& message);
  void exported(const QString& message, const QStringList& notices);
  /// Asks for `open` again, with a layout.
  void needsRawLayout(const vxs::ui::OpenRequest& request,
                      const std::vector<vxs::RawGuess>& guesses);
  /// The user should choose a volume. `listed` follows, as often as the list changes.
  void needsVolumeChoice(const std::shared_ptr<vxs::ui::Catalogue>& catalogue);
  void listed(const vxs::ui::Catalogue* catalogue, const vxs::ui::Listing& listing);

 private:
  struct Workshop;
  using Work = std::function<void(Workshop&, Progress&)>;

  void post(const QString& what, const Work& work, Worker::Kind kind = Worker::Kind::Ordered);
  /// Posts a change to the open document, and publishes its result.
  void edit(const QString& what, const Work& change, Worker::Kind kind = Worker::Kind::Ordered);
  void publish(Workshop& workshop, double seconds);
  void load(Workshop& workshop, const std::shared_ptr<Catalogue>& catalogue, VolumeReader& reader,
            Progress& progress);
  void start(Workshop& workshop, const Steps& steps, Progress& progress);
  Catalogue::Publisher publisherFor(const std::shared_ptr<Catalogue>& catalogue);
  void onGuiThread(const std::function<void()>& call);

  std::shared_ptr<QOffscreenSurface> surface_;
  std::unique_ptr<Workshop> workshop_;  ///< Made, used and destroyed on the worker thread alone.
  QString engineSummary_;
  gl::FrameFilterFactory frameFilter_;
  QString engineReason_;
  Snapshot snapshot_;
  int pending_ = 0;
  bool anonymizing_ = false;
  std::weak_ptr<int> exporting_;  ///< Each export holds this until it has run.
  Worker worker_;
};

}  // namespace vxs::ui
