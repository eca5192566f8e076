#include "ui/session/session.hpp"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <future>

#include "ui/session/document_host.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// Runs `job` on the worker thread, waits for it, and rethrows its exception.
void runAndWait(Worker& worker, const std::function<void()>& job) {
  const auto task = std::make_shared<std::packaged_task<void()>>(job);
  std::future<void> done = task->get_future();
  worker.post([task](Progress& /*progress*/) { (*task)(); });
  done.get();
}

/// Always ends with `Engine::finish`, because the views wait for textures that the engine holds.
void runAndFinish(const Session::Job& job, DocumentHost& host, Progress& progress) {
  try {
    job(host, progress);
  } catch (...) {
    host.engine().finish();
    throw;
  }
  host.engine().finish();
}

}  // namespace

Session::Session(const BackendFactory& makeBackend) : surface_(SharedContext::makeSurface()) {
  constexpr int kMillisecondsToDraw = 25;
  drawDelay_.setSingleShot(true);
  drawDelay_.setInterval(kMillisecondsToDraw);
  connect(&drawDelay_, &QTimer::timeout, this, &Session::startNextQuery);
  runAndWait(worker_, [&] {
    host_ = std::make_unique<DocumentHost>(*surface_, makeBackend);
    memoryPolicy_ = &host_->memoryPolicy();
    engineSummary_ = toQt(host_->backend().summary);
    engineReason_ = toQt(host_->backend().reason);
    frameFilter_ = host_->backend().makeFrameFilter;
  });
}

void Session::cancelAndWait() {
  worker_.cancelAll();
  if (runningQuery_) runningQuery_->cancel();
  runAndWait(worker_, [] {});
}

Session::~Session() {
  cancelAndWait();
  // Snapshots hold textures, which must be released before the worker's OpenGL context.
  QCoreApplication::removePostedEvents(this);
  snapshot_ = {};
  runAndWait(worker_, [this] { host_.reset(); });
}

void Session::preview(const std::optional<Step>& step) {
  edit(
      step ? toQt(step->operation().title) : tr("Discarding"),
      [step](DocumentHost& host, Progress& progress) {
        host.document().setPreview(step, progress);
      },
      Worker::Kind::Latest);
}

void Session::preview(const Splice& change) {
  edit(
      tr("Running the steps"),
      [change](DocumentHost& host, Progress& progress) {
        host.document().previewList(change.appliedTo(host.document().steps()), progress);
      },
      Worker::Kind::Latest);
}

void Session::keep(const Step& step) {
  commit(toQt(step.operation().title), [step](DocumentHost& host, Progress& progress) {
    host.document().append({step}, progress);
  });
}

void Session::keep(const Splice& change, const QString& name) {
  commit(name, [change, name](DocumentHost& host, Progress& progress) {
    Document& document = host.document();
    document.replace(change.appliedTo(document.steps()), name.toStdString(), progress);
  });
}

void Session::keep(const std::function<Steps(DocumentHost&, Progress&)>& decide,
                   const QString& name) {
  commit(name, [decide, name](DocumentHost& host, Progress& progress) {
    Steps steps = host.document().steps();
    std::ranges::move(decide(host, progress), std::back_inserter(steps));
    host.document().replace(std::move(steps), name.toStdString(), progress);
  });
}

void Session::keepAndPreview(const Steps& steps, const Step& last, const QString& name) {
  changing_ = true;
  post(name, [this, steps, name](DocumentHost& host, Progress& progress) {
    Steps all = host.document().steps();
    all.insert(all.end(), steps.begin(), steps.end());
    host.document().replace(std::move(all), name.toStdString(), progress);
    isUnpublished_ = true;
  });
  preview(last);
}

void Session::keepMeasurements(const std::string& measurements, const QString& name) {
  ++pendingMeasurements_;
  Q_EMIT aboutToChange();
  changing_ = true;
  const Job enter = [this, measurements, name, opening = snapshot_.opening](
                        DocumentHost& host, Progress& /*progress*/) {
    onGuiThread([this] { --pendingMeasurements_; });
    if (host.opening() != opening) return;
    host.document().replaceNotes(measurements, name.toStdString());
    publish(host);
  };
  worker_.post([this, enter](Progress& /*of the job*/) {
    Progress uncancellable;
    tryRun(enter, uncancellable);
  });
  post(name, [](DocumentHost& /*host*/, Progress& /*progress*/) {});  // keeps `isBusy` true
}

void Session::chooseImage(const std::string& name) {
  if (name == chosenImage_ || (name != kScanName && !snapshot_.otherValues.contains(name))) return;
  chosenImage_ = name;
  Q_EMIT imageChosen();
}

void Session::undo() {
  edit(tr("Undoing"),
       [](DocumentHost& host, Progress& progress) { host.document().undo(progress); });
}

void Session::redo() {
  edit(tr("Redoing"),
       [](DocumentHost& host, Progress& progress) { host.document().redo(progress); });
}

void Session::postQuery(const QObject* requester, Query query) {
  std::erase_if(queries_,
                [&](const PendingQuery& earlier) { return earlier.requester == requester; });
  queries_.push_back({requester, std::move(query)});
  startNextQuery();
}

void Session::cancelQuery(const QObject* requester) {
  std::erase_if(queries_,
                [&](const PendingQuery& earlier) { return earlier.requester == requester; });
  if (!runningQuery_ || runningRequester_ != requester) return;
  runningRequester_ = nullptr;
  runningQuery_->cancel();
}

void Session::startNextQuery() {
  std::erase_if(queries_, [](const PendingQuery& pending) { return pending.requester.isNull(); });
  if (!isIdle() || queries_.empty() || !snapshot_.scan) return;
  runningQuery_ = std::make_shared<Progress>();
  runningRequester_ = queries_.front().requester;
  worker_.post([this, pending = queries_.front(), own = runningQuery_](Progress& /*of the job*/) {
    QueryCallback answer;
    const bool ended = tryRun(
        [&](DocumentHost& host, Progress& progress) { answer = pending.query(host, progress); },
        *own);
    onGuiThread([this, pending, ended, answer = std::move(answer)] {
      const bool wanted = runningRequester_ != nullptr && !pending.requester.isNull();
      if (wanted && answer) answer();
      if (wanted && !ended &&
          std::ranges::count(queries_, pending.requester, &PendingQuery::requester) == 0)
        queries_.push_back(pending);
      runningQuery_.reset();
      startNextQuery();
    });
  });
  queries_.pop_front();
}

void Session::post(const QString& what, const Job& job, Worker::Kind kind) {
  ++pending_;
  if (runningQuery_) runningQuery_->cancel();
  // The ticket's deleter marks the job as finished, even if the worker drops the job unrun.
  const std::shared_ptr<void> ticket(nullptr, [this](void* /*nothing*/) {
    onGuiThread([this] {
      if (--pending_ > 0) return;
      // The preview that was to publish a change has failed or was cancelled.
      if (isUnpublished_.exchange(false))
        return edit(tr("Showing"), [](DocumentHost& /*host*/, Progress& /*progress*/) {});
      changing_ = false;
      drawDelay_.start();
      Q_EMIT finished();
    });
  });
  const Job announced = [this, what, job](DocumentHost& host, Progress& progress) {
    onGuiThread([this, what] { Q_EMIT started(what); });
    job(host, progress);
  };
  worker_.post(
      [this, ticket, announced](Progress& progress) {
        if (tryRun(announced, progress)) return;
        onGuiThread([this] {
          if (pending_ == 1) Q_EMIT cancelled();  // a superseded preview is not reported
        });
      },
      kind);
}

bool Session::tryRun(const Job& job, Progress& progress) {
  try {
    progress.throwIfCancelled();
    runAndFinish(job, *host_, progress);
  } catch (const Cancelled&) {
    return false;
  } catch (const std::bad_alloc&) {
    onGuiThread([this] { Q_EMIT failed(tr("Out of memory.")); });
  } catch (const std::exception& error) {
    onGuiThread([this, message = toQt(error.what())] { Q_EMIT failed(message); });
  }
  return true;
}

void Session::edit(const QString& what, const Job& change, Worker::Kind kind) {
  post(
      what,
      [this, change](DocumentHost& host, Progress& progress) {
        if (!host.hasDocument()) return;
        QElapsedTimer timer;
        timer.start();
        change(host, progress);
        publish(host, static_cast<double>(timer.nsecsElapsed()) / 1e9);
      },
      kind);
}

void Session::commit(const QString& what, const Job& change) {
  Q_EMIT aboutToChange();
  changing_ = true;
  edit(what, change);
}

void Session::publish(DocumentHost& host, double seconds) {
  Snapshot next = host.snapshot();
  next.seconds = seconds;
  isUnpublished_ = false;
  onGuiThread([this, newQuantity = host.takeQuantityIsNew(), next = std::move(next)] {
    const bool anotherDocument = snapshot_.opening != next.opening;
    const bool anotherSource = snapshot_.scan != next.scan;
    const bool losesImage =
        chosenImage_ != kScanName && (anotherDocument || !next.otherValues.contains(chosenImage_));
    const bool changesImage = chosenImage_ != kScanName &&
                              next.valuesOf(chosenImage_).histogram != chosenValues().histogram;
    snapshot_ = next;
    if (losesImage) chosenImage_ = kScanName;
    if (anotherDocument) {
      Q_EMIT opened();
    } else if (anotherSource) {
      Q_EMIT sourceChanged();
    } else if (newQuantity) {
      Q_EMIT quantityChanged();
    }
    Q_EMIT changed();
    if (losesImage || changesImage) Q_EMIT imageChosen();
  });
}

void Session::onGuiThread(const std::function<void()>& call) {
  QMetaObject::invokeMethod(this, call, Qt::QueuedConnection);
}

}  // namespace vxs::ui
