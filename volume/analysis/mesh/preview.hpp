#pragma once

#include "volume/analysis/mesh/mesh.hpp"
#include "volume/analysis/mesh/surface_options.hpp"
#include "volume/compute/kernels/mesh/rings.hpp"
#include "volume/compute/state.hpp"

namespace vxs {

/// What someone who prints a mesh wants to know about it.  Lengths are in millimetres.
struct MeshReport {
  std::int64_t triangles = 0;
  std::int64_t shells = 0;  ///< The connected surfaces, those of cavities included.
  double volume = 0;
  bool isWatertight = true;
  // The corners of the bounding box, in LPS.
  glm::dvec3 low{HUGE_VAL};
  glm::dvec3 high{-HUGE_VAL};
};

/// The surfaces of a state's labels, in the engine's memory and ready to draw.
struct MeshPreview {
  struct Part {
    Scratch<kernels::ShadedVertex> vertices;
    Scratch<Triangle> triangles;
  };

  Grid grid;
  std::vector<Part> parts = {};
  MeshReport report = {};
};

/// Makes the surfaces that an export with these options writes. Only decimation leaves the engine.
MeshPreview previewMeshes(const ExecutionContext& context, const State& state,
                          const SurfaceOptions& options);

}  // namespace vxs
