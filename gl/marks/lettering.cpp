// Converts text to strokes with the Hershey font Roman Simplex, which the build embeds.

#include <algorithm>

#include "gl/core/embedded.hpp"
#include "gl/marks/strokes.hpp"
#include "volume/core/text.hpp"

namespace vxs::gl {
namespace {

/// A character's strokes, in units of cap height, from its left edge at half the cap height.
struct Glyph {
  float width = 0;
  std::vector<std::array<glm::vec2, 2>> lines;
};

/// Parses a Hershey glyph: an 8-character header, then coordinate pairs relative to `R`, y down.
/// The first pair is the left and right edge. A pair that starts with a space lifts the pen.
Glyph parseGlyph(std::string_view line) {
  constexpr std::size_t kEdges = 8;
  constexpr float kCapitalHeight = 21;
  constexpr float kCapitalMiddle = 'R' - 1.5F;
  const char left = line.at(kEdges);
  const auto pointAt = [&](std::size_t i) {
    return glm::vec2(line.at(i) - left, kCapitalMiddle - static_cast<float>(line.at(i + 1))) /
           kCapitalHeight;
  };
  Glyph glyph{static_cast<float>(line.at(kEdges + 1) - left) / kCapitalHeight, {}};
  for (std::size_t i = kEdges + 4; i + 1 < line.size(); i += 2) {
    if (line[i] != ' ' && line[i - 2] != ' ') glyph.lines.push_back({pointAt(i - 2), pointAt(i)});
  }
  return glyph;
}

/// Parses the ASCII glyphs from the space on, and appends a micro sign made from `u`.
std::vector<Glyph> parseFont() {
  std::vector<Glyph> glyphs;
  std::string_view rest = embeddedFiles().at("rowmans.jhf");
  for (char code = ' '; code <= '~' - 1; ++code) {
    const std::size_t end = rest.find('\n');
    glyphs.push_back(parseGlyph(rest.substr(0, end)));
    rest.remove_prefix(end + 1);
  }
  Glyph micro = glyphs.at('u' - ' ');
  const glm::vec2 stem = micro.lines.front()[0];
  micro.lines.push_back({stem, {stem.x, -0.8F}});
  glyphs.push_back(micro);
  return glyphs;
}

}  // namespace

Strokes textStrokes(std::string_view text, const TextPlacement& place, const glm::vec4& colour,
                    float width) {
  constexpr std::string_view kMicro = "\u00B5";
  static const std::vector<Glyph> font = parseFont();
  Strokes strokes;
  float pen = 0;
  const auto placed = [&](glm::vec2 point) {
    return place.anchor + (pen + point.x) * place.right + point.y * place.up;
  };
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool micro = text.starts_with(kMicro);
    if (!micro && (text.front() < ' ' || text.front() >= '~')) continue;
    const Glyph& glyph = micro ? font.back() : font[text.front() - ' '];
    for (const auto& [from, to] : glyph.lines)
      strokes.push_back({placed(from), placed(to), colour, width});
    pen += glyph.width;
  }
  for (Stroke& stroke : strokes) {
    stroke.from -= pen * place.alignment * place.right;
    stroke.to -= pen * place.alignment * place.right;
  }
  return strokes;
}

}  // namespace vxs::gl
