#pragma once

#include <optional>
#include <vector>

#include "gl/core/program.hpp"
#include "gl/textures/volume_texture.hpp"

namespace vxs::gl {

/// What a ray needs to skip the empty space of one volume: for each brick of voxels, the range of
/// its levels, and how far the nearest brick is that holds something. Both are built on the GPU,
/// and only when they are out of date. It belongs to one context.
class BrickMap {
 public:
  /// In voxels.
  static constexpr int kSide = 8;

  /// The least and the greatest level in each brick and the two voxels around it. After an edit,
  /// only its box is read again.
  const Texture& ranges(VolumeTexture& volume, const Edition& edition);
  /// In bricks, to the nearest that has a level in one of the `visible` ranges or, without those,
  /// that has more than one level.
  const Texture& distances(VolumeTexture& volume, const Edition& edition,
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
  Edition edition_;
  bool distancesHold_ = false;
  std::optional<std::vector<glm::vec2>> visible_;
};

}  // namespace vxs::gl
