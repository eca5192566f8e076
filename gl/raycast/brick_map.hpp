#pragma once

#include <optional>
#include <vector>

#include "gl/core/program.hpp"
#include "gl/textures/volume_texture.hpp"

namespace vxs::gl {

/// The acceleration structure for empty-space skipping in one volume: a min-max grid of bricks, and
/// a distance map to the nearest occupied brick. Both are built on the GPU, and only when they are
/// out of date. It must be used in a single OpenGL context.
class BrickMap {
 public:
  /// The edge length of a brick, in voxels.
  static constexpr int kSide = 8;

  /// The minimum and maximum grey level of each brick, including a halo of two voxels. After an
  /// edit, only the edited box is read again.
  const Texture& ranges(VolumeTexture& volume, const ContentVersion& version,
                        glm::dvec2 levelMapping);
  /// The Chebyshev distance, in bricks, to the nearest occupied brick: one whose range overlaps a
  /// `visible` range or, if `visible` is absent, one with more than one grey level.
  const Texture& distances(VolumeTexture& volume, const ContentVersion& version,
                           glm::dvec2 levelMapping,
                           const std::optional<std::vector<glm::vec2>>& visible);

 private:
  void allocate(Int3 voxels);

  Programs programs_;
  glm::ivec3 bricks_{0};
  Int3 voxels_;
  Texture cells_;
  Texture ranges_;
  Texture distances_;
  Texture spare_;
  Buffer visibleLevels_ = Buffer::create();
  ContentVersion version_;
  bool distancesValid_ = false;
  std::optional<std::vector<glm::vec2>> visible_;
};

}  // namespace vxs::gl
