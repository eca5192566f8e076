#pragma once

#include "gl/draw/volume_pass.hpp"
#include "gl/raycast/brick_map.hpp"
#include "gl/raycast/frame.hpp"
#include "gl/raycast/transfer_table.hpp"
#include "gl/scene/camera.hpp"

namespace vxs::gl {

/// What a 3D picture shows. It refers to its parts, and is made anew for each draw.
struct Shot {
  Subject subject;
  const Appearance& appearance;
  const Camera& camera;
};

/// One ray for each pixel of some rows.
struct Pass {
  int number = 0;  ///< The first replaces a frame's contents, and later ones join their mean.
  bool shadows = false;
  Rows rows;
};

struct Sampling {
  double stepVoxels = 0.5;  ///< At most 1.
  bool skipping = true;     ///< Changes the time, and not the picture.
};

/// Casts the rays of the 3D view. It belongs to one context.
class Raycaster {
 public:
  explicit Raycaster(const Sampling& sampling = {}) : sampling_(sampling) {}

  /// Brings the shaders and the maps of empty space up to date, which `cast` would otherwise do.
  void prepare(const Shot& shot, bool shadows);
  void cast(const Shot& shot, const Pass& pass, const Frame& frame);
  /// A whole picture in one pass, without shadows.
  void draw(const Subject& subject, const Appearance& appearance, const Camera& camera,
            const Canvas& canvas);
  /// The point in the patient that adds most to a pixel; nothing where the picture is clear.
  std::optional<glm::dvec3> pick(const Shot& shot, glm::ivec2 pixel, glm::ivec2 size);

 private:
  const Program& programFor(const Shot& shot, bool shadows);
  void bindEmptySpace(const Shot& shot);

  Sampling sampling_;
  Programs programs_;
  TransferTable table_;
  LabelPalette palette_;
  BrickMap scanBricks_;
  BrickMap labelBricks_;
  Frame frame_;
};

/// Gives a shader that includes `shading.glsl` the light of a view, in coordinates along `axes`.
void setLight(const Program& program, const ViewAxes& view, const glm::dmat3& axes, double gloss);

/// How many passes it takes until the picture is done.
int passesToConverge(const Appearance& appearance);

}  // namespace vxs::gl
