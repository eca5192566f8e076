#include "tests/support/pictures.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vxs::test {
namespace {

glm::dvec3 differenceAt(const gl::Picture& a, const gl::Picture& b, std::size_t index) {
  const auto [first, second] = std::pair{a.pixels.at(index), b.pixels.at(index)};
  return glm::abs(
      glm::dvec3(first.red - second.red, first.green - second.green, first.blue - second.blue));
}

}  // namespace

gl::Appearance plainAppearance(gl::RenderMode mode) {
  return {.mode = mode,
          .transfer = {{{450, {1, 1, 1}, 0}, {550, {1, 1, 1}, 1}}},
          .isoValue = 500,
          .window = {0, 1000},
          .projectionWindow = {0, 1000},
          .background = gl::Background::Black};
}

gl::Picture raycast(const gl::ShownState& state, const gl::Appearance& appearance,
                    const gl::Camera& camera, glm::ivec2 size) {
  gl::Canvas canvas;
  canvas.resize(size);
  gl::Raycaster().draw(state, appearance, camera, canvas);
  return canvas.read();
}

gl::Picture slice(const gl::ShownState& state, const gl::Appearance& appearance, gl::Plane plane,
                  glm::ivec2 size) {
  gl::Canvas canvas;
  canvas.resize(size);
  gl::SliceRenderer().draw(
      state, appearance,
      gl::SliceCamera{plane}.geometry(state.grid, gl::middleVoxel(state.grid), size), canvas);
  return canvas.read();
}

Blob brightPart(const gl::Picture& picture) {
  constexpr int kDark = 40;
  Blob blob;
  glm::ivec2 low(picture.width, picture.height);
  glm::ivec2 high(-1);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      if (picture.at(x, y).green <= kDark) continue;
      ++blob.pixels;
      blob.centre += glm::dvec2(x + 0.5, y + 0.5);
      low = glm::min(low, {x, y});
      high = glm::max(high, {x, y});
    }
  }
  if (blob.pixels == 0) return {};
  return {blob.pixels, blob.centre / static_cast<double>(blob.pixels), high - low + 1};
}

double rootMeanSquareError(const gl::Picture& found, const gl::Picture& expected) {
  double sum = 0;
  for (std::size_t i = 0; i < expected.pixels.size(); ++i) {
    const glm::dvec3 difference = differenceAt(found, expected, i);
    sum += glm::dot(difference, difference);
  }
  return std::sqrt(sum / 3 / static_cast<double>(expected.pixels.size()));
}

int maxError(const gl::Picture& found, const gl::Picture& expected) {
  glm::dvec3 greatest(0);
  for (std::size_t i = 0; i < expected.pixels.size(); ++i)
    greatest = glm::max(greatest, differenceAt(found, expected, i));
  return static_cast<int>(std::max({greatest.x, greatest.y, greatest.z}));
}

}  // namespace vxs::test
