#include <fmt/core.h>

#include "volume/io/common/restack.hpp"
#include "volume/io/nifti/nifti.hpp"
#include "volume/io/open.hpp"
#include "volume/io/transforms/transform_file.hpp"

namespace vxs {

Transform readDisplacementField(const Path& file) {
  Progress unwatched;
  const VolumeReaders volumes = findVolumes(file, {}, unwatched);
  // FSL and others put the components on the axis of time, and mean other things by them.
  if (volumes.size() != 3 || channelsAmong(volumes, 0).size() != 3) {
    throw FileError(file,
                    "it is not a displacement field as ITK writes one, with a vector of three "
                    "components at each voxel");
  }
  const VolumeHeader& header = volumes.front()->header();
  requireValid(header);
  if (restackedGrid(header))
    throw FileError(file, "the grid of this displacement field is sheared");
  const glm::dvec3 signs = holdsRasDisplacements(file) ? kFlipRasLps : glm::dvec3(1);
  const auto field = std::make_shared<DisplacementField>(DisplacementField{header.grid, {}, true});
  for (int axis = 0; axis < 3; ++axis) {
    const Scan component = loadScan(*volumes[axis], {}, unwatched);
    if (component.hasNonFinite || component.padding)
      throw FileError(file, "some of its displacements are not finite");
    field->displacements.resize(voxelCount(header.grid.size));
    withVoxelType(component.voxelType, [&]<typename Voxel>(Voxel) {
      for (std::size_t i = 0; const Voxel number : spanOf<Voxel>(component.voxels->bytes()))
        field->displacements[i++].at(axis) =
            static_cast<float>(signs[axis] * component.scale.value(number));
    });
  }
  return Transform(glm::dmat4(1), field);
}

}  // namespace vxs
