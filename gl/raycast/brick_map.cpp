#include "gl/raycast/brick_map.hpp"

#include <fmt/core.h>

#include "gl/core/textures.hpp"

namespace vxs::gl {
namespace {

constexpr int kCellSide = 4;  // as in cell_ranges.comp

void transform(const Program& program, GLuint from, const Texture& to, GLenum format,
               glm::ivec3 items) {
  glBindTextureUnit(0, from);
  glBindImageTexture(0, to.id(), 0, GL_TRUE, 0, GL_WRITE_ONLY, format);
  program.dispatch(items);
  glBindTextureUnit(0, 0);
}

}  // namespace

const Texture& BrickMap::ranges(VolumeTexture& volume, std::uint64_t revision) {
  if (revision != 0 && revision == revision_) return ranges_;
  revision_ = 0;
  distancesHold_ = false;
  allocate(volume.layout().size);
  const Program& cells =
      programs_.get("cell_ranges.comp", volume.layout().role == Role::Labels ? "LABELS" : "");
  {
    const TextureAccess access({&volume});

    transform(cells, access.id(volume), cells_, GL_RG16UI, cellCount_);
  }
  transform(programs_.get("brick_ranges.comp", fmt::format("BRICK={}", kSide)), cells_.id(),
            ranges_, GL_RG16UI, bricks_);
  revision_ = revision;
  return ranges_;
}

const Texture& BrickMap::distances(VolumeTexture& volume, std::uint64_t revision,
                                   const std::optional<std::vector<glm::vec2>>& visible) {
  ranges(volume, revision);
  if (distancesHold_ && visible == visible_) return distances_;
  std::vector<glm::vec2> levels = visible.value_or(std::vector<glm::vec2>());
  const Program& classify = programs_.get("brick_distances.comp", "CLASSIFY");
  classify.set("rangeCount", visible ? static_cast<int>(levels.size()) : -1);
  levels.emplace_back(0);  // an empty buffer cannot be bound
  glNamedBufferData(visibleLevels_.id(), std::ssize(levels) * GLsizeiptr{sizeof(levels[0])},
                    levels.data(), GL_DYNAMIC_DRAW);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, visibleLevels_.id());
  transform(classify, ranges_.id(), distances_, GL_R8UI, bricks_);

  const Program& spread = programs_.get("brick_distances.comp");
  for (const glm::ivec3 axis : {glm::ivec3(1, 0, 0), glm::ivec3(0, 1, 0), glm::ivec3(0, 0, 1)}) {
    spread.set("axis", axis);
    transform(spread, distances_.id(), spare_, GL_R8UI, bricks_);
    std::swap(distances_, spare_);
  }
  visible_ = visible;
  distancesHold_ = true;
  return distances_;
}

void BrickMap::allocate(Int3 voxels) {
  const glm::ivec3 bricks(ceilDiv(voxels.x, kSide), ceilDiv(voxels.y, kSide),
                          ceilDiv(voxels.z, kSide));
  if (bricks == bricks_) return;
  bricks_ = glm::ivec3(0);
  cellCount_ = bricks * (kSide / kCellSide) + 1;
  cells_ = makeTexture(GL_RG16UI, cellCount_);
  ranges_ = makeTexture(GL_RG16UI, bricks);
  distances_ = makeTexture(GL_R8UI, bricks);
  spare_ = makeTexture(GL_R8UI, bricks);
  bricks_ = bricks;
}

}  // namespace vxs::gl
