#include "volume/ops/sphere_statistics.hpp"

#include "volume/analysis/probes.hpp"
#include "volume/ops/step.hpp"

namespace vxs {

IntensityStatistics statisticsInSphere(Engine& engine, const State& state, const std::string& image,
                                       const glm::dvec3& centre, double radiusMm,
                                       const std::optional<glm::dvec3>& normal,
                                       Progress& progress) {
  State blank = state;
  blank.labels = {};
  blank.labelStyles.clear();
  Step dab(operationNamed("paint"));
  dab.set("points", Points{state.source->wholeGrid().index(centre)});
  dab.set("radius", Length{radiusMm, LengthUnit::Millimetres});
  if (normal) dab.set("normal", indexDirection(*normal, state.source->wholeGrid()));
  const State painted = dab.run(blank, engine, progress);
  Step measure(operationNamed("measure"));
  measure.set("in", image);
  return measure.run(painted, engine, progress).measures.back().statistics;
}

}  // namespace vxs
