#include "gl/draw/gradient_histogram.hpp"

#include "gl/core/context.hpp"

namespace vxs::gl {

GradientHistogram gradientHistogramOf(const ShownState& state, const ValueRange& values) {
  constexpr double kMostVoxels = 2.1e6;
  constexpr glm::ivec2 kBins = GradientHistogram::kBins;
  GradientHistogram histogram{
      values, values.width() / 2 / state.grid.finestSpacing(),
      std::vector<std::uint32_t>(static_cast<std::size_t>(kBins.x) * kBins.y)};
  const Buffer counts = Buffer::create();
  fillBuffer(counts, histogram.counts, GL_DYNAMIC_READ);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, counts.id());

  Appearance plain;
  plain.showLabels = false;
  const double stride =
      std::ceil(std::cbrt(static_cast<double>(voxelCount(state.grid.size)) / kMostVoxels));
  const Program program({"gradient_histogram.comp"}, VolumePass::definesFor(state, plain));
  program.set("bins", kBins);
  program.set("voxelStride", static_cast<int>(stride));
  program.set("mostGradient", histogram.mostGradient / state.scale.step / kMaxLevel);
  VolumePass().run(program, state, plain, values, [&] {
    program.dispatch(glm::ivec3(glm::ceil(toVector(state.grid.size) / stride)));
  });
  glGetNamedBufferSubData(counts.id(), 0,
                          std::ssize(histogram.counts) * GLsizeiptr{sizeof(std::uint32_t)},
                          histogram.counts.data());
  checkErrors("count the gradients");
  return histogram;
}

}  // namespace vxs::gl
