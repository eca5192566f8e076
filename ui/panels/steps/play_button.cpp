#include "ui/panels/steps/play_button.hpp"

#include <QPushButton>
#include <QTimer>

#include "ui/viewmodel/step_draft.hpp"

namespace vxs::ui {
namespace {

class PlayButton final : public QPushButton {
 public:
  PlayButton(Session& session, StepDraft& draft) : session_(session), draft_(draft) {
    constexpr int kFrameMilliseconds = 40;
    setObjectName("play-step");
    setToolTip(tr("Show the iterations one after another"));
    timer_.setInterval(kFrameMilliseconds);
    follow();
    connect(this, &QPushButton::clicked, this, [this] { timer_.isActive() ? stop() : start(); });
    connect(&timer_, &QTimer::timeout, this, &PlayButton::advance);
    connect(&draft, &StepDraft::changed, this, &PlayButton::follow);
    connect(&session, &Session::cancelled, this, &PlayButton::stop);
  }

 private:
  void follow() {
    const bool evolves = draft_.isOpen() && draft_.step().operation().editor == Editor::Evolution;
    setVisible(evolves);
    if (!evolves || draft_.isBeingKept() || draft_.step().count("iterations") != shown_) stop();
  }

  void start() {
    last_ = draft_.step().count("iterations");
    setText(tr("&Stop"));
    timer_.start();
    showIteration(0);
  }

  void stop() {
    timer_.stop();
    setText(tr("&Play"));
  }

  void advance() {
    constexpr int kMostFrames = 200;
    if (session_.isBusy()) return;
    shown_ < last_ ? showIteration(std::min(shown_ + ceilDiv(last_, kMostFrames), last_)) : stop();
  }

  void showIteration(int number) {
    shown_ = number;
    Step step = draft_.step();
    step.set("iterations", static_cast<double>(number));
    draft_.update(step);
  }

  Session& session_;
  StepDraft& draft_;
  QTimer timer_;
  int shown_ = 0;
  int last_ = 0;
};

}  // namespace

QPushButton* makePlayButton(Session& session, StepDraft& draft) {
  return new PlayButton(session, draft);
}

}  // namespace vxs::ui
