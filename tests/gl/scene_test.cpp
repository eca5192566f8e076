#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "gl/marks/clip_handles.hpp"
#include "gl/scene/histogram_classes.hpp"
#include "gl/scene/presets.hpp"
#include "gl/scene/slice_camera.hpp"
#include "gl/scene/views.hpp"
#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"

namespace vxs::test {

using namespace gl;
using testing::HasSubstr;

TEST(Camera, OrbitAndPanFollowTheMouse) {
  Camera camera;
  const glm::dvec3 nose{0, -1, 0};
  camera.orbit({0.2, 0.1});
  EXPECT_GT(glm::dot(nose, camera.axes.right), 0.2);
  EXPECT_GT(glm::dot(nose, camera.axes.up), 0.1);
  camera.pan({0.5, 0});
  EXPECT_NEAR(glm::dot(-camera.target, camera.axes.right), 0.5 * camera.radius, 1e-12);
}

TEST(SliceCamera, StepsFromVoxelToVoxelAndStopsAtTheEnds) {
  const Grid grid{.size = {4, 6, 10}, .spacing = {1, 1, 2.5}};
  const SliceCamera axial{Plane::Axial};
  EXPECT_EQ(axial.sliceCount(grid), 10);
  EXPECT_EQ(axial.sliceAt(grid, middleVoxel(grid)), 5);
  EXPECT_DOUBLE_EQ(axial.stepped(grid, {1, 1, 5.4}, 1).z, 7.5);
  EXPECT_DOUBLE_EQ(axial.stepped(grid, {1, 1, 5}, 99).z, 22.5);
  EXPECT_DOUBLE_EQ(axial.stepped(grid, {1, 1, 5}, -99).z, 0);
}

TEST(Presets, Version1FilesAreRead) {
  const Preset preset = parsePreset(R"({"version": 1, "title": "Mine", "relative": true, "points": [
      {"value": 0.5, "color": [1, 0, 0], "opacity": 0}, {"value": 1, "color": [0, 0, 1], "opacity": 0.8}]})",
                                    "mine");
  Appearance appearance;
  preset.applyTo(appearance, {.size = {9, 9, 9}}, {.info = {}, .range = {}, .typical = {100, 300}});
  const TransferFunction& function = appearance.transfer;
  EXPECT_EQ(preset.title, "Mine");
  EXPECT_THAT(function.visibleRanges(), testing::ElementsAre(ValueRange{200, HUGE_VAL}));
  EXPECT_EQ(appearance.isoValue, 250);
  EXPECT_EQ(function.at(250), (TransferFunction::Point{250, {0.5, 0, 0.5}, 0.4}));
  EXPECT_EQ(function.at(999).opacity, 0.8);
}

TEST(Presets, RoundTripThroughJson) {
  for (const Preset& preset : builtInPresets()) {
    const Preset read = parsePreset(formatPreset(preset), preset.name);
    EXPECT_EQ(
        std::tie(read.title, read.scale, read.function, read.gloss, read.window, read.colourMap),
        std::tie(preset.title, preset.scale, preset.function, preset.gloss, preset.window,
                 preset.colourMap));
  }
}

TEST(Presets, TheInitialPresetFollowsTheModalityAndTheHistogram) {
  const auto engine = cpu::makeEngine();
  // The scan is one third each of background, tissue and a bright material, plus one outlier.
  const auto overview = [&](const std::string& modality, double offset) {
    Scan scan = *scanOf(volumeFrom({30, 30, 30}, [](Int3 at) {
      return at == Int3{} ? 60000 : at.y + std::array{0, 1000, 1600}.at(at.x / 10);
    }));
    scan.info.modality = modality;
    scan.scale.offset = offset;
    Progress progress;
    return intensitySummaryOf(*engine, sourceState(*engine, scan), progress);
  };
  const Grid head{.size = {30, 30, 30}};
  EXPECT_EQ(presetFor(head, overview("MR", 0)).name, "mr");
  EXPECT_EQ(presetFor(head, overview("PT", 0)).name, "pet");
  EXPECT_EQ(presetFor(head, overview("", -1000)).name, "ct-bone");
  EXPECT_EQ(presetFor(head, overview("", 0)).name, "automatic");
  EXPECT_EQ(presetFor({.size = head.size, .spacing = glm::dvec3(0.02)}, overview("CT", 0)).name,
            "micro-ct");
  EXPECT_FALSE(findPreset("ct-lung").suits(overview("MR", 0)));

  Appearance appearance;
  parsePreset(
      R"({"version": 1, "relative": "classes", "points": [{"value": 0, "color": [1, 1, 1], "opacity": 0},
                  {"value": 1, "color": [1, 1, 1], "opacity": 1}]})",
      "two")
      .applyTo(appearance, head, overview("MR", 0));
  EXPECT_NEAR(appearance.transfer.range().low, 14.5, 0.1);
  EXPECT_NEAR(appearance.transfer.range().high, 1314.5, 0.1);
}

TEST(Presets, OutliersAndPaddingSetNoScale) {
  const auto engine = cpu::makeEngine();
  const auto overview = [&](const std::function<int(Int3)>& formula, const std::string& unit = "",
                            double offset = 0) {
    Scan scan = *scanOf(volumeFrom({100, 20, 20}, formula));
    scan.info.unit = unit;
    scan.scale.offset = offset;
    Progress progress;
    return intensitySummaryOf(*engine, sourceState(*engine, scan), progress);
  };
  const auto foregroundOf = [&](int tissue) {
    return classMeans(overview([=](Int3 at) {
             return at.x == 0 ? 30000 : (at.y + at.z) / 2 + (at.x < 40 ? tissue : 0);
           }))
        .high;
  };
  EXPECT_NEAR(foregroundOf(300), 310, 2);  // 1% of saturated voxels beside tissue are ignored
  EXPECT_EQ(foregroundOf(0), 30000);       // without tissue, saturated voxels count
  const IntensitySummary padded = overview(
      [](Int3 at) {
        return at == Int3{} ? 40000 : std::array{0, 2024, 3024, 4024}.at(at.x / 25);
      },
      "HU", -3024);
  EXPECT_EQ(automaticWindow(padded), (ValueRange{-1024, 1000}));
  EXPECT_EQ(projectionWindowFor(RenderMode::Mip, padded), (ValueRange{0, 2012}));
}

TEST(Camera, ATiltedTurntableKeepsItsHeight) {
  const Camera first = initialCamera({.size = {90, 90, 9}}, Projection::Perspective);
  EXPECT_GT(first.axes.towardsViewer().z, 0.7);
  for (int frame = 1; frame < 6; ++frame) {
    const ViewAxes axes = onTurntable(first, frame, 6).axes;
    EXPECT_NEAR(axes.towardsViewer().z, first.axes.towardsViewer().z, 1e-12);
    EXPECT_NEAR(axes.right.z, 0, 1e-12);
  }
}

TEST(SliceCamera, AlignsToAnObliqueVolume) {
  const ViewAxes tilted = axesFrom(Side::Left).rotated(glm::normalize(glm::dvec3(1, 2, 3)), 0.4);
  const Grid grid{.size = {4, 6, 10},
                  .direction = {tilted.right, -tilted.up, tilted.towardsViewer()}};
  std::vector<int> counts;
  for (const Plane plane : {Plane::Axial, Plane::Coronal, Plane::Sagittal}) {
    SliceCamera camera{plane};
    camera.alignTo(grid);
    counts.push_back(camera.sliceCount(grid));
    EXPECT_GT(glm::dot(camera.axes().right, SliceCamera{plane}.axes().right), 0.9);
    EXPECT_GT(glm::dot(camera.axes().up, SliceCamera{plane}.axes().up), 0.9);
  }
  EXPECT_THAT(counts, testing::ElementsAre(6, 4, 10));
}

TEST(ClipHandles, AFaceFollowsTheMouseAndStopsAtTheOppositeFace) {
  const Grid grid{.size = {100, 50, 20}, .spacing = {0.5, 1, 2}};
  const ClipHandles handles(
      grid, {}, [](const glm::dvec3& point) { return 4.0 * glm::dvec2(point); }, 1);
  EXPECT_FALSE(handles.handleAt({99, 98}));  // the z handles point at the viewer
  const int right = handles.handleAt({200, 99}).value();
  EXPECT_NEAR(handles.dragged(right, {149, 30}).cropHigh.x, 0.75, 1e-9);
  EXPECT_NEAR(handles.dragged(right, {-500, 99}).cropHigh.x, 0.01, 1e-9);
  EXPECT_EQ(handles.dragged(right, {900, 99}), Clipping{});
}

TEST(Views, RoundTripThroughJson) {
  Views views;
  findPreset("ct-angiography").applyTo(views.appearance, {}, {});
  Appearance& appearance = views.appearance;
  appearance.mode = RenderMode::MinIp;
  appearance.shadows = appearance.showLabels = views.annotated = false;
  appearance.inverted = appearance.nearest = true;
  appearance.clipping = {{0.1, 0, 0.3}, {1, 0.7, 0.9}, ClipPlane{{1, 2, 3}, {0.6, 0, 0.8}}, true};
  appearance.projectionWindow = {-3, 0.1};
  appearance.colourMap = ColourMap::Ice;
  appearance.slabMm = 7;
  appearance.slabMode = SlabMode::Average;
  appearance.labelPlacement = LabelPlacement::Alone;
  appearance.labelAppearances = {{3, {false, 0.25}}};
  appearance.background = Background::White;
  views.camera = initialCamera({.size = {9, 8, 7}}, Projection::Parallel);
  views.slices[1] = {Plane::Coronal, {2, 3}, 4, views.camera.axes};
  views.cursor = {4, 5, 6};
  const Views read = parseViews(formatViews(views), {});
  EXPECT_EQ(read.appearance, appearance);
  EXPECT_EQ(read.camera.eye(), views.camera.eye());
  EXPECT_EQ(read.slices[1].geometry({.size = {9, 8, 7}}, read.cursor, {9, 9}).position({1, 2}),
            views.slices[1].geometry({.size = {9, 8, 7}}, views.cursor, {9, 9}).position({1, 2}));
  EXPECT_EQ(formatViews(read), formatViews(views));
  EXPECT_THAT(errorOf([] { parseViews(R"({"version": 1, "camera": {"radius": 0}})", {}); }),
              HasSubstr("radius"));
  EXPECT_THAT(errorOf([] {
                parseViews(R"({"version": 1, "appearance": {"labels": [{"label": 65537}]}})", {});
              }),
              HasSubstr("from 0 to 65535, found 65537"));
}

TEST(Presets, ErrorsNameTheirCause) {
  const auto error = [](const char* json) {
    return errorOf([&] { parsePreset(json, "mine.json"); });
  };
  EXPECT_THAT(error("{"), HasSubstr("mine.json"));
  EXPECT_THAT(error(R"({"version": 2})"), HasSubstr("version 1"));
  EXPECT_THAT(error(R"({"version": 1})"), HasSubstr("points"));
  EXPECT_THAT(error(R"({"version": 1, "points": []})"), HasSubstr("two or more"));
  EXPECT_THAT(
      error(R"({"version": 1, "points": [{"value": 0, "color": [255, 0, 0], "opacity": 0}]})"),
      HasSubstr("0 to 1"));
  EXPECT_THAT(errorOf([] { findPreset("ctbone"); }), HasSubstr("did you mean 'ct-bone'"));
}

}  // namespace vxs::test
