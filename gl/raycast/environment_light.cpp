#include "gl/raycast/environment_light.hpp"

#include <numeric>

namespace vxs::gl {
namespace {

/// The cumulative distribution of `weights`, which ends with exactly 1.
std::vector<double> cumulativeDistribution(std::vector<double> weights) {
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  const double total = weights.back();
  for (double& sum : weights) sum = total > 0 ? sum / total : 1;
  return weights;
}

}  // namespace

void EnvironmentLight::bind(const Program& program, const Path& environment, const ViewAxes& view,
                            const glm::dmat3& axes) {
  constexpr GLuint kBinding = 3;  // must match the binding in environment.glsl
  if (tabulated_ != environment) {
    tabulate(findEnvironment(environment));
    tabulated_ = environment;
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kBinding, buffer_.id());
  program.set("environmentRight", view.right * axes);
  program.set("environmentUp", view.up * axes);
  program.set("environmentBack", view.towardsViewer() * axes);
}

void EnvironmentLight::tabulate(const Environment& environment) {
  std::vector<float> table(Environment::kRows);
  std::vector<double> rowSums;
  for (auto row = environment.texels.begin(); row != environment.texels.end();
       row += Environment::kColumns) {
    std::vector<double> weights(Environment::kColumns);
    std::transform(row, row + Environment::kColumns, weights.begin(), luminanceOf);
    rowSums.push_back(std::reduce(weights.begin(), weights.end()));
    for (auto texel = row; const double share : cumulativeDistribution(weights)) {
      const glm::vec3 radiance(*texel++);
      table.insert(table.end(), {radiance.r, radiance.g, radiance.b, static_cast<float>(share)});
    }
  }
  std::ranges::copy(cumulativeDistribution(rowSums), table.begin());
  fillBuffer(buffer_, table, GL_STATIC_DRAW);
}

}  // namespace vxs::gl
