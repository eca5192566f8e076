#include "volume/compute/image.hpp"

namespace vxs {

StoredRange Image::valid() const {
  return isFloat() ? kFiniteFloats : StoredRange::of(padding ? padding->valid : kAllLevels);
}

ScanInfo Image::info() const {
  if (derivation.empty()) return origin->info;
  ScanInfo own;
  own.unit = unit;
  if (origin->info.modality == "PT" && unit == "g/ml") own.modality = "PT";  // an SUV map is PET
  own.description = origin->info.description;
  return own;
}

void Image::switchToFloats() {
  mayHaveNonFinite = mayHaveMissing();
  type = VoxelType::Float32;
  scale = {};
  bounds = {};
  padding.reset();
}

bool keepsSlicePlanes(const Image& image) {
  const glm::dvec3 tilt = glm::cross(image.grid.direction[2], image.origin->grid.direction[2]);
  return image.transform.empty() && glm::length(tilt) < 1e-4;
}

Image outlineOf(std::shared_ptr<const Scan> scan) {
  Image image;
  image.grid = scan->grid;
  image.type = scan->voxelType;
  image.scale = scan->scale;
  image.bounds = image.isFloat() ? ValueRange{} : scan->range;
  image.padding = scan->padding;
  image.mayHaveNonFinite = scan->hasNonFinite;
  image.unit = scan->info.unit;
  image.isAsLoaded = true;
  image.origin = std::move(scan);
  return image;
}

}  // namespace vxs
