#pragma once

#include "gl/draw/raycaster.hpp"

namespace vxs::gl {

/// Draws the 3D view of a window in shares that each fit a time budget.
///
/// After a change it draws the best picture that fits: with filtered shadows, or without shadows,
/// or with fewer pixels. Later calls sharpen it, and then add passes until the light has converged.
/// From then on they only copy the picture.
class PacedRaycaster {
 public:
  explicit PacedRaycaster(FrameFilterFactory makeFilter = {});

  /// Call this when anything that is drawn has changed.
  void restart() { stage_ = Stage::Changed; }
  /// Does the next share of the work, and copies the picture so far to `target`.
  /// Without `refine`, it is done once it is sharp. That may only change with a restart.
  void draw(const Shot& shot, const Target& target, bool refine = true);
  std::optional<glm::dvec3> pick(const Shot& shot, glm::ivec2 pixel, glm::ivec2 size) {
    return raycaster_.pick(shot, pixel, size);
  }

  /// Whether the picture has all its pixels.
  bool isSharp() const { return stage_ >= Stage::Converging; }
  bool isDone() const { return stage_ == Stage::Done; }

 private:
  enum class Stage { Changed, Sharpening, Converging, Done };

  void start(const Shot& shot, bool refine);
  void sharpen(const Shot& shot);
  void converge(const Shot& shot);
  void show(const Appearance& appearance);
  /// Casts as many more rows of the present pass as fit `seconds`, and returns them.
  Rows castBand(const Shot& shot, bool shadows, double seconds);
  double secondsForPass(bool shadows) const;

  Raycaster raycaster_;
  Frame frame_;
  Canvas canvas_;
  Frame coarseFrame_;
  Canvas coarse_;
  double budgetSeconds_;
  std::array<double, 2> secondsPerPixel_;  ///< Without and with shadows, as last measured.

  Stage stage_ = Stage::Changed;
  bool shadows_ = false;
  int passesNeeded_ = 0;
  int passesDone_ = 0;
  int rowsDone_ = 0;  ///< Of the present pass, from the top.
  double secondsInPass_ = 0;
};

}  // namespace vxs::gl
