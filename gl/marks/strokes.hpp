#pragma once

#include <glm/vec4.hpp>
#include <string_view>
#include <vector>

#include "gl/core/program.hpp"
#include "gl/draw/canvas.hpp"

// Annotations and handles are drawn as lines and glyphs, so that they need no window system.
namespace vxs::gl {

/// A line with round ends, or a glyph, in pixels from the lower left corner.
struct Stroke {
  glm::vec2 from;
  glm::vec2 to;
  glm::vec4 colour;  ///< The colour in sRGB, and the opacity.
  float width = 1;   ///< For a glyph, the width that is added to its stems.
  /// A glyph's distance field fills the parallelogram with the base `from`, `to` and this side.
  glm::vec2 side{0};
  float glyph = -1;  ///< The glyph's layer in the `GlyphAtlas`, or -1 for a line.
};

using Strokes = std::vector<Stroke>;

/// Appends lines and glyphs over an outline, which keeps them legible on any picture. The outline
/// is black, or white around dark strokes.
void addWithOutline(Strokes& strokes, const Strokes& added, float outlinePixels);

/// The position, size and direction of a line of text, in pixels.
struct TextPlacement {
  glm::vec2 anchor;
  glm::vec2 right;        ///< Points along the baseline, with the length of the cap height.
  glm::vec2 up;           ///< Runs from the baseline to the cap height, with `anchor` halfway up.
  float alignment = 0.5;  ///< 0 starts the text at the anchor, and 1 ends it there.
};

/// Lays out a line of UTF-8 text from left to right, with one stroke for each character.
Strokes textStrokes(std::string_view text, const TextPlacement& place, const glm::vec4& colour,
                    float width);

/// The length of a line of text, in cap heights.
float textWidth(std::string_view text);

/// An array texture with the distance field of each glyph that `textStrokes` has returned.
class GlyphAtlas {
 public:
  /// Binds the texture, after uploading it again if there are new glyphs.
  void bind(GLuint unit);

 private:
  Texture texture_;
  int layers_ = 0;
};

/// Draws antialiased lines and glyphs over a picture. It must be used in a single OpenGL context.
class StrokeRenderer {
 public:
  /// `target` holds the part of the picture that starts at `origin`.
  void draw(const Strokes& strokes, const Target& target, glm::ivec2 origin = {0, 0}) const;

 private:
  Program program_{"stroke.vert", "stroke.frag"};
  Buffer buffer_ = Buffer::create();
  VertexArray layout_ = VertexArray::create();
  mutable GlyphAtlas glyphs_;
};

}  // namespace vxs::gl
