// Lays out text in DejaVu Sans. FreeType renders each glyph once, as a signed distance field, from
// which the stroke shader draws the glyph and its outline at any size.

#include <freetype/freetype.h>

#include <algorithm>
#include <mutex>

#include "gl/marks/strokes.hpp"
#include "volume/core/error.hpp"
#include "volume/core/text.hpp"

// The assembler copies the font file into the program, followed by its size in bytes.
asm(".pushsection .rodata\n"
    "kFontData: .incbin \"" VOXELSMITH_FONT
    "\"\n"
    "kFontEnd: .balign 4\n"
    "kFontSize: .int kFontEnd - kFontData\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const FT_Byte kFontData;
extern "C" [[gnu::visibility("hidden")]] const int kFontSize;

namespace vxs::gl {
namespace {

// These lengths are in texels of a distance field.
constexpr int kFieldSide = 64;
constexpr int kEm = 32;
constexpr float kCapHeight = 0.729F * kEm;
constexpr glm::ivec2 kGlyphOrigin(18, 19);
/// The number of layers that every OpenGL 4.5 driver allows in an array texture.
constexpr std::size_t kMaxGlyphs = 2048;

/// The glyphs that have been used so far. All threads share it, and lock `mutex` first.
struct GlyphCache {
  struct Glyph {
    int layer = 0;
    float advance = 0;
  };

  GlyphCache() {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0 ||
        FT_New_Memory_Face(library, &kFontData, kFontSize, 0, &face) != 0 ||
        FT_Set_Pixel_Sizes(face, 0, kEm) != 0)
      throw Error("FreeType cannot load the built-in font.");
    glyph(0);
  }

  /// Returns the glyph with this index in the font. Glyph 0 is the box for a missing character.
  Glyph glyph(FT_UInt index) {
    if (const auto found = glyphs.find(index); found != glyphs.end()) return found->second;
    if (glyphs.size() == kMaxGlyphs) return glyphs.at(0);
    const int layer = static_cast<int>(glyphs.size());
    fields.resize(fields.size() + std::size_t{kFieldSide} * kFieldSide);
    FT_GlyphSlot slot = face->glyph;
    // FreeType computes a distance field faster from a bitmap than from an outline.
    if (FT_Load_Glyph(face, index, FT_LOAD_NO_HINTING | FT_LOAD_RENDER) == 0 &&
        FT_Render_Glyph(slot, FT_RENDER_MODE_SDF) == 0) {
      for (int row = 0; row < static_cast<int>(slot->bitmap.rows); ++row) {
        for (int column = 0; column < static_cast<int>(slot->bitmap.width); ++column) {
          const int x = kGlyphOrigin.x + slot->bitmap_left + column;
          const int y = kGlyphOrigin.y + slot->bitmap_top - 1 - row;
          if (std::min(x, y) < 0 || std::max(x, y) >= kFieldSide) continue;
          fields[(layer * kFieldSide + y) * kFieldSide + x] =
              slot->bitmap.buffer[row * slot->bitmap.pitch + column];
        }
      }
    }
    return glyphs[index] = {layer, static_cast<float>(slot->advance.x) / 64};
  }

  std::mutex mutex;
  FT_Face face = nullptr;
  std::map<FT_UInt, Glyph> glyphs;
  std::vector<std::uint8_t> fields;  ///< One square layer for each glyph, bottom row first.
};

GlyphCache& glyphCache() {
  static GlyphCache cache;
  return cache;
}

}  // namespace

Strokes textStrokes(std::string_view text, const TextPlacement& place, const glm::vec4& colour,
                    float width) {
  GlyphCache& cache = glyphCache();
  const std::scoped_lock lock(cache.mutex);
  const glm::vec2 right = place.right / kCapHeight;
  const glm::vec2 up = place.up / kCapHeight;
  const glm::vec2 start =
      place.anchor - place.up / 2.F - float{kGlyphOrigin.x} * right - float{kGlyphOrigin.y} * up;
  const std::string line = printable(text);
  Strokes strokes;
  float pen = 0;
  for (std::string_view rest = line; !rest.empty();) {
    const auto [bytes, code] = firstCharacter(rest);
    rest.remove_prefix(bytes);
    const auto [layer, advance] = cache.glyph(FT_Get_Char_Index(cache.face, code));
    const glm::vec2 corner = start + pen * right;
    strokes.push_back({corner, corner + float{kFieldSide} * right, colour, width,
                       float{kFieldSide} * up, static_cast<float>(layer)});
    pen += advance;
  }
  for (Stroke& stroke : strokes) {
    stroke.from -= pen * place.alignment * right;
    stroke.to -= pen * place.alignment * right;
  }
  return strokes;
}

float textWidth(std::string_view text) {
  const auto startWhenAligned = [&](float alignment) {
    const Strokes strokes = textStrokes(text, {{0, 0}, {1, 0}, {0, 1}, alignment}, {}, 0);
    return strokes.empty() ? 0 : strokes.front().from.x;
  };
  return startWhenAligned(0) - startWhenAligned(1);
}

void GlyphAtlas::bind(GLuint unit) {
  GlyphCache& cache = glyphCache();
  const std::scoped_lock lock(cache.mutex);
  if (const int layers = static_cast<int>(cache.glyphs.size());
      std::exchange(layers_, layers) != layers) {
    texture_ = Texture::create(GL_TEXTURE_2D_ARRAY);
    glTextureStorage3D(texture_.id(), 1, GL_R8, kFieldSide, kFieldSide, layers);
    glTextureParameteri(texture_.id(), GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTextureSubImage3D(texture_.id(), 0, 0, 0, 0, kFieldSide, kFieldSide, layers, GL_RED,
                        GL_UNSIGNED_BYTE, cache.fields.data());
  }
  glBindTextureUnit(unit, texture_.id());
}

}  // namespace vxs::gl
