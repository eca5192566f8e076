#pragma once

#include "volume/algorithms/fields.hpp"
#include "volume/compute/image.hpp"
#include "volume/compute/kernels/features.hpp"

namespace vxs {

/// Gives the multiscale features of images on one grid, in tiles of whole slices. A voxel's
/// features do not depend on its tile.
class ScaleSpace {
 public:
  static constexpr int kTileSlices = 32;

  struct Tile {
    std::vector<Field<float>> fields;
    Scratch<kernels::Floats> views;
    kernels::Features features;
  };
  /// The tiles that have been made, by their number.
  using Tiles = std::map<int, std::shared_ptr<const Tile>>;

  /// `widest` is the largest sigma in voxels. Each of the other scales is half the next wider one.
  /// Tiles are looked up and kept in `cache`, unless that is null.
  ScaleSpace(const ExecutionContext& context, std::vector<Image> images, const glm::dvec3& widest,
             std::shared_ptr<Tiles> cache);

  /// The radius of the neighbourhood that a voxel's features depend on.
  static Int3 haloOf(const glm::dvec3& widest);
  /// The bytes of all tiles.
  static std::size_t cacheBytes(Int3 size, std::size_t images);
  /// The peak bytes without a cache.
  static std::size_t scratchBytes(Int3 size, std::size_t images, const glm::dvec3& widest);

  Int3 size() const { return images_.front().grid.size; }
  int featureCount() const {
    return static_cast<int>(images_.size()) * kernels::Features::kPerImage;
  }
  int tileCount() const { return ceilDiv(size().z, kTileSlices); }
  Slices slicesOf(int tile) const;
  /// The result is valid until the next call.
  const kernels::Features& featuresOf(int tile);

 private:
  Tile makeTile(int number);

  ExecutionContext context_;
  std::vector<Image> images_;
  glm::dvec3 widest_;
  std::vector<Field<float>> values_;  ///< The images' real values, once a tile has needed them.
  bool keepsAll_;
  std::shared_ptr<Tiles> tiles_;
};

}  // namespace vxs
