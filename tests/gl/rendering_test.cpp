// Tests of picture geometry, annotations, picking, and progressive and tiled rendering.

#include "tests/gl/rendering.hpp"

#include "gl/draw/mesh_renderer.hpp"
#include "gl/marks/annotations.hpp"
#include "gl/raycast/progressive_raycaster.hpp"

namespace vxs::test {

using namespace gl;

TEST_F(Rendering, AMarkerFallsOnTheRightSideInEveryView) {
  // The marker lies 14 mm left, 9 mm posterior and 5 mm superior. `views` gives its expected offset
  // in the picture, in mm to the right and up, for each side.
  const glm::dvec3 marker{14, 9, 5};
  const std::array<std::pair<Side, glm::dvec2>, 6> views{{{Side::Anterior, {14, 5}},
                                                          {Side::Posterior, {-14, 5}},
                                                          {Side::Left, {9, 5}},
                                                          {Side::Right, {-9, 5}},
                                                          {Side::Superior, {-14, -9}},
                                                          {Side::Inferior, {14, -9}}}};
  for (const Grid& grid : cubeGrids()) {
    const ShownState state = show(ball(grid, marker, 5), grid);
    for (const auto& [side, offset] : views) {
      for (const RenderMode mode : {RenderMode::Composite, RenderMode::Mip, RenderMode::Iso}) {
        const Blob blob =
            brightPart(raycast(state, plainAppearance(mode),
                               Camera::framing(grid, side, Projection::Parallel), kPixels));
        EXPECT_NEAR(blob.centre.x, 48 + 2 * offset.x, 1) << static_cast<int>(side);
        EXPECT_NEAR(blob.centre.y, 48 - 2 * offset.y, 1) << static_cast<int>(side);
      }
    }
  }
}

TEST_F(Rendering, SlicesAreRadiological) {
  struct Case {
    Plane plane;
    glm::dvec3 marker;
    std::string_view letters;  // the orientation letters at the right edge and at the top
  };
  for (const Grid& grid : cubeGrids()) {
    for (const auto& [plane, marker, letters] : {Case{Plane::Axial, {14, -9, 0}, "LA"},
                                                 {Plane::Coronal, {14, 0, 9}, "LS"},
                                                 {Plane::Sagittal, {0, 14, 9}, "PS"}}) {
      const Blob blob = brightPart(slice(show(ball(grid, marker, 5), grid),
                                         plainAppearance(RenderMode::Mip), plane, kPixels));
      EXPECT_NEAR(blob.centre.x, 48 + 28, 0.5);
      EXPECT_NEAR(blob.centre.y, 48 - 18, 0.5);
      const ViewAxes axes = SliceCamera{plane}.axes();
      EXPECT_EQ((std::string{sideLetter(axes.right), sideLetter(axes.up)}), letters);
    }
  }
}

TEST_F(Rendering, ABallIsRoundAndLitAlikeUnderAnySpacing) {
  std::vector<Picture> pictures;
  for (const Grid& grid : cubeGrids()) {
    const Camera camera = Camera::framing(grid, Side::Anterior, Projection::Parallel);
    pictures.push_back(raycast(show(ball(grid, {0, 0, 0}, 18), grid),
                               plainAppearance(RenderMode::Composite), camera, {144, 96}));
    const Picture& picture = pictures.back();
    EXPECT_NEAR(brightPart(picture).size.x, 72, 2);
    EXPECT_NEAR(brightPart(picture).size.y, 72, 2);
    EXPECT_GT(picture.at(55, 30).green,
              picture.at(89, 66).green + 40);  // the light is at the upper left
    for (const glm::ivec2 at : {glm::ivec2(55, 30), {89, 66}, {90, 30}}) {
      EXPECT_NEAR(picture.at(at.x, at.y).green, pictures.front().at(at.x, at.y).green, 8);
    }
  }
}

TEST_F(Rendering, InPerspectiveTheNearerBallIsLarger) {
  const Grid grid = cubeGrids().front();
  const ShownState state = show(ball(grid, {0, -15, 0}, 6), grid);
  const auto area = [&](Side side) {
    return brightPart(raycast(state, plainAppearance(RenderMode::Mip),
                              Camera::framing(grid, side, Projection::Perspective), kPixels))
        .pixels;
  };
  EXPECT_GT(area(Side::Anterior), 1.3 * area(Side::Posterior));
}

TEST_F(Rendering, LabelsHaveTheirOwnColoursInEveryView) {
  const Int3 size{32, 32, 32};
  ShownState state = show(noise(size, 0, {kBright, kBright}), {}, volumeFrom(size, [](Int3 at) {
                            return at.x < 10 || at.y < 8 ? 0 : (at.x < 20 ? 1 : 2);
                          }));
  state.labelStyles[2].colour = {200, 60, 230};
  const auto tint = [](Pixel pixel) { return pixel.blue - pixel.green; };
  const Camera camera = Camera::framing(state.grid, Side::Posterior, Projection::Parallel);
  for (const bool shown : {true, false}) {
    Appearance composite = plainAppearance(RenderMode::Composite);
    Appearance mip = plainAppearance(RenderMode::Mip);
    composite.showLabels = mip.showLabels = shown;
    for (const Picture& picture :
         {raycast(state, composite, camera, kPixels), raycast(state, mip, camera, kPixels),
          slice(state, mip, Plane::Coronal, kPixels)}) {
      const Pixel first = picture.at(48, 48);
      const Pixel grey =
          picture.at(8, 48).red == picture.at(8, 48).green ? picture.at(8, 48) : picture.at(88, 48);
      EXPECT_EQ(first.blue > first.red + 30, shown);
      EXPECT_EQ(std::max(tint(picture.at(8, 48)), tint(picture.at(88, 48))) > 30, shown);
      EXPECT_EQ(tint(grey), 0);
    }
  }
}

TEST_F(Rendering, ProgressiveRenderingConvergesToTheOffscreenPictureAndStops) {
  const Grid grid = cubeGrids().front();
  const ShownState state = show(ball(grid, {3, 0, 5}, 15), grid);
  const Appearance appearance = plainAppearance(RenderMode::Composite);
  const Camera camera = Camera::framing(grid, Side::Left, Projection::Perspective);
  const RenderInput input{state, appearance, camera};
  Canvas window;
  window.resize({301, 203});
  ProgressiveRaycaster paced;
  while (!paced.isDone()) paced.draw(input, window.target(), false);
  EXPECT_TRUE(window.read().pixels == raycast(state, appearance, camera, window.size()).pixels);

  paced.restart();
  while (!paced.isDone()) paced.draw(input, window.target());
  const Picture converged = window.read();
  EXPECT_EQ(
      maxError(converged, renderOffscreen(input, window.size(), passesToConverge(appearance))), 0);
  // Without a restart no rays are cast, so even a different camera changes nothing.
  paced.draw({state, appearance, fromTheFront(grid)}, window.target());
  EXPECT_EQ(maxError(window.read(), converged), 0);
}

TEST_F(Rendering, TilesLeaveNoSeams) {
  const Grid grid = cubeGrids().back();
  const ShownState state = show(ball(grid, {3, 0, 5}, 15), grid);
  const Appearance appearance = plainAppearance(RenderMode::Composite);
  const Camera camera = initialCamera(grid, Projection::Perspective);
  Progress progress;
  OffscreenRenderer renderer;
  const SliceGeometry axial = SliceCamera{}.geometry(grid, {}, {230, 210});
  Annotations annotations(axial.size, 1);
  annotations.addForSlice(state, appearance, axial);
  const PictureOptions whole{axial.size, 2, annotations.strokes()};
  PictureOptions tiled = whole;
  tiled.tileSide = 97;
  EXPECT_LE(maxError(renderer.renderVolume({state, appearance, camera}, tiled, progress),
                     renderer.renderVolume({state, appearance, camera}, whole, progress)),
            1);
  const Appearance cinematic = plainAppearance(RenderMode::Cinematic);
  EXPECT_LE(maxError(renderer.renderVolume({state, cinematic, camera}, tiled, progress),
                     renderer.renderVolume({state, cinematic, camera}, whole, progress)),
            1);
  EXPECT_LE(maxError(renderer.renderSlice(state, appearance, axial, tiled, progress),
                     renderer.renderSlice(state, appearance, axial, whole, progress)),
            1);
}

TEST_F(Rendering, PickingFindsTheVisiblePoint) {
  const glm::dvec3 centre{6, -4, 3};
  for (const Grid& grid : cubeGrids()) {
    const ShownState state = show(ball(grid, centre, 10), grid);
    const Camera camera = initialCamera(grid, Projection::Perspective);
    const glm::dvec3 front = centre + 10.0 * glm::normalize(camera.eye() - centre);
    const glm::ivec2 pixel = camera.pixelOf(front, {400, 300}).value();
    Raycaster raycaster;
    for (const RenderMode mode : {RenderMode::Composite, RenderMode::Iso}) {
      const Appearance appearance = plainAppearance(mode);
      EXPECT_LT(glm::distance(
                    raycaster.pick({state, appearance, camera}, pixel, {400, 300}).value(), front),
                1);
      EXPECT_FALSE(raycaster.pick({state, appearance, camera}, {2, 2}, {400, 300}));
    }
  }
}

TEST_F(Rendering, AMeshFallsWhereItsLabelDoes) {
  const Grid grid = cubeGrids().back();
  const Volume voxels = ball(grid, {8, 0, -5}, 12);
  State state = sourceState(*engine, *scanOf(voxels, grid));
  setLabels(*engine, state, volumeFrom(grid.size, [&](Int3 at) {
    return voxel(voxels, at) > kBright / 2 ? 1 : 0;
  }));
  Progress progress;
  const auto mesh = presenter->present(previewMeshes({*engine, progress}, state, {}));
  Appearance appearance = plainAppearance(RenderMode::Composite);
  appearance.labelPlacement = LabelPlacement::Alone;
  for (const Projection projection : {Projection::Perspective, Projection::Parallel}) {
    const Camera camera = initialCamera(grid, projection);
    Canvas canvas;
    canvas.resize({200, 160});
    MeshRenderer().draw(*mesh, state.labelStyles, appearance, camera, canvas.target());
    const Blob found = brightPart(canvas.read());
    const Blob expected =
        brightPart(raycast(presenter->present(state), appearance, camera, canvas.size()));
    EXPECT_LT(glm::distance(found.centre, expected.centre), 1);
    EXPECT_NEAR(found.pixels, expected.pixels, 0.05 * expected.pixels);
  }
  // Every point of the surface gets some ambient light, so only partly covered pixels are faint.
  state.labelStyles[1].colour = {255, 0, 0};
  Canvas canvas;
  canvas.resize({200, 160});
  MeshRenderer().draw(*mesh, state.labelStyles, appearance,
                      initialCamera(grid, Projection::Parallel), canvas.target());
  const Picture picture = canvas.read();
  const Pixel background = picture.at(0, 0);
  const auto count = [&](int low, int high) {
    return std::ranges::count_if(picture.pixels, [&](Pixel pixel) {
      return pixel.red - background.red >= low && pixel.red - background.red <= high &&
             pixel.red > 2 * pixel.blue;
    });
  };
  EXPECT_GT(count(100, 255), 500) << "the mesh has its label's colour";
  EXPECT_GT(count(5, 45), 20) << "its outline is anti-aliased";
}

TEST_F(Rendering, AnObliqueSliceHoldsTheValuesOfItsPlane) {
  const Grid grid = cubeGrids().back();
  const auto valueAt = [](const glm::dvec3& point) { return 500 + glm::dot(point, {4, -7, 9}); };
  const ShownState state =
      show(volumeFrom(grid.size,
                      [&](Int3 at) {
                        return static_cast<int>(std::lround(valueAt(grid.position(toVector(at)))));
                      }),
           grid);
  SliceCamera camera{Plane::Axial};
  camera.obliqueAxes = camera.axes().rotated({1, 0, 0}, std::atan2(3, 4));
  Canvas canvas;
  canvas.resize(kPixels);
  SliceRenderer().draw(state, plainAppearance(RenderMode::Mip),
                       camera.geometry(grid, {0, 0, 0}, kPixels), canvas);
  const Picture picture = canvas.read();
  const double mmPerPixel = 48 * (0.8 + 0.6) / kPixels.y;
  for (const glm::ivec2 at : {glm::ivec2(30, 30), {60, 40}, {45, 70}}) {
    const glm::dvec2 mm = (glm::dvec2(at.x, kPixels.y - 1 - at.y) + 0.5 - 48.0) * mmPerPixel;
    EXPECT_NEAR(picture.at(at.x, at.y).red, 0.255 * valueAt({mm.x, -0.8 * mm.y, -0.6 * mm.y}), 1);
  }
}

TEST_F(Rendering, TheScaleBarHasTheLengthThatItStates) {
  EXPECT_EQ(roundLength(49), 20);
  EXPECT_EQ(roundLength(0.7), 0.5);
  EXPECT_EQ(roundLength(100), 100);
  Annotations annotations({400, 400}, 1);
  annotations.addScaleBar({}, 0.3);  // a quarter of the width is 30 mm
  EXPECT_NEAR(glm::distance(annotations.strokes().front().from, annotations.strokes().front().to),
              20 / 0.3, 0.01);
  const TextPlacement place{{0, 0}, {10, 0}, {0, 10}};
  // The strokes are the bar, its two ticks and the text, each doubled by its outline.
  const Strokes text = textStrokes("20 mm", place, {}, 1);
  ASSERT_EQ(annotations.strokes().size(), 2 * (3 + text.size()));
  EXPECT_TRUE(std::ranges::equal(std::span(annotations.strokes()).last(text.size()), text, {},
                                 &Stroke::glyph, &Stroke::glyph));
}

TEST_F(Rendering, AShownStateKeepsItsPictureWhileOthersAreShown) {
  const Appearance appearance = plainAppearance(RenderMode::Mip);
  const ShownState held = show(noise({9, 9, 9}, 0, {200, 200}));
  for (const int level : {400, 600, 800}) {
    EXPECT_EQ(slice(show(noise({9, 9, 9}, 0, {level, level})), appearance, Plane::Axial, {9, 9})
                  .at(4, 4)
                  .red,
              level * 255 / kBright);
  }
  EXPECT_EQ(slice(held, appearance, Plane::Axial, {9, 9}).at(4, 4).red, 51);
}

TEST_F(Rendering, AccentedGreekAndCyrillicLettersAreDrawn) {
  const StrokeRenderer renderer;
  const auto drawn = [&](std::string_view name) {
    Canvas canvas;
    canvas.resize({200, 60});
    const Strokes black{{{0, 30}, {200, 30}, {0, 0, 0, 1}, 99}};
    renderer.draw(black, canvas.target());
    renderer.draw(textStrokes(name, {{100, 30}, {20, 0}, {0, 20}}, glm::vec4(1), 0),
                  canvas.target());
    return brightPart(canvas.read());
  };
  const Blob plain = drawn("EMILE");
  const Blob accented = drawn("\u00C9MILE");
  EXPECT_NEAR(plain.size.y, 20, 2);
  EXPECT_EQ(accented.size.x, plain.size.x);
  EXPECT_NEAR(accented.size.y, plain.size.y + 5, 2);
  // The font has no Chinese characters, and draws a box for them.
  for (const char* letter : {"\u03A9", "\u0416"}) {
    EXPECT_NEAR(drawn(letter).size.y, 20, 2) << letter;
    EXPECT_NE(drawn(letter).pixels, drawn("\u4E2D").pixels) << letter;
  }
}

TEST_F(Rendering, LettersAreDrawnAtTheFourEdges) {
  Canvas canvas;
  canvas.resize({200, 120});
  SliceRenderer().draw(show(noise({2, 2, 2}, 0, {0, 0})), plainAppearance(RenderMode::Mip),
                       SliceCamera{}.geometry({.size = {2, 2, 2}}, {}, canvas.size()), canvas);
  Annotations annotations(canvas.size(), 1);
  annotations.addOrientationLetters(axesFrom(Side::Anterior));
  StrokeRenderer().draw(annotations.strokes(), canvas.target());
  const Blob letters = brightPart(canvas.read());
  EXPECT_NEAR(letters.size.x, 180, 3);
  EXPECT_NEAR(letters.size.y, 105, 3);
  EXPECT_LT(letters.pixels, 400);
}

}  // namespace vxs::test
