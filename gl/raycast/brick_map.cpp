#include "gl/raycast/brick_map.hpp"

#include <fmt/core.h>

#include "gl/core/textures.hpp"
#include "volume/core/grid.hpp"

namespace vxs::gl {
namespace {

constexpr int kCellSide = 4;  // must match the cell size in cell_ranges.comp

void transform(const Program& program, GLuint from, const Texture& to, GLenum format,
               glm::ivec3 items) {
  glBindTextureUnit(0, from);
  glBindImageTexture(0, to.id(), 0, GL_TRUE, 0, GL_WRITE_ONLY, format);
  program.dispatch(items);
  glBindTextureUnit(0, 0);
}

}  // namespace

const Texture& BrickMap::ranges(VolumeTexture& volume, const ContentVersion& version,
                                glm::dvec2 levelMapping) {
  const Int3 size = volume.layout().size;
  allocate(size);
  if (version.number() == version_.number()) return ranges_;
  const std::vector<Box> stale = staleBoxes(std::exchange(version_, {}), version, size);
  distancesValid_ = false;
  const Program& cells =
      programs_.get("cell_ranges.comp", volume.layout().role == Role::Labels ? "LABELS" : "");
  cells.set("levelMapping", levelMapping);
  {
    const TextureAccess access({&volume});

    for (const Box& box : stale) {
      // Cells beyond the volume repeat its edge voxels, so an edit at the edge changes them too.
      const glm::ivec3 first = glm::ivec3(toVector(box.origin)) / kCellSide;
      const glm::ivec3 end = glm::ivec3(toVector(box.end()) - 1.0 + double{kSide}) / kCellSide + 1;
      cells.set("firstCell", first);
      transform(cells, access.id(volume), cells_, GL_RG16UI, end - first);
    }
  }
  transform(programs_.get("brick_ranges.comp", fmt::format("BRICK={}", kSide)), cells_.id(),
            ranges_, GL_RG16UI, bricks_);
  version_ = version;
  return ranges_;
}

const Texture& BrickMap::distances(VolumeTexture& volume, const ContentVersion& version,
                                   glm::dvec2 levelMapping,
                                   const std::optional<std::vector<glm::vec2>>& visible) {
  ranges(volume, version, levelMapping);
  if (distancesValid_ && visible == visible_) return distances_;
  std::vector<glm::vec2> levels = visible.value_or(std::vector<glm::vec2>());
  const Program& classify = programs_.get("brick_distances.comp", "CLASSIFY");
  classify.set("rangeCount", visible ? static_cast<int>(levels.size()) : -1);
  levels.emplace_back(0);  // an empty buffer cannot be bound
  fillBuffer(visibleLevels_, levels, GL_DYNAMIC_DRAW);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, visibleLevels_.id());
  transform(classify, ranges_.id(), distances_, GL_R8UI, bricks_);

  const Program& spread = programs_.get("brick_distances.comp");
  for (const glm::ivec3 axis : {glm::ivec3(1, 0, 0), glm::ivec3(0, 1, 0), glm::ivec3(0, 0, 1)}) {
    spread.set("axis", axis);
    transform(spread, distances_.id(), spare_, GL_R8UI, bricks_);
    std::swap(distances_, spare_);
  }
  visible_ = visible;
  distancesValid_ = true;
  return distances_;
}

void BrickMap::allocate(Int3 voxels) {
  if (voxels == voxels_) return;
  voxels_ = {};
  version_ = {};
  bricks_ =
      glm::ivec3(ceilDiv(voxels.x, kSide), ceilDiv(voxels.y, kSide), ceilDiv(voxels.z, kSide));
  cells_ = makeTexture(GL_RG16UI, bricks_ * (kSide / kCellSide) + 1);
  ranges_ = makeTexture(GL_RG16UI, bricks_);
  distances_ = makeTexture(GL_R8UI, bricks_);
  spare_ = makeTexture(GL_R8UI, bricks_);
  voxels_ = voxels;
}

}  // namespace vxs::gl
