#pragma once

#include <glm/vec4.hpp>
#include <string_view>
#include <vector>

#include "gl/core/program.hpp"
#include "gl/draw/canvas.hpp"

// Marks over a picture are all made of lines, so that they need no window system.
namespace vxs::gl {

/// A line with round ends, in pixels from the lower left corner.
struct Stroke {
  glm::vec2 from;
  glm::vec2 to;
  glm::vec4 colour;  ///< sRGB and opacity.
  float width = 1;
};

using Strokes = std::vector<Stroke>;

/// Adds `light` with a dark rim, which keeps them legible on white.
void addWithRim(Strokes& strokes, const Strokes& light, float rimPixels);

/// Where text lies.
struct TextPlace {
  glm::vec2 anchor;
  glm::vec2 right;        ///< Along the line, as long as a capital is high.
  glm::vec2 up;           ///< From a capital's foot to its top. The anchor is halfway.
  float alignment = 0.5;  ///< 0 starts the text at the anchor, and 1 ends it there.
};

/// The strokes of a line of ASCII and micro signs. Other characters are left out.
Strokes lettering(std::string_view text, const TextPlace& place, const glm::vec4& colour,
                  float width);

/// It belongs to one context.
class StrokeRenderer {
 public:
  /// `target` holds the part of the picture that starts at `origin`.
  void draw(const Strokes& strokes, const Target& target, glm::ivec2 origin = {0, 0}) const;

 private:
  Program program_{"stroke.vert", "stroke.frag"};
  Buffer buffer_ = Buffer::create();
  VertexArray layout_ = VertexArray::create();
};

}  // namespace vxs::gl
