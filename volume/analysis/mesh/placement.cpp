#include "volume/compute/kernels/mesh/placement.hpp"
#include <algorithm>
#include "volume/analysis/mesh/smoothing.hpp"

namespace vxs {
namespace {

/// Finds the level at which the intensities best explain a label's edges of one sign.
class LevelFinder {
 public:
  /// Adds an edge whose values run from `low` up to `high`. A regular sample of the edges is kept.
  void add(float low, float high) {
    constexpr std::size_t kMostKept = 16384;
    if (seen_++ % stride_ != 0) return;
    edges_.emplace_back(low, high);
    if (edges_.size() < kMostKept) return;
    for (std::size_t i = 0; i < kMostKept / 2; ++i) edges_[i] = edges_[2 * i];
    edges_.resize(kMostKept / 2);
    stride_ *= 2;
  }

  /// Returns a level that the most edges cross: one of the `thresholds` if that will do.
  /// It is NaN if a wide range of levels is as good: the image is then as binary as the label, and
  /// says nothing about where between two voxels the surface lies.
  float level(std::span<const double> thresholds) const {
    std::vector<std::pair<float, int>> events;
    double contrast = 0;
    for (const auto& [low, high] : edges_) {
      events.insert(events.end(), {{low, 1}, {high, -1}});
      contrast += (double{high} - low) / static_cast<double>(edges_.size());
    }
    std::ranges::sort(events);
    double low = NAN;
    double high = NAN;
    for (int i = 0, crossing = 0, most = 0; i + 1 < std::ssize(events); ++i) {
      crossing += events[i].second;
      if (crossing <= most) continue;
      most = crossing;
      low = events[i].first;
      high = events[i + 1].first;
    }
    if (!(high - low < contrast / 4)) return NAN;
    const auto known = std::ranges::find_if(
        thresholds, [&](double value) { return value >= low && value <= high; });
    return static_cast<float>(known != thresholds.end() ? *known : (low + high) / 2);
  }

 private:
  std::vector<std::pair<float, float>> edges_;
  std::size_t seen_ = 0;
  std::size_t stride_ = 1;
};

/// Returns the levels of each label, indexed by the label.
std::vector<kernels::IsoLevels> isoLevelsOf(const std::vector<VertexSource>& sources,
                                            std::span<const double> thresholds) {
  std::vector<std::array<LevelFinder, 2>> finders(
      std::ranges::max(sources, {}, &VertexSource::label).label + 1);
  for (const VertexSource& source : sources) {
    if (source.inner > source.outer) finders[source.label][0].add(source.outer, source.inner);
    if (source.inner < source.outer) finders[source.label][1].add(source.inner, source.outer);
  }
  std::vector<kernels::IsoLevels> levels(finders.size());
  std::ranges::transform(finders, levels.begin(), [&](const auto& both) {
    return kernels::IsoLevels{both[0].level(thresholds), both[1].level(thresholds)};
  });
  return levels;
}

/// Removes terraces: it smooths the normals, and then fits the vertices to those.
void removeTerraces(const ExecutionContext& context, const kernels::SlidingMesh& mesh,
                    const kernels::Leeway* leeways, const Scratch<Vec3>& positions) {
  const std::int64_t count = positions.count();
  const Scratch<Vec3> normals(context.engine, count);
  runOnEach(context, count,
            kernels::FindNormal{mesh.rings, positions.address(), normals.address()});
  // The first passes blur the steps of the voxels, so that the later ones can tell real edges.
  constexpr int kBlurringPasses = 2;
  constexpr int kNormalPasses = 30;
  constexpr int kFittingPasses = 30;
  constexpr float kCosineAtAnEdge = 0.9F;
  Scratch<Vec3> spare(context.engine, count);
  for (int pass = 0; pass < kNormalPasses; pass += 2) {
    const float leastCosine = pass < kBlurringPasses ? 0 : kCosineAtAnEdge;
    runOnEach(context, count,
              kernels::SmoothNormal{mesh.rings, positions.address(), normals.address(),
                                    spare.address(), leastCosine});
    runOnEach(context, count,
              kernels::SmoothNormal{mesh.rings, positions.address(), spare.address(),
                                    normals.address(), leastCosine});
  }
  spare = copyOf(context, positions);
  for (int pass = 0; pass < kFittingPasses; pass += 2) {
    runOnEach(context, count,
              kernels::FitToNormals{mesh, leeways, normals.address(), positions.address(),
                                    spare.address()});
    runOnEach(context, count,
              kernels::FitToNormals{mesh, leeways, normals.address(), spare.address(),
                                    positions.address()});
  }
}

}  // namespace

std::vector<double> storedThresholds(const State& state) {
  std::vector<double> stored = state.thresholds;
  for (double& value : stored) value = state.imageNamed(kScanName).scale.level(value);
  return stored;
}

void placeSmoothly(const ExecutionContext& context, const EngineMesh& mesh, const Rings& rings,
                   const Scratch<Vec3>& midpoints, std::span<const double> thresholds) {
  const std::int64_t count = mesh.vertices.count();
  Vec3* positions = mesh.vertices.address();
  const Scratch<kernels::IsoLevels> levels(context.engine,
                                           isoLevelsOf(mesh.sources.read(), thresholds));
  const kernels::SlidingMesh sliding{rings.view(), mesh.sources.address(), midpoints.address(),
                                     levels.address()};
  const Scratch<std::uint8_t> disagrees(context.engine, count);
  const Scratch<std::uint8_t> spare(context.engine, count);
  const Scratch<kernels::Leeway> leeways(context.engine, count);
  runOnEach(context, count, kernels::FindDisagreement{sliding, disagrees.address()});
  runOnEach(context, count,
            kernels::SpreadDisagreement{rings.view(), disagrees.address(), spare.address()});
  runOnEach(context, count,
            kernels::SpreadDisagreement{rings.view(), spare.address(), disagrees.address()});
  runOnEach(context, count,
            kernels::PlaceByIntensity{sliding, disagrees.address(), positions, leeways.address()});
  removeTerraces(context, sliding, leeways.address(), mesh.vertices);
  runOnEach(context, count, kernels::CentreVertex{sliding, positions});
}

}  // namespace vxs
