#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/state.hpp"

namespace vxs {

/// The name of the step that makes skeletons, and an image of the radius at each of their voxels.
inline constexpr std::string_view kSkeletonStep = "skeleton";
/// Whether that step made `image`.
bool holdsSkeletonRadii(const Image& image);

/// A chain of voxels between two junctions or free ends, or a ring. Lengths are in the grid's
/// `lengthUnit`.
struct Branch {
  Level label = 0;
  std::size_t voxels = 0;
  double length = 0;
  double meanRadius = 0;
  int freeEnds = 0;
  std::array<glm::dvec3, 2> ends = {};  ///< In LPS.
};

/// The skeletons of a state, as a graph of 26-connected voxels.
class SkeletonGraph {
 public:
  /// Takes the labels whose voxels all have a radius. Throws a `UsageError` if there are none.
  SkeletonGraph(const ExecutionContext& context, const State& state);

  /// By label, and then longest first.
  std::vector<Branch> branches() const;
  /// Control points for a curve along the shortest path through the voxels nearest to `stops`. All
  /// are in LPS. Throws an `Error` if no path joins those voxels.
  std::vector<glm::dvec3> curveThrough(const std::vector<glm::dvec3>& stops) const;

 private:
  struct Node {
    Level label = 0;
    Int3 voxel;
    float radius = 0;
    std::vector<std::size_t> neighbours = {};
  };
  using Chain = std::vector<std::size_t>;

  void addLayer(const ExecutionContext& context, const Voxels& layer, const Voxels& radii,
                const Histogram& voxelsOfLabel);
  /// Walks from `start` through `next` to the first node that has not exactly two neighbours.
  Chain chainFrom(std::size_t start, std::size_t next) const;
  Chain shortestChain(std::size_t from, std::size_t to) const;
  /// The chain's voxel indices, smoothed to take out the staircase. The ends stay.
  std::vector<glm::dvec3> smoothed(const Chain& chain) const;
  Branch branchOf(const Chain& chain) const;

  Grid grid_;
  std::vector<Node> nodes_;
};

}  // namespace vxs
