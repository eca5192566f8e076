#pragma once

#include "gl/scene/views.hpp"

namespace vxs::gl {

/// What changes from frame to frame of a movie, or of a numbered series of pictures.
struct Animation {
  enum class Kind { Still, Turntable, Sweep, KeyFrames, TimeSeries };

  Kind kind = Kind::Still;
  /// The frames of a turntable, a sweep or a time series. For a sweep, 0 gives one for each slice.
  int frames = 0;
  ViewKind swept = ViewKind::Axial;  ///< A plane, or `Section` to travel along the curve.
  double framesPerSecond = 25;

  /// `curve` is the one that the views follow, if any. Throws a `UsageError` if the views lack what
  /// the animation needs.
  int frameCount(const Views& views, const Grid& grid, const std::optional<Curve>& curve) const;
  /// What the views show in the frame `number` of `count`.
  Shot shotAt(const Views& views, const Grid& grid, int number, int count) const;
};

/// The shot that lies `share` of the way from `from` to `to`. What cannot be blended, such as the
/// mode, changes halfway.
Shot blended(const Shot& from, const Shot& to, double share, const Grid& grid);

}  // namespace vxs::gl
