#include "gl/raycast/progressive_raycaster.hpp"

#include <algorithm>
#include <bit>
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
constexpr double kMaxDownsampling = 8;
constexpr int kRowsOfAWorkGroup = 8;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double timedCast(Raycaster& raycaster, const RenderInput& input, const Pass& pass,
                 AccumulationBuffer& frame) {
  raycaster.prepare(input, pass.shadows);  // untimed, as its cost is not per pixel
  glFinish();
  const auto start = Clock::now();
  raycaster.cast(input, pass, frame);
  glFinish();
  return secondsSince(start);
}

}  // namespace

ProgressiveRaycaster::ProgressiveRaycaster(FrameFilterFactory makeFilter)
    : frame_(std::move(makeFilter)) {
  const bool software = describeContext().software;
  budgetSeconds_ = software ? kSoftwareBudgetSeconds : kGpuBudgetSeconds;
  const double guess = software ? kSoftwareSecondsPerPixel : kGpuSecondsPerPixel;
  secondsPerPixel_ = {guess, 2 * guess, 5 * guess};
}

void ProgressiveRaycaster::draw(const RenderInput& input, const Target& target, bool refine) {
  if (target.size != canvas_.size()) restart();
  canvas_.resize(target.size);
  frame_.setRegion(Region::whole(target.size));
  if (stage_ == Stage::Changed) {
    start(input, refine);
  } else if (stage_ == Stage::Sharpening) {
    sharpen(input);
  } else if (stage_ == Stage::Converging) {
    converge(input);
  }
  canvas_.copyTo(target);
}

void ProgressiveRaycaster::start(const RenderInput& input, bool refine) {
  shadows_ = refine && needsSecondaryRays(input.appearance);
  tracesPaths_ = input.appearance.mode == RenderMode::Cinematic;
  passesNeeded_ = refine ? passesToConverge(input.appearance) : 1;
  passesDone_ = rowsDone_ = 0;
  secondsInPass_ = 0;
  stage_ = Stage::Sharpening;
  if (shadows_ && frame_.hasFilter() && secondsForPass(true) <= budgetSeconds_) {
    castBand(input, true, HUGE_VAL);
    return show(input.appearance);
  }
  const double budgets = secondsForPass(false) / budgetSeconds_;
  if (budgets <= 1) return sharpen(input);

  // The factor is rounded up to a multiple of 0.5, so that the size does not change every frame.
  const double factor = std::ceil(2 * std::min(std::sqrt(budgets), kMaxDownsampling)) / 2;
  coarse_.resize(glm::ceil(glm::dvec2(canvas_.size()) / factor));
  coarseFrame_.setRegion(Region::whole(coarse_.size()));
  const Rows rows = coarseFrame_.allRows();
  secondsPerPixel_[0] =
      timedCast(raycaster_, input, {.rows = rows}, coarseFrame_) / area(coarse_.size());
  coarseFrame_.toneMap(input.appearance, 0, coarse_, rows);
  coarse_.copyTo(canvas_.target());
}

void ProgressiveRaycaster::sharpen(const RenderInput& input) {
  frame_.toneMap(input.appearance, 0, canvas_, castBand(input, false, budgetSeconds_));
  if (passesDone_ == 0) return;
  if (shadows_) passesDone_ = 0;
  stage_ = passesDone_ < passesNeeded_ ? Stage::Converging : Stage::Done;
}

void ProgressiveRaycaster::converge(const RenderInput& input) {
  const auto start = Clock::now();
  const int passesBefore = passesDone_;
  do {
    castBand(input, shadows_, budgetSeconds_);
  } while (rowsDone_ == 0 && passesDone_ < passesNeeded_ &&
           secondsSince(start) + secondsForPass(shadows_) < budgetSeconds_);
  if (passesDone_ > passesBefore && rowsDone_ == 0) show(input.appearance);
}

void ProgressiveRaycaster::show(const Appearance& appearance) {
  stage_ = passesDone_ < passesNeeded_ ? Stage::Converging : Stage::Done;
  // The denoiser takes as long as a pass in software, so there it runs at each doubling.
  if (frame_.holdsPaths() && !isDone() && describeContext().software &&
      !std::has_single_bit(static_cast<unsigned>(passesDone_)))
    return;
  if (frame_.holdsPaths() || (!isDone() && shadows_ && frame_.hasFilter()))
    return frame_.toneMapFiltered(appearance, passesDone_, canvas_);
  // Shadows are noisy in the first passes, so their strength ramps up with the number of passes.
  constexpr int kPassesToFadeIn = 16;
  const double strength =
      static_cast<double>(passesDone_) / std::min(kPassesToFadeIn, passesNeeded_);
  frame_.toneMap(appearance, std::min(strength, 1.0), canvas_, frame_.allRows());
}

Rows ProgressiveRaycaster::castBand(const RenderInput& input, bool shadows, double seconds) {
  const int height = canvas_.size().y;
  const double fitting =
      std::max<double>(height * seconds / secondsForPass(shadows), kRowsOfAWorkGroup);
  const int left = height - rowsDone_;
  const int count =
      fitting >= left ? left : static_cast<int>(fitting) / kRowsOfAWorkGroup * kRowsOfAWorkGroup;
  const Rows rows{left - count, count};
  secondsInPass_ += timedCast(raycaster_, input, {passesDone_, shadows, rows}, frame_);
  rowsDone_ += count;
  if (rowsDone_ == height) {
    secondsPerPixel_.at(timingOf(shadows)) =
        std::exchange(secondsInPass_, 0) / area(canvas_.size());
    rowsDone_ = 0;
    ++passesDone_;
  }
  return rows;
}

double ProgressiveRaycaster::secondsForPass(bool shadows) const {
  return secondsPerPixel_.at(timingOf(shadows)) * area(canvas_.size());
}

}  // namespace vxs::gl
