#include "ui/model/session.hpp"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <future>

#include "ui/model/shared_context.hpp"
#include "ui/text.hpp"
#include "volume/core/phantom.hpp"
#include "volume/document/document.hpp"
#include "volume/io/labels.hpp"
#include "volume/io/output/export.hpp"

namespace vxs::ui {
namespace {

/// Runs `job` on the worker and waits for it. What it throws is thrown here.
void runAndWait(Worker& worker, const std::function<void()>& job) {
  const auto task = std::make_shared<std::packaged_task<void()>>(job);
  std::future<void> done = task->get_future();
  worker.post([task](Progress& /*progress*/) { (*task)(); });
  done.get();
}

void addLabels(Scan& scan, const Path& path, std::vector<Path>& inputs, Progress& progress) {
  const auto labels = findLabels(path, scan.grid.size, progress);
  attachLabels(scan, *labels, progress);
  std::ranges::copy(labels->header().files, std::back_inserter(inputs));
}

}  // namespace

struct Session::Workshop {
  Workshop(QOffscreenSurface& surface, const BackendFactory& makeBackend)
      : context(surface), backend(makeBackend()) {}

  void adopt(Scan scan, const Path& from, std::vector<Path> files,
             std::shared_ptr<Catalogue> others) {
    // The rest is for the step that runs, the textures, and other programs.
    const std::size_t checkpointBudget = backend.engine->capacity() / 3;
    document =
        std::make_unique<Document>(*backend.engine, std::make_shared<const Scan>(std::move(scan)),
                                   checkpointBudget, [this](const State& state) { show(state); });
    path = from;
    inputs = std::move(files);
    catalogue = std::move(others);
    exported.reset();
  }

  void show(const State& state) {
    // A filter does not change the overview, so that the picture's contrast holds under a slider.
    const bool another =
        state.source->voxels != overviewed.lock() || state.derivation != derivation;
    Progress unwatched;
    const Overview next = another ? overviewOf(*backend.engine, state, unwatched) : values;
    shown = backend.presenter->present(state);
    std::tie(values, overviewed, derivation) =
        std::tie(next, state.source->voxels, state.derivation);
    quantityIsNew = quantityIsNew || another;
  }

  /// Exports of one source share a study, so that a SEG can refer to the series before it.
  Provenance provenance(bool anonymize) const {
    Provenance next(*document->scan(), anonymize);
    if (exported && exported->anonymous == anonymize && exportedGrid == document->scan()->grid)
      next.study = *exported;
    next.steps = linesOf(document->steps());
    if (const auto& step = document->preview()) next.steps.push_back(step->text());
    return next;
  }

  SharedContext context;
  gl::Backend backend;
  gl::ShownState shown;
  std::unique_ptr<Document> document;
  Overview values;
  std::weak_ptr<const HostVolume> overviewed;
  std::string derivation;
  bool quantityIsNew = false;  ///< Since the last snapshot.
  Path path;
  std::vector<Path> inputs;
  std::shared_ptr<Catalogue> catalogue;
  std::optional<dicom::Study> exported;
  Grid exportedGrid;
};

Session::Session(const BackendFactory& makeBackend) : surface_(SharedContext::makeSurface()) {
  runAndWait(worker_, [&] {
    workshop_ = std::make_unique<Workshop>(*surface_, makeBackend);
    frameFilter_ = workshop_->backend.makeFrameFilter;
    engineSummary_ = toQt(workshop_->backend.summary);
    engineReason_ = toQt(workshop_->backend.reason);
  });
}

Session::~Session() {
  worker_.cancelAll();
  runAndWait(worker_, [] {});
  // Snapshots hold textures, which must go before the worker's context does.
  QCoreApplication::removePostedEvents(this);
  snapshot_ = {};
  runAndWait(worker_, [this] { workshop_.reset(); });
}

void Session::open(const OpenRequest& request) {
  post(tr("Opening"), [this, request](Workshop& workshop, Progress& progress) {
    if (request.path.empty()) {
      workshop.adopt(makePhantom(kDefaultPhantomSize, progress), {}, {}, nullptr);
      return start(workshop, request.steps, progress);
    }
    const auto catalogue = std::make_shared<Catalogue>(request);
    try {
      if (const auto reader = catalogue->search(progress, publisherFor(catalogue)))
        load(workshop, catalogue, *reader, progress);
    } catch (const UnknownFormat&) {
      onGuiThread([this, request, guesses = guessRawLayouts(request.path, progress)] {
        Q_EMIT needsRawLayout(request, guesses);
      });
    }
  });
}

void Session::open(const std::shared_ptr<Catalogue>& catalogue, const std::string& identity) {
  post(tr("Opening"), [this, catalogue, identity](Workshop& workshop, Progress& progress) {
    if (const auto reader = catalogue->find(identity)) load(workshop, catalogue, *reader, progress);
  });
}

void Session::listVolumes() {
  if (!snapshot_.catalogue) return;
  snapshot_.catalogue->unwatched = false;
  post(tr("Listing"),
       [this, catalogue = snapshot_.catalogue](Workshop& /*workshop*/, Progress& progress) {
         catalogue->illustrate(progress, publisherFor(catalogue));
       });
}

Catalogue::Publisher Session::publisherFor(const std::shared_ptr<Catalogue>& catalogue) {
  return [this, catalogue, asked = false](const Listing& listing) mutable {
    onGuiThread([this, catalogue, listing, first = !std::exchange(asked, true)] {
      if (first) Q_EMIT needsVolumeChoice(catalogue);
      Q_EMIT listed(catalogue.get(), listing);
    });
  };
}

void Session::load(Workshop& workshop, const std::shared_ptr<Catalogue>& catalogue,
                   VolumeReader& reader, Progress& progress) {
  const auto& [path, options, steps] = catalogue->request();
  Scan scan = loadScan(reader, options, progress);
  std::vector<Path> files = reader.header().files;
  if (!options.labels.empty()) addLabels(scan, options.labels, files, progress);
  workshop.adopt(std::move(scan), path, std::move(files),
                 catalogue->size() > 1 ? catalogue : nullptr);
  start(workshop, steps, progress);
}

void Session::start(Workshop& workshop, const Steps& steps, Progress& progress) {
  publish(workshop, 0);
  if (steps.empty()) return;
  workshop.document->append(steps, progress);
  publish(workshop, 0);
}

void Session::importLabels(const Path& path) {
  edit(tr("Importing"), [path](Workshop& workshop, Progress& progress) {
    const auto scan = std::make_shared<Scan>(*workshop.document->scan());
    addLabels(*scan, path, workshop.inputs, progress);
    workshop.document->replaceScan(scan, progress);
  });
}

void Session::setGeometry(const std::optional<glm::dvec3>& spacing,
                          const std::optional<glm::dmat3>& direction) {
  if (!spacing && !direction) return;
  edit(tr("Placing"), [spacing, direction](Workshop& workshop, Progress& progress) {
    const auto scan = std::make_shared<Scan>(*workshop.document->scan());
    vxs::setGeometry(*scan, spacing, direction);
    workshop.document->replaceScan(scan, progress);
  });
}

void Session::preview(const std::optional<Step>& step) {
  edit(
      step ? toQt(step->operation().title) : tr("Discarding"),
      [step](Workshop& workshop, Progress& progress) {
        workshop.document->setPreview(step, progress);
      },
      Worker::Kind::Latest);
}

void Session::keep(const Step& step) {
  edit(toQt(step.operation().title), [step](Workshop& workshop, Progress& progress) {
    workshop.document->append({step}, progress);
  });
}

void Session::undo() {
  edit(tr("Undoing"),
       [](Workshop& workshop, Progress& progress) { workshop.document->undo(progress); });
}

void Session::redo() {
  edit(tr("Redoing"),
       [](Workshop& workshop, Progress& progress) { workshop.document->redo(progress); });
}

void Session::exportTo(const Path& path, Role role) {
  const auto running = isExporting() ? exporting_.lock() : std::make_shared<int>();
  exporting_ = running;
  post(tr("Exporting"), [this, path, role, running, anonymize = anonymizing_](Workshop& workshop,
                                                                              Progress& progress) {
    if (!workshop.document) return;
    const Document& document = *workshop.document;
    OutputFiles files(workshop.inputs);
    QStringList notices;
    Provenance provenance = workshop.provenance(anonymize);
    for (const std::string& notice : VolumeExport(path, role, files)
                                         .write(*workshop.backend.engine, document.state(),
                                                provenance, std::nullopt, progress)) {
      notices.push_back(toQt(notice));
    }
    files.commit();
    workshop.exported = provenance.study;
    workshop.exportedGrid = document.scan()->grid;
    if (const auto& step = document.preview()) {
      notices.push_back(
          tr("The export includes '%1', which is shown but not yet kept.").arg(toQt(step->text())));
    }
    onGuiThread([this, path, notices] {
      Q_EMIT exported(tr("Exported %1").arg(toQt(displayName(path))), notices);
    });
  });
}

void Session::post(const QString& what, const Work& work, Worker::Kind kind) {
  ++pending_;
  // Ends with the job, also with one that the worker drops unrun.
  const std::shared_ptr<void> ticket(nullptr, [this](void* /*nothing*/) {
    onGuiThread([this] {
      if (--pending_ == 0) Q_EMIT finished();
    });
  });
  worker_.post(
      [this, what, work, ticket](Progress& progress) {
        try {
          progress.throwIfCancelled();
          onGuiThread([this, what] { Q_EMIT started(what); });
          work(*workshop_, progress);
        } catch (const Cancelled&) {
          onGuiThread([this] {
            if (pending_ == 1) Q_EMIT cancelled();  // not when a newer preview took its place
          });
        } catch (const std::bad_alloc&) {
          onGuiThread([this] { Q_EMIT failed(tr("Out of memory.")); });
        } catch (const std::exception& error) {
          onGuiThread([this, message = toQt(error.what())] { Q_EMIT failed(message); });
        }
      },
      kind);
}

void Session::edit(const QString& what, const Work& change, Worker::Kind kind) {
  post(
      what,
      [this, change](Workshop& workshop, Progress& progress) {
        if (!workshop.document) return;
        QElapsedTimer timer;
        timer.start();
        change(workshop, progress);
        publish(workshop, static_cast<double>(timer.nsecsElapsed()) / 1e9);
      },
      kind);
}

void Session::publish(Workshop& workshop, double seconds) {
  const Document& document = *workshop.document;
  onGuiThread([this, newQuantity = std::exchange(workshop.quantityIsNew, false),
               next = Snapshot{document.scan(), workshop.path, workshop.values,
                               document.state().notices, document.state().measures,
                               document.steps(), document.preview(), document.canUndo(),
                               document.canRedo(), workshop.shown, seconds, workshop.catalogue}] {
    const auto before = std::exchange(snapshot_, next).scan;
    if (!before || before->voxels != next.scan->voxels) {
      Q_EMIT opened();
    } else if (before != next.scan) {
      Q_EMIT sourceChanged();
    } else if (newQuantity) {
      Q_EMIT quantityChanged();
    }
    Q_EMIT changed();
  });
}

void Session::onGuiThread(const std::function<void()>& call) {
  QMetaObject::invokeMethod(this, call, Qt::QueuedConnection);
}

}  // namespace vxs::ui
