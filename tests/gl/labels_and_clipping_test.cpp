#include <numbers>
#include "tests/gl/rendering.hpp"

namespace vxs::test {
namespace {

using namespace gl;

constexpr Int3 kSize{32, 32, 32};

bool isRed(Pixel pixel) { return pixel.red > 100 && pixel.red > 2 * pixel.green; }
bool isGreen(Pixel pixel) { return pixel.green > 100 && pixel.green > 2 * pixel.red; }

/// Colours label 1 red, and label 2 green.
ShownState coloured(ShownState state) {
  state.labelStyles[1].colour = {255, 0, 0};
  state.labelStyles[2].colour = {0, 255, 0};
  return state;
}

}  // namespace

TEST_F(Rendering, ALabelHasItsOpacityAndCanBeHidden) {
  const ShownState state =
      coloured(show(noise(kSize, 0, {0, 0}), {}, volumeFrom(kSize, [](Int3 at) {
                      return at.y < 4 ? 0 : (at.y < 20 ? 1 : (at.x < 16 ? 2 : 0));
                    })));
  Appearance appearance = plainAppearance(RenderMode::Composite);
  appearance.background = Background::Transparent;
  const auto picture = [&](const LabelAppearance& appearanceOfLabel) {
    appearance.labelAppearances[1] = appearanceOfLabel;
    return raycast(state, appearance, fromTheFront(state.grid), {32, 32});
  };
  EXPECT_TRUE(isRed(picture({}).at(8, 16)));
  const Picture glassy = picture({true, 0.4});
  EXPECT_EQ(glassy.at(24, 16).opacity, 102);
  EXPECT_EQ(glassy.at(8, 16).opacity, 255);
  EXPECT_GT(std::min(glassy.at(8, 16).red, glassy.at(8, 16).green), 100);
  const Picture hidden = picture({false, 1});
  EXPECT_EQ(hidden.at(24, 16).opacity, 0);
  EXPECT_TRUE(isGreen(hidden.at(8, 16)));
  EXPECT_EQ(slice(state, appearance, Plane::Coronal, {32, 32}).at(16, 16), Pixel{});
}

TEST_F(Rendering, LabelsShowThroughTheScanOrLieInsideItOrStandAlone) {
  const ShownState state =
      coloured(show(noise(kSize, 0, {kBright, kBright}), {},
                    volumeFrom(kSize, [](Int3 at) { return at.y > 15 && at.x < 16 ? 1 : 0; })));
  const auto picture = [&](LabelPlacement placement) {
    Appearance appearance = plainAppearance(RenderMode::Composite);
    appearance.labelPlacement = placement;
    return raycast(state, appearance, fromTheFront(state.grid), {32, 32});
  };
  const Picture through = picture(LabelPlacement::Through);
  EXPECT_GT(through.at(8, 16).red, through.at(8, 16).green + 70);
  EXPECT_GT(through.at(24, 16).green, 150);
  const Picture inside = picture(LabelPlacement::Inside);
  EXPECT_EQ(inside.at(8, 16), inside.at(24, 16));
  const Picture alone = picture(LabelPlacement::Alone);
  EXPECT_TRUE(isRed(alone.at(8, 16)));
  EXPECT_EQ(alone.at(24, 16), Pixel{});
}

TEST_F(Rendering, ABallOfLabelsIsLitAsATrueBall) {
  const Grid grid{.size = kSize};
  const Volume smooth = ball(grid, grid.centre(), 12);
  ShownState labelled =
      show(noise(kSize, 0, {0, 0}), grid,
           volumeFrom(kSize, [&](Int3 at) { return voxel(smooth, at) >= kBright / 2 ? 1 : 0; }));
  labelled.labelStyles[1].colour = {255, 255, 255};
  const Camera camera = initialCamera(grid, Projection::Parallel);
  const Picture found =
      raycast(labelled, plainAppearance(RenderMode::Composite), camera, {200, 200});
  const Picture expected =
      raycast(show(smooth), plainAppearance(RenderMode::Iso), camera, {200, 200});
  const auto radiusInVoxels = [&](const Picture& picture) {
    return std::sqrt(brightPart(picture).pixels / std::numbers::pi) * camera.radius / 100;
  };
  EXPECT_NEAR(radiusInVoxels(found), 12, 0.25);
  // Shading with the normals of the voxels' faces would be off by about 100 grey values.
  for (int y = 50; y < 150; ++y) {
    for (int x = 50; x < 150; ++x)
      ASSERT_NEAR(found.at(x, y).green, expected.at(x, y).green, 12) << x << ", " << y;
  }
}

TEST_F(Rendering, ACutFaceShowsTheValuesOfItsPlaneWhereTheyAreVisible) {
  const Grid grid = cubeGrids().back();
  const auto valueAt = [](const glm::dvec3& point) { return 750 + glm::dot(point, {3, 5, -2}); };
  const ShownState state =
      show(volumeFrom(grid.size,
                      [&](Int3 at) {
                        const glm::dvec3 point = grid.position(toVector(at));
                        return point.z > 12 ? 200 : static_cast<int>(std::lround(valueAt(point)));
                      }),
           grid);
  // The second axis of this grid points posterior.
  const Clipping cropped{.cropLow = {0, 0.75, 0}};
  const Clipping clipped{.plane = ClipPlane{{0, 4, 0}, {0.6, -0.8, 0}}};
  for (const RenderMode mode : {RenderMode::Composite, RenderMode::Iso}) {
    for (const Clipping& clipping : {cropped, clipped}) {
      Appearance appearance = plainAppearance(mode);
      appearance.clipping = clipping;
      const Picture picture = renderOffscreen({state, appearance, fromTheFront(grid)}, {48, 48}, 1);
      for (const glm::ivec2 at : {glm::ivec2(10, 40), {24, 24}, {36, 20}}) {
        const double x = at.x - 23.5;
        EXPECT_NEAR(picture.at(at.x, at.y).red,
                    0.255 * valueAt({x, clipping.plane ? 4 + 0.75 * x : 12, 23.5 - at.y}), 1);
      }
      EXPECT_EQ(picture.at(24, 4), Pixel{});
      appearance.clipping.solid = true;
      EXPECT_EQ(raycast(state, appearance, fromTheFront(grid), {48, 48}).at(24, 4).red, 51);
    }
  }
}

TEST_F(Rendering, ClippedVoxelsCastNoShadow) {
  const auto wall = [](Int3 at) { return at.y >= 24 ? kBright : 0; };
  const ShownState bare = show(volumeFrom(kSize, wall));
  const ShownState hidden =
      show(volumeFrom(kSize, [&](Int3 at) { return at.y < 18 ? kBright : wall(at); }));
  Appearance appearance = plainAppearance(RenderMode::Composite);
  appearance.clipping.plane = {{0, 20, 0}, {0, -1, 0}};
  const Camera camera = fromTheFront(bare.grid);
  EXPECT_LE(maxError(renderOffscreen({hidden, appearance, camera}, {32, 32}, 4),
                     renderOffscreen({bare, appearance, camera}, {32, 32}, 4)),
            1);
}

}  // namespace vxs::test
