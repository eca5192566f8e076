#include "gl/draw/paced_raycaster.hpp"

#include <algorithm>
#include <chrono>

#include "gl/core/context.hpp"

namespace vxs::gl {
namespace {

using Clock = std::chrono::steady_clock;

// Time budgets per frame: 60 Hz on a GPU, and enough to follow the mouse with software rendering.
constexpr double kGpuBudgetSeconds = 0.012;
constexpr double kSoftwareBudgetSeconds = 0.04;
// Initial estimates of the cost of a ray, which measurements soon replace.
constexpr double kGpuSecondsPerPixel = 2e-9;
constexpr double kSoftwareSecondsPerPixel = 3e-6;
/// The largest downsampling factor of a preview. A coarser picture shows too little.
constexpr double kMostCoarsening = 8;
constexpr int kRowsOfAWorkGroup = 8;

double area(glm::ivec2 size) { return static_cast<double>(size.x) * size.y; }

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double timedCast(Raycaster& raycaster, const Shot& shot, const Pass& pass, const Frame& frame) {
  raycaster.prepare(shot, pass.shadows);  // untimed, as its cost is not per pixel
  glFinish();
  const auto start = Clock::now();
  raycaster.cast(shot, pass, frame);
  glFinish();
  return secondsSince(start);
}

}  // namespace

PacedRaycaster::PacedRaycaster(FrameFilterFactory makeFilter) : frame_(std::move(makeFilter)) {
  const bool software = describeContext().software;
  budgetSeconds_ = software ? kSoftwareBudgetSeconds : kGpuBudgetSeconds;
  const double guess = software ? kSoftwareSecondsPerPixel : kGpuSecondsPerPixel;
  secondsPerPixel_ = {guess, 2 * guess};
}

void PacedRaycaster::draw(const Shot& shot, const Target& target, bool refine) {
  if (target.size != canvas_.size()) restart();
  canvas_.resize(target.size);
  frame_.cover(Region::whole(target.size));
  if (stage_ == Stage::Changed) {
    start(shot, refine);
  } else if (stage_ == Stage::Sharpening) {
    sharpen(shot);
  } else if (stage_ == Stage::Converging) {
    converge(shot);
  }
  canvas_.copyTo(target);
}

void PacedRaycaster::start(const Shot& shot, bool refine) {
  shadows_ = refine && shot.appearance.shadows && !isProjection(shot.appearance.mode);
  passesNeeded_ = refine ? passesToConverge(shot.appearance) : 1;
  passesDone_ = rowsDone_ = 0;
  secondsInPass_ = 0;
  stage_ = Stage::Sharpening;
  if (shadows_ && frame_.hasFilter() && secondsForPass(true) <= budgetSeconds_) {
    castBand(shot, true, HUGE_VAL);
    return show(shot.appearance);
  }
  const double budgets = secondsForPass(false) / budgetSeconds_;
  if (budgets <= 1) return sharpen(shot);

  // The factor is rounded up to a multiple of 0.5, so that the size does not change every frame.
  const double factor = std::ceil(2 * std::min(std::sqrt(budgets), kMostCoarsening)) / 2;
  coarse_.resize(glm::ceil(glm::dvec2(canvas_.size()) / factor));
  coarseFrame_.cover(Region::whole(coarse_.size()));
  const Rows rows = coarseFrame_.allRows();
  secondsPerPixel_[0] =
      timedCast(raycaster_, shot, {.rows = rows}, coarseFrame_) / area(coarse_.size());
  coarseFrame_.develop(shot.appearance, 0, coarse_, rows);
  coarse_.copyTo(canvas_.target());
}

void PacedRaycaster::sharpen(const Shot& shot) {
  frame_.develop(shot.appearance, 0, canvas_, castBand(shot, false, budgetSeconds_));
  if (passesDone_ == 0) return;
  if (shadows_) passesDone_ = 0;
  stage_ = passesDone_ < passesNeeded_ ? Stage::Converging : Stage::Done;
}

void PacedRaycaster::converge(const Shot& shot) {
  const auto start = Clock::now();
  const int passesBefore = passesDone_;
  do {
    castBand(shot, shadows_, budgetSeconds_);
  } while (rowsDone_ == 0 && passesDone_ < passesNeeded_ &&
           secondsSince(start) + secondsForPass(shadows_) < budgetSeconds_);
  if (passesDone_ > passesBefore && rowsDone_ == 0) show(shot.appearance);
}

void PacedRaycaster::show(const Appearance& appearance) {
  stage_ = passesDone_ < passesNeeded_ ? Stage::Converging : Stage::Done;
  if (!isDone() && shadows_ && frame_.hasFilter())
    return frame_.developFiltered(appearance, passesDone_, canvas_);
  // Shadows are noisy in the first passes, so their strength ramps up with the number of passes.
  constexpr int kPassesToFadeIn = 16;
  const double strength =
      static_cast<double>(passesDone_) / std::min(kPassesToFadeIn, passesNeeded_);
  frame_.develop(appearance, std::min(strength, 1.0), canvas_, frame_.allRows());
}

Rows PacedRaycaster::castBand(const Shot& shot, bool shadows, double seconds) {
  const int height = canvas_.size().y;
  const double fitting =
      std::max<double>(height * seconds / secondsForPass(shadows), kRowsOfAWorkGroup);
  const int left = height - rowsDone_;
  const int count =
      fitting >= left ? left : static_cast<int>(fitting) / kRowsOfAWorkGroup * kRowsOfAWorkGroup;
  const Rows rows{left - count, count};
  secondsInPass_ += timedCast(raycaster_, shot, {passesDone_, shadows, rows}, frame_);
  rowsDone_ += count;
  if (rowsDone_ == height) {
    secondsPerPixel_.at(shadows ? 1 : 0) = std::exchange(secondsInPass_, 0) / area(canvas_.size());
    rowsDone_ = 0;
    ++passesDone_;
  }
  return rows;
}

double PacedRaycaster::secondsForPass(bool shadows) const {
  return secondsPerPixel_.at(shadows ? 1 : 0) * area(canvas_.size());
}

}  // namespace vxs::gl
