#pragma once

#include "gl/core/frame_filter.hpp"
#include "gl/core/program.hpp"
#include "gl/draw/canvas.hpp"
#include "gl/scene/appearance.hpp"

namespace vxs::gl {

/// A range of a frame's rows, counted from the bottom.
struct Rows {
  int first = 0;
  int count = 0;
};

/// An accumulation buffer: the mean of the passes cast over a region of a picture, in linear light.
/// Shadows are stored apart from the unshadowed colour, so that they alone can be faded or
/// denoised. It must be used in a single OpenGL context.
class AccumulationBuffer {
 public:
  explicit AccumulationBuffer(FrameFilterFactory makeFilter = {})
      : makeFilter_(std::move(makeFilter)) {}

  /// Sets the region to accumulate. The contents are undefined until pass 0 is cast.
  void setRegion(const Region& region);
  const Region& region() const { return region_; }
  Rows allRows() const { return {0, region_.size.y}; }
  /// Whether a denoising filter is available. Becomes false if the filter fails.
  bool hasFilter() const { return makeFilter_ != nullptr; }

  /// Runs a shader that includes `frame.glsl` on some rows.
  void run(const Program& program, Rows rows) const;

  // The tone mapping functions convert the frame to sRGB, in a canvas of the region's size.

  /// `shadowStrength` runs from 0 (no shadows) to 1 (full shadows).
  void toneMap(const Appearance& appearance, double shadowStrength, const Canvas& canvas,
               Rows rows);
  /// Denoises first, if there is a filter. `passes` is the number of passes accumulated so far.
  void toneMapFiltered(const Appearance& appearance, int passes, const Canvas& canvas);

  /// The first pixel's depth, in pixels behind the camera's target; nothing if it is transparent.
  std::optional<double> readDepth() const;

 private:
  struct Filtering {
    Buffer pixels = Buffer::create();
    Texture result;
    std::unique_ptr<FrameFilter> filter;
  };

  void filter(int passes);
  void write(const Appearance& appearance, const Program& program, const Canvas& canvas,
             Rows rows) const;

  FrameFilterFactory makeFilter_;
  Programs programs_;
  Region region_;
  Texture colour_;
  Texture guide_;
  std::unique_ptr<Filtering> filtering_;
};

}  // namespace vxs::gl
