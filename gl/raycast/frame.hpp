#pragma once

#include "gl/core/program.hpp"
#include "gl/draw/canvas.hpp"
#include "gl/raycast/frame_filter.hpp"
#include "gl/scene/appearance.hpp"

namespace vxs::gl {

/// A run of a frame's rows, from the bottom.
struct Rows {
  int first = 0;
  int count = 0;
};

/// The mean of the passes that were cast over a region of a picture, in linear light. Shadows are
/// kept apart from the colour that they fall on, so that they alone can be faded or filtered. It
/// belongs to one context.
class Frame {
 public:
  explicit Frame(FrameFilterFactory makeFilter = {}) : makeFilter_(std::move(makeFilter)) {}

  /// The contents are undefined until the next first pass.
  void cover(const Region& region);
  const Region& region() const { return region_; }
  Rows allRows() const { return {0, region_.size.y}; }
  /// False too once the filter has failed: frames then only accumulate.
  bool hasFilter() const { return makeFilter_ != nullptr; }

  /// Runs a shader that includes `frame.glsl` on some rows.
  void run(const Program& program, Rows rows) const;

  // These write the picture into a canvas of the region's size.

  /// `shadowStrength` runs from 0, none, to 1.
  void develop(const Appearance& appearance, double shadowStrength, const Canvas& canvas,
               Rows rows);
  /// Through the filter, if there is one. The frame is the mean of `passes`.
  void developFiltered(const Appearance& appearance, int passes, const Canvas& canvas);

  /// Of the first pixel, in pixels behind the camera's target; nothing if it is almost clear.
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

/// The colours in sRGB at the bottom and the top of a 3D picture.
std::array<glm::dvec3, 2> backgroundOf(const Appearance& appearance);

}  // namespace vxs::gl
