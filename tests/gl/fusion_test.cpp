#include "tests/gl/rendering.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

using namespace gl;

constexpr Grid kFine{.size = {32, 32, 32}, .oriented = true};

/// A grid of 2 mm voxels that covers the same box as `kFine`.
constexpr Grid kCoarse{
    .size = {16, 16, 16}, .spacing = {2, 2, 2}, .origin = {0.5, 0.5, 0.5}, .oriented = true};

struct Fusion : Rendering {
  /// Shows `other`, on the coarse grid, as the image `other` over `scan`.
  ShownState fuse(const Volume& scan, const std::function<int(Int3)>& other) const {
    State state = sourceState(*engine, *scanOf(scan, kFine));
    state.setImage("other",
                   sourceState(*engine, *scanOf(volumeFrom(kCoarse.size, other), kCoarse)));
    return presenter->present(state);
  }

  static Picture coronal(const ShownState& state, const Appearance& appearance) {
    Progress progress;
    return OffscreenRenderer().renderSlice(
        state, appearance,
        SliceCamera{Plane::Coronal}.geometry(state.grid, state.grid.centre(), {32, 32}), {{32, 32}},
        progress);
  }

  static Picture volume(const ShownState& state, const Appearance& appearance) {
    return renderOffscreen({state, appearance, fromTheFront(state.grid)}, {32, 32}, 2);
  }

  static Appearance withRedImage(RenderMode mode, double opacity) {
    Appearance appearance = plainAppearance(mode);
    appearance.images["other"] = {
        .window = {0, kBright}, .colourMap = ColourMap::Red, .opacity = opacity};
    return appearance;
  }

  static bool isReddish(const Pixel& pixel) { return pixel.red > pixel.green + 40; }
};

}  // namespace

TEST_F(Fusion, AnImageOnAnotherGridLiesOverTheScanWhereItsPositionSays) {
  const ShownState state = fuse(noise(kFine.size, 0, {400, 400}),
                                [](Int3 at) { return at.z < 8 ? 0 : (at.x < 8 ? 100 : 900); });
  Appearance appearance = plainAppearance(RenderMode::Composite);
  const Picture bare = coronal(state, appearance);
  appearance.images["other"] = {.window = {0, 900}, .colourMap = ColourMap::Spectrum, .opacity = 1};
  const Picture fused = coronal(state, appearance);
  EXPECT_EQ(fused.at(8, 18), (Pixel{102, 102, 102}));
  EXPECT_GT(fused.at(13, 13).blue, fused.at(13, 13).red + 40);
  EXPECT_TRUE(isReddish(fused.at(18, 13)));

  appearance.images["other"].visible = false;
  EXPECT_EQ(maxError(coronal(state, appearance), bare), 0);
}

TEST_F(Fusion, OneRayHidesWhicheverImageLiesBehind) {
  // The scan is an opaque wall. The other image lies in front of it on one side, and behind it on
  // the other.
  const Volume wall =
      volumeFrom(kFine.size, [](Int3 at) { return at.y >= 10 && at.y < 22 ? kBright : 0; });
  const ShownState state =
      fuse(wall, [](Int3 at) { return (at.x < 8 ? at.y < 4 : at.y >= 12) ? kBright : 0; });
  const Picture fused = volume(state, withRedImage(RenderMode::Composite, 1));
  const Picture bare = volume(state, plainAppearance(RenderMode::Composite));
  EXPECT_TRUE(isReddish(fused.at(8, 16)));
  EXPECT_NEAR(fused.at(24, 16).red, bare.at(24, 16).red, 2);
  EXPECT_FALSE(isReddish(fused.at(24, 16)));
}

TEST_F(Fusion, AProjectionShowsTheMaximumOfEachImage) {
  const ShownState state = fuse(noise(kFine.size, 0, {200, 200}),
                                [](Int3 at) { return at.x < 8 && at.y >= 12 ? kBright : 0; });
  const Picture fused = volume(state, withRedImage(RenderMode::Mip, 1));
  EXPECT_TRUE(isReddish(fused.at(8, 16)));
  EXPECT_EQ(fused.at(24, 16), volume(state, plainAppearance(RenderMode::Mip)).at(24, 16));
}

TEST_F(Fusion, NanIsDrawnAsTheLowestValue) {
  const auto pictureWith = [&](float beyond) {
    const auto floats = std::make_shared<HostVolume>(kFine.size, VoxelType::Float32);
    for (int i = 0; float& value : floats->voxels<float>()) {
      const int x = i++ % kFine.size.x;
      value = x < 12 ? kBright : (x < 20 ? 0 : beyond);
    }
    Scan scan = *scanOf(noise(kFine.size, 0), kFine);
    std::tie(scan.voxels, scan.voxelType, scan.hasNonFinite) =
        std::tuple(floats, VoxelType::Float32, true);
    const ShownState shown = presenter->present(sourceState(*engine, scan));
    const Appearance appearance = plainAppearance(RenderMode::Composite);
    return std::pair(coronal(shown, appearance), volume(shown, appearance));
  };
  const auto [flat, deep] = pictureWith(NAN);
  const auto [expectedFlat, expectedDeep] = pictureWith(0);
  EXPECT_LE(maxError(flat, expectedFlat), 1);
  EXPECT_LE(maxError(deep, expectedDeep), 1);
  EXPECT_NE(flat.at(4, 16), flat.at(28, 16));
}

TEST_F(Fusion, ALabelInsideAnotherIsDrawn) {
  Progress progress;
  State state = sourceState(*engine, *scanOf(noise(kFine.size, 0, {0, 0}), kFine));
  for (const Step& step : parseRecipe(
           "region shape=ball radius=13vox\nregion shape=ball radius=5vox label=2 overwrite=share\n"
           "describe label=1 color=0,0,255\ndescribe label=2 color=255,0,0",
           "test"))
    state = step.run(state, *engine, progress);
  const ShownState shown = presenter->present(state);
  ASSERT_EQ(shown.layers.size(), 2U);
  Appearance appearance = plainAppearance(RenderMode::Composite);
  const Picture flat = coronal(shown, appearance);
  EXPECT_GT(flat.at(16, 16).red, flat.at(8, 16).red + 20);
  EXPECT_GT(flat.at(8, 16).blue, flat.at(8, 16).red + 20);

  EXPECT_FALSE(isReddish(volume(shown, appearance).at(16, 16)));
  appearance.labelAppearances[1].visible = false;
  EXPECT_TRUE(isReddish(volume(shown, appearance).at(16, 16)));
}

}  // namespace vxs::test
