#include "ui/model/session.hpp"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <future>

#include "ui/model/workshop.hpp"
#include "ui/text.hpp"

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
void runAndFinish(const Session::Work& work, Workshop& workshop, Progress& progress) {
  try {
    work(workshop, progress);
  } catch (...) {
    workshop.engine().finish();
    throw;
  }
  workshop.engine().finish();
}

}  // namespace

Session::Session(const BackendFactory& makeBackend) : surface_(SharedContext::makeSurface()) {
  constexpr int kMillisecondsToDraw = 25;
  timeToDraw_.setSingleShot(true);
  timeToDraw_.setInterval(kMillisecondsToDraw);
  connect(&timeToDraw_, &QTimer::timeout, this, &Session::startInquiry);
  runAndWait(worker_, [&] {
    workshop_ = std::make_unique<Workshop>(*surface_, makeBackend);
    room_ = &workshop_->room();
    engineSummary_ = toQt(workshop_->backend().summary);
    engineReason_ = toQt(workshop_->backend().reason);
    frameFilter_ = workshop_->backend().makeFrameFilter;
  });
}

Session::~Session() {
  worker_.cancelAll();
  if (inquiring_) inquiring_->cancel();
  runAndWait(worker_, [] {});
  // Snapshots hold textures, which must be released before the worker's OpenGL context.
  QCoreApplication::removePostedEvents(this);
  snapshot_ = {};
  runAndWait(worker_, [this] { workshop_.reset(); });
}

void Session::preview(const std::optional<Step>& step) {
  edit(
      step ? toQt(step->operation().title) : tr("Discarding"),
      [step](Workshop& workshop, Progress& progress) {
        workshop.document().setPreview(step, progress);
      },
      Worker::Kind::Latest);
}

void Session::preview(const Splice& change) {
  edit(
      tr("Running the steps"),
      [change](Workshop& workshop, Progress& progress) {
        workshop.document().previewList(change.appliedTo(workshop.document().steps()), progress);
      },
      Worker::Kind::Latest);
}

void Session::keep(const Step& step) {
  commit(toQt(step.operation().title), [step](Workshop& workshop, Progress& progress) {
    workshop.document().append({step}, progress);
  });
}

void Session::keep(const Splice& change, const QString& name) {
  commit(name, [change, name](Workshop& workshop, Progress& progress) {
    Document& document = workshop.document();
    document.replace(change.appliedTo(document.steps()), name.toStdString(), progress);
  });
}

void Session::keep(const std::function<Steps(Workshop&, Progress&)>& decide, const QString& name) {
  commit(name, [decide, name](Workshop& workshop, Progress& progress) {
    Steps steps = workshop.document().steps();
    std::ranges::move(decide(workshop, progress), std::back_inserter(steps));
    workshop.document().replace(std::move(steps), name.toStdString(), progress);
  });
}

void Session::keepMeasurements(const std::string& measurements, const QString& name) {
  ++measurementsOnTheirWay_;
  Q_EMIT aboutToChange();
  changing_ = true;
  const Work enter = [this, measurements, name, opening = snapshot_.opening](
                         Workshop& workshop, Progress& /*progress*/) {
    onGuiThread([this] { --measurementsOnTheirWay_; });
    if (workshop.opening() != opening) return;
    workshop.document().replaceNotes(measurements, name.toStdString());
    publish(workshop);
  };
  worker_.post([this, enter](Progress& /*of the job*/) {
    Progress uncancellable;
    attempt(enter, uncancellable);
  });
  post(name, [](Workshop& /*workshop*/, Progress& /*progress*/) {});  // keeps `isBusy` true
}

void Session::undo() {
  edit(tr("Undoing"),
       [](Workshop& workshop, Progress& progress) { workshop.document().undo(progress); });
}

void Session::redo() {
  edit(tr("Redoing"),
       [](Workshop& workshop, Progress& progress) { workshop.document().redo(progress); });
}

void Session::inquire(const QObject* asker, Question question) {
  std::erase_if(inquiries_, [&](const Inquiry& earlier) { return earlier.asker == asker; });
  inquiries_.push_back({asker, std::move(question)});
  startInquiry();
}

void Session::withdraw(const QObject* asker) {
  std::erase_if(inquiries_, [&](const Inquiry& earlier) { return earlier.asker == asker; });
  if (!inquiring_ || inquirer_ != asker) return;
  inquirer_ = nullptr;
  inquiring_->cancel();
}

void Session::startInquiry() {
  std::erase_if(inquiries_, [](const Inquiry& inquiry) { return inquiry.asker.isNull(); });
  if (!isIdle() || inquiries_.empty() || !snapshot_.scan) return;
  inquiring_ = std::make_shared<Progress>();
  inquirer_ = inquiries_.front().asker;
  worker_.post([this, inquiry = inquiries_.front(), own = inquiring_](Progress& /*of the job*/) {
    Answer answer;
    const bool ended =
        attempt([&](Workshop& workshop,
                    Progress& progress) { answer = inquiry.question(workshop, progress); },
                *own);
    onGuiThread([this, inquiry, ended, answer = std::move(answer)] {
      const bool wanted = inquirer_ != nullptr && !inquiry.asker.isNull();
      if (wanted && answer) answer();
      if (wanted && !ended && std::ranges::count(inquiries_, inquiry.asker, &Inquiry::asker) == 0)
        inquiries_.push_back(inquiry);
      inquiring_.reset();
      startInquiry();
    });
  });
  inquiries_.pop_front();
}

void Session::post(const QString& what, const Work& work, Worker::Kind kind) {
  ++pending_;
  if (inquiring_) inquiring_->cancel();
  // The ticket's deleter marks the job as finished, even if the worker drops the job unrun.
  const std::shared_ptr<void> ticket(nullptr, [this](void* /*nothing*/) {
    onGuiThread([this] {
      if (--pending_ > 0) return;
      changing_ = false;
      timeToDraw_.start();
      Q_EMIT finished();
    });
  });
  const Work announced = [this, what, work](Workshop& workshop, Progress& progress) {
    onGuiThread([this, what] { Q_EMIT started(what); });
    work(workshop, progress);
  };
  worker_.post(
      [this, ticket, announced](Progress& progress) {
        if (attempt(announced, progress)) return;
        onGuiThread([this] {
          if (pending_ == 1) Q_EMIT cancelled();  // a superseded preview is not reported
        });
      },
      kind);
}

bool Session::attempt(const Work& work, Progress& progress) {
  try {
    progress.throwIfCancelled();
    runAndFinish(work, *workshop_, progress);
  } catch (const Cancelled&) {
    return false;
  } catch (const std::bad_alloc&) {
    onGuiThread([this] { Q_EMIT failed(tr("Out of memory.")); });
  } catch (const std::exception& error) {
    onGuiThread([this, message = toQt(error.what())] { Q_EMIT failed(message); });
  }
  return true;
}

void Session::edit(const QString& what, const Work& change, Worker::Kind kind) {
  post(
      what,
      [this, change](Workshop& workshop, Progress& progress) {
        if (!workshop.hasDocument()) return;
        QElapsedTimer timer;
        timer.start();
        change(workshop, progress);
        publish(workshop, static_cast<double>(timer.nsecsElapsed()) / 1e9);
      },
      kind);
}

void Session::commit(const QString& what, const Work& change) {
  Q_EMIT aboutToChange();
  changing_ = true;
  edit(what, change);
}

void Session::publish(Workshop& workshop, double seconds) {
  Snapshot next = workshop.snapshot();
  next.seconds = seconds;
  onGuiThread([this, newQuantity = workshop.takeQuantityIsNew(), next = std::move(next)] {
    const bool anotherDocument = snapshot_.opening != next.opening;
    const bool anotherSource = snapshot_.scan != next.scan;
    snapshot_ = next;
    if (anotherDocument) {
      Q_EMIT opened();
    } else if (anotherSource) {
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
