// Tests that compare rendered pictures with analytic results of the optical model.

#include "tests/gl/rendering.hpp"
#include "volume/ops/recipe.hpp"

#include <glm/gtc/color_space.hpp>
#include <random>

namespace vxs::test {
namespace {

using namespace gl;

constexpr std::array kSteps{0.25, 0.5, 1.0};

Appearance unshadowed(RenderMode mode = RenderMode::Composite) {
  Appearance appearance = plainAppearance(mode);
  appearance.shadows = false;
  appearance.background = Background::Transparent;
  return appearance;
}

double lightOf(Pixel pixel) { return glm::convertSRGBToLinear(glm::dvec3(pixel.green / 255.0)).x; }

/// A sparse volume of spheres, single voxels and a sheet, with many different values.
Volume clutter(Int3 size, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<glm::dvec4> balls(7);
  for (glm::dvec4& ball : balls)
    ball = {random() % size.x, random() % size.y, random() % size.z, 2 + random() % 6};
  const Volume specks = noise(size, seed, {0, 20000});
  return volumeFrom(size, [&](Int3 at) {
    double value = voxel(specks, at) % 40;
    for (const glm::dvec4& ball : balls)
      value = std::max(value, 200 * (ball.w - glm::distance(toVector(at), glm::dvec3(ball))));
    return voxel(specks, at) == 0 || (at.x == 15 && at.y < 16) ? kBright : static_cast<int>(value);
  });
}

}  // namespace

TEST_F(Rendering, ASlabFollowsBeerLambertAtAnyStepLength) {
  constexpr double kThicknessMm = 20;
  Appearance appearance = unshadowed();
  appearance.transfer.points.push_back({2 * kBright, {1, 1, 1}, 0});
  for (const double opacity : {0.03, 0.1}) {
    appearance.transfer.points[1].opacity = appearance.transfer.points[2].opacity = opacity;
    for (const int voxels : {3, 20, 81}) {
      const ShownState state = show(noise({200, voxels, 8}, 0, {kBright, kBright}),
                                    {.size = {}, .spacing = {1, kThicknessMm / voxels, 1}});
      for (const double radians : {0.0, 0.7}) {
        Camera camera = fromTheFront(state.grid);
        camera.radius = 2;
        camera.turn(radians, 0);
        const double expected = 1 - std::pow(1 - opacity, kThicknessMm / std::cos(radians));
        for (const double step : kSteps) {
          for (const Pixel pixel :
               renderOffscreen({state, appearance, camera}, {4, 4}, 1, {step}).pixels)
            ASSERT_NEAR(pixel.opacity / 255.0, expected, 0.01 * expected)
                << voxels << " voxels, step " << step;
        }
      }
    }
  }
}

TEST_F(Rendering, PreintegrationLeavesNoRingsForANarrowPeak) {
  // The value rises by 50 a millimetre, so the peak is 0.2 mm deep: less than any step.
  const ShownState state =
      show(volumeFrom({16, 16, 16}, [](Int3 at) { return 50 * at.y + 3 * at.x; }));
  Appearance appearance = unshadowed();
  appearance.transfer = {{{0, {1, 1, 1}, 0},
                          {399.9, {1, 1, 1}, 0},
                          {400, {1, 1, 1}, 0.98},
                          {410, {1, 1, 1}, 0.98},
                          {410.1, {1, 1, 1}, 0},
                          {450, {1, 1, 1}, 0}}};
  const auto opacityOf = [](double mm) { return 255 * (1 - std::pow(0.02, mm)); };
  // A GPU interpolates with 8-bit weights, which shifts each side of the peak by up to this length.
  constexpr double kSlackMm = 1.0 / 256;
  for (const double step : kSteps) {
    for (const Pixel pixel :
         renderOffscreen({state, appearance, fromTheFront(state.grid)}, {32, 32}, 1, {step})
             .pixels) {
      ASSERT_GE(pixel.opacity, std::floor(opacityOf(0.2 - 2 * kSlackMm))) << "step " << step;
      ASSERT_LE(pixel.opacity, std::ceil(opacityOf(0.202 + 2 * kSlackMm))) << "step " << step;
    }
  }
}

TEST_F(Rendering, AZeroGradientCausesNoBlackPixels) {
  const ShownState state = show(noise({30, 30, 30}, 0, {kBright, kBright}));
  const Camera inside{.target = state.grid.centre(), .radius = 3, .tanHalfFov = 0.7};
  for (const Pixel pixel : raycast(state, unshadowed(), inside, {200, 200}).pixels)
    ASSERT_GT(pixel.green, 100);
}

TEST_F(Rendering, ASheetOneVoxelThinHasNoHoles) {
  for (const int depth : {7, 8, 9, 10}) {  // on both sides of a brick boundary
    const Volume sheet =
        volumeFrom({40, 40, 40}, [=](Int3 at) { return at.y == depth ? kBright : 0; });
    const ShownState scan = show(sheet);
    const ShownState labelled = show(noise(sheet->size(), 0, {0, 0}), {}, sheet);
    Camera camera = fromTheFront(scan.grid);
    camera.turn(0.3, 0.2);
    camera.radius = 10;
    for (const auto& [state, mode] : {std::pair{&scan, RenderMode::Composite},
                                      {&scan, RenderMode::Iso},
                                      {&labelled, RenderMode::Composite}}) {
      for (const Pixel pixel : raycast(*state, unshadowed(mode), camera, {48, 48}).pixels)
        ASSERT_GE(pixel.opacity, 250);
    }
  }
}

TEST_F(Rendering, MipAndMinipAlongAnAxisAreTheTrueExtremes) {
  const Volume volume = clutter({31, 31, 31}, 1);
  const ShownState state = show(volume);
  for (const auto& [mode, high] :
       {std::pair{RenderMode::Mip, 1275.0}, {RenderMode::MinIp, 255.0}}) {
    Appearance appearance = plainAppearance(mode);
    appearance.nearest = true;
    appearance.projectionWindow = {0, high};
    const Picture picture = raycast(state, appearance, fromTheFront(state.grid), {93, 93});
    for (int i = 0; i < 93 * 93; ++i) {
      std::vector<int> ray(31);
      for (int y = 0; y < 31; ++y) ray[y] = voxel(volume, {i % 93 / 3, y, 30 - i / 93 / 3});
      const int extreme = mode == RenderMode::Mip ? std::ranges::max(ray) : std::ranges::min(ray);
      ASSERT_EQ(picture.pixels[i].red, std::min(std::lround(255 * extreme / high), 255L))
          << "pixel " << i;
    }
  }
}

TEST_F(Rendering, EmptySpaceSkippingChangesNoPixel) {
  const Grid grid{.size = {75, 61, 43}, .spacing = {0.7, 0.8, 1.5}};
  const TransferFunction bands{{{0, {0, 0, 1}, 0},
                                {100, {0, 0, 1}, 0},
                                {110, {0, 1, 1}, 0.6},
                                {120, {0, 1, 0}, 0},
                                {600, {1, 0, 0}, 0},
                                {900, {1, 1, 0}, 0.8}}};
  OffscreenRenderer skipping;  // reused for all cases, so that a stale brick map would show
  OffscreenRenderer plain({}, {.skipping = false});
  Progress progress;
  for (const unsigned seed : {1, 2}) {
    const Volume volume = clutter(grid.size, seed);
    const Volume labels = volumeFrom(grid.size, [&](Int3 at) {
      return voxel(volume, {at.y, at.x, at.z}) / 300;
    });
    for (const ShownState& state : {show(volume, grid), show(volume, grid, labels)}) {
      for (const RenderMode mode :
           {RenderMode::Composite, RenderMode::Iso, RenderMode::Mip, RenderMode::MinIp}) {
        Appearance appearance = plainAppearance(mode);
        appearance.labelAppearances[1].opacity = 0.4;
        Camera camera =
            seed == 1 ? fromTheFront(grid) : initialCamera(grid, Projection::Perspective);
        for (const bool inside : {false, true}) {
          if (inside) {
            appearance.transfer = bands;
            appearance.isoValue = 150;
            camera.tanHalfFov = 1;
            camera.radius /= 2;
          }
          const RenderInput input{state, appearance, camera};
          const Picture expected = plain.renderVolume(input, {kPixels, 1}, progress);
          EXPECT_LE(maxError(skipping.renderVolume(input, {kPixels, 1}, progress), expected), 1)
              << "seed " << seed << ", mode " << static_cast<int>(mode) << ", inside " << inside;
          EXPECT_TRUE(mode == RenderMode::MinIp || brightPart(expected).pixels > 20);
        }
      }
    }
  }
}

TEST_F(Rendering, EmptySpaceSkippingFollowsEachStroke) {
  State state = sourceState(*engine, *scanOf(noise({41, 24, 33}, 0, {0, 0})));
  const Appearance appearance = plainAppearance(RenderMode::Composite);
  const Camera camera = initialCamera(state.grid, Projection::Parallel);
  OffscreenRenderer skipping;
  OffscreenRenderer plain({}, {.skipping = false});
  Progress progress;
  int painted = 0;
  for (const std::string point : {"20,12,16", "40,23,32", "0,0,0", "7,8,24", "33,1,7"}) {
    state = parseStep("paint radius=1.5vox points=" + point).run(state, *engine, progress);
    const ShownState shown = presenter->present(state);
    const Picture expected =
        plain.renderVolume({shown, appearance, camera}, {{200, 140}, 1}, progress);
    EXPECT_LE(
        maxError(skipping.renderVolume({shown, appearance, camera}, {{200, 140}, 1}, progress),
                 expected),
        1)
        << point;
    painted = std::max(painted, brightPart(expected).pixels);
  }
  EXPECT_GT(painted, 100);
}

TEST_F(Rendering, TheIsoSurfaceIsFoundToASmallPartOfAVoxel) {
  const ShownState state = show(volumeFrom({8, 16, 8}, [](Int3 at) { return 70 * at.y; }));
  Raycaster raycaster;
  for (const double value : {333.0, 500.0, 801.0}) {
    Appearance appearance = plainAppearance(RenderMode::Iso);
    appearance.isoValue = value;
    for (int x = 0; x < 8; ++x)
      EXPECT_NEAR(
          raycaster.pick({state, appearance, fromTheFront(state.grid)}, {x, 3}, {8, 8}).value().y,
          value / 70, 0.01);
  }
}

TEST_F(Rendering, ColoursBlendInLinearLight) {
  const ShownState state = show(noise({4, 1, 4}, 0, {kBright, kBright}));
  Appearance appearance = unshadowed();
  appearance.transfer = {{{0, {0, 0, 0}, 0.5}, {1, {0, 0, 0}, 0.5}}};
  appearance.gloss = 0;
  appearance.background = Background::White;
  // Half of white's linear intensity is 188 in sRGB, not 128.
  EXPECT_NEAR(raycast(state, appearance, fromTheFront(state.grid), {4, 4}).at(1, 1).green, 188, 1);
}

TEST_F(Rendering, ASphereCastsASoftShadowAndAmbientOcclusionDarkensAPit) {
  // The scene is a wall at the back with a narrow pit at its lower left, and a ball in front.
  const ShownState state = show(volumeFrom({64, 64, 64}, [](Int3 at) {
    const bool pit = std::hypot(at.x - 12, at.z - 12) < 3 && at.y < 60;
    return (at.y >= 44 && !pit) || glm::distance(toVector(at), {26, 30, 42}) < 7 ? kBright : 0;
  }));
  const Camera camera = fromTheFront(state.grid);
  const Picture flat = renderOffscreen({state, unshadowed(), camera}, {64, 64}, 64);
  const Picture lit =
      renderOffscreen({state, plainAppearance(RenderMode::Composite), camera}, {64, 64}, 64);
  const auto kept = [&](int x, int z) {
    return lightOf(lit.at(x, 63 - z)) / lightOf(flat.at(x, 63 - z));
  };
  EXPECT_NEAR(kept(56, 58), 1, 0.02);  // an open wall does not shade itself
  EXPECT_LT(kept(12, 12), 0.25);
  // The light is at the upper left, so the shadow falls to the lower right of the ball.
  EXPECT_LT(kept(35, 31), 0.6);
  EXPECT_GT(kept(17, 53), 0.85);
  int halfShaded = 0;
  for (int x = 36; x < 60; ++x) halfShaded += kept(x, 31) > 0.6 && kept(x, 31) < 0.9 ? 1 : 0;
  EXPECT_GE(halfShaded, 3);
}

TEST_F(Rendering, ACameraInsideSeesTheFarWallLit) {
  const Grid grid = cubeGrids().front();
  const ShownState state = show(
      volumeFrom(grid.size,
                 [&](Int3 at) {
                   return static_cast<int>(
                       kBright *
                       std::clamp((glm::length(grid.position(toVector(at))) - 16) / 4, 0.0, 1.0));
                 }),
      grid);
  const Appearance appearance = plainAppearance(RenderMode::Composite);
  const Camera camera{
      .target = {0, 6, 0}, .radius = 6, .tanHalfFov = 1};  // the eye is in the middle
  EXPECT_NEAR(Raycaster().pick({state, appearance, camera}, {16, 16}, {33, 33}).value().y, 18, 0.6);
  EXPECT_GT(renderOffscreen({state, appearance, camera}, {33, 33}, 16).at(16, 16).green, 150);
}

}  // namespace vxs::test
