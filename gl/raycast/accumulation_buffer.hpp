#pragma once

#include <glm/vec4.hpp>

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
/// denoised, and so is a path tracer's radiance. It must be used in a single OpenGL context.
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

  /// Says what the passes that follow are noisy in. `Illumination` makes room for radiance.
  void setNoise(FrameFilter::Noise noise);
  bool holdsPaths() const { return noise_ == FrameFilter::Noise::Illumination; }

  /// Runs a shader that includes `frame.glsl` on some rows.
  void run(const Program& program, Rows rows) const;

  // The tone mapping functions convert the frame to sRGB, in a canvas of the region's size.

  /// `shadowStrength` runs from 0 (no shadows) to 1 (full shadows).
  void toneMap(const Appearance& appearance, double shadowStrength, const Canvas& canvas,
               Rows rows);
  /// Denoises first. `passes` is the number of passes accumulated so far. Without a filter, paths
  /// are denoised in OpenGL, and shadows are left as they are.
  void toneMapFiltered(const Appearance& appearance, int passes, const Canvas& canvas);

  /// Whether tone mapping also keeps the linear light, for `readLinearLight`.
  void keepLinearLight(bool on) { keepsLinear_ = on; }
  /// The region's last picture before tone mapping, with its background, bottom row first.
  std::vector<glm::vec4> readLinearLight() const;

  /// Each pixel's depth, in pixels behind the camera's target, bottom row first. A pixel with less
  /// than `leastOpacity` has none.
  std::vector<std::optional<double>> readDepths(double leastOpacity) const;

 private:
  struct Filtering {
    Buffer pixels = Buffer::create();
    Texture result;
    std::unique_ptr<FrameFilter> filter;
    std::optional<Buffer> scratch;  ///< For denoising in OpenGL.
  };

  std::size_t pixelCount() const { return static_cast<std::size_t>(area(region_.size)); }
  const Program& programFor(std::string_view file, bool linear = false);
  /// Each returns whether it denoised the frame.
  bool runFilter(int passes);
  bool denoiseInOpenGl(int passes);
  Filtering& pack();
  void write(const Appearance& appearance, bool isFiltered, double shadowStrength,
             const Canvas& canvas, Rows rows);

  FrameFilterFactory makeFilter_;
  Programs programs_;
  Region region_;
  Texture colour_;
  Texture guide_;
  Texture radiance_;
  FrameFilter::Noise noise_ = FrameFilter::Noise::Shadows;
  bool keepsLinear_ = false;
  Buffer linear_ = Buffer::create();
  std::unique_ptr<Filtering> filtering_;
};

}  // namespace vxs::gl
