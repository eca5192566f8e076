#pragma once

#include "volume/compute/engine.hpp"
#include "volume/model/scan.hpp"

namespace vxs {

/// A volume of intensities in an engine's memory, with its geometry and the meaning of its voxels.
/// An image without `intensities` is an outline, which serves to plan a run.
struct Image {
  std::shared_ptr<const Scan> origin;  ///< The loaded volume that the image was computed from.
  Grid grid;
  VoxelType type = VoxelType::Uint16;
  // The next three members describe grey levels, and have their defaults for floats.
  ValueScale scale;
  /// A range that contains every intensity. It follows from the source and steps, not the voxels.
  ValueRange bounds;
  std::optional<Padding> padding;  ///< Set if voxels may be missing. `bounds` contains its values.
  bool mayHaveNonFinite = false;   ///< Whether filters must expect missing voxels among floats.
  std::string unit;
  /// The step that turned the intensities into another quantity, such as a distance. Empty if none.
  std::string derivation;
  bool isAsLoaded = false;  ///< Whether no step has written the intensities.
  VoxelsPtr intensities;
  /// From the scan to `origin`, after all the steps that moved the image.
  Transform transform;
  /// The image before those steps resampled it. Null once another step has written the intensities.
  std::shared_ptr<const Image> unmoved;
  bool movesByNearest = false;  ///< Whether `unmoved` is sampled by nearest neighbour.
  /// From the scan to `grid`. Only an `unmoved` image has one.
  Transform placement;

  /// The voxels that statistics and further moves read: those that no move has interpolated.
  const Image& own() const { return unmoved ? *unmoved : *this; }
  bool isFloat() const { return type == VoxelType::Float32; }
  bool mayHaveMissing() const { return padding || mayHaveNonFinite; }
  /// The stored numbers that are not missing.
  StoredRange valid() const;
  Layout layout() const { return {grid.size, Role::Intensities, type}; }
  /// The origin's metadata, without the fields that do not apply to a derived quantity.
  ScanInfo info() const;
  /// Declares that the intensities are floats. The caller must then replace them.
  void switchToFloats();
};

/// Whether the image's slices are parallel to its origin's, and no step has moved it.
bool keepsSlicePlanes(const Image& image);

/// The outline of a loaded volume.
Image outlineOf(std::shared_ptr<const Scan> scan);

}  // namespace vxs
