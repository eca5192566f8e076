#pragma once

#include "gl/raycast/raycaster.hpp"

namespace vxs::gl {

/// Progressive refinement of the 3D view: each call does as much rendering as fits a time budget.
///
/// After a change, the first call draws the best picture that fits: with denoised shadows or
/// paths, without them, or at lower resolution. Later calls reach full resolution, and then
/// accumulate passes until the lighting has converged. After that, calls only copy the finished
/// picture.
class ProgressiveRaycaster {
 public:
  explicit ProgressiveRaycaster(FrameFilterFactory makeFilter = {});

  /// Call `restart` when anything that is drawn has changed.
  void restart() { stage_ = Stage::Changed; }
  /// Renders for one time budget, and copies the picture so far to `target`. Without `refine`,
  /// rendering ends at the first full-resolution pass. Call `restart` when `refine` changes.
  void draw(const RenderInput& input, const Target& target, bool refine = true);
  std::optional<glm::dvec3> pick(const RenderInput& input, glm::ivec2 pixel, glm::ivec2 size) {
    return raycaster_.pick(input, pixel, size);
  }

  std::vector<glm::dvec3> visiblePoints(const ShownState& state, const Appearance& appearance) {
    return raycaster_.visiblePoints(state, appearance);
  }

  /// Whether the picture has reached full resolution.
  bool isSharp() const { return stage_ >= Stage::Converging; }
  /// Whether the picture has its shadows or paths, though they may not have converged.
  bool isLit() const { return isSharp() && shadows_ && passesDone_ > 0; }
  bool isDone() const { return stage_ == Stage::Done; }

 private:
  enum class Stage { Changed, Sharpening, Converging, Done };

  void start(const RenderInput& input, bool refine);
  void sharpen(const RenderInput& input);
  void converge(const RenderInput& input);
  void show(const Appearance& appearance);
  /// Casts as many more rows of the current pass as fit in `seconds`, and returns those rows.
  Rows castBand(const RenderInput& input, bool shadows, double seconds);
  double secondsForPass(bool shadows) const;
  std::size_t timingOf(bool shadows) const { return shadows ? (tracesPaths_ ? 2 : 1) : 0; }

  Raycaster raycaster_;
  AccumulationBuffer frame_;
  Canvas canvas_;
  AccumulationBuffer coarseFrame_;
  Canvas coarse_;
  double budgetSeconds_;
  /// The last timings: without shadows, with shadows, and with paths.
  std::array<double, 3> secondsPerPixel_;

  Stage stage_ = Stage::Changed;
  bool shadows_ = false;
  bool tracesPaths_ = false;
  int passesNeeded_ = 0;
  int passesDone_ = 0;
  int rowsDone_ = 0;  ///< Rows finished in the current pass, counted from the top.
  double secondsInPass_ = 0;
};

}  // namespace vxs::gl
