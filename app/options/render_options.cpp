#include "app/options/render_options.hpp"

#include "gl/pictures/limits.hpp"
#include "gl/scene/presets.hpp"

namespace vxs::app {
namespace {

void addAppearance(CLI::App& app, RenderOptions& render) {
  using namespace gl;
  std::vector<std::string> presets;
  for (const Preset& preset : builtInPresets()) presets.push_back(preset.name);
  addNamed<RenderMode>(
      app, "--mode", render.look.mode, kRenderModeNames,
      "Volume rendering (the default), a projection such as MIP, or an isosurface");
  app.add_option("--preset", render.preset,
                 fmt::format("A preset file, or one of: {}", fmt::join(presets, ", ")))
      ->type_name("NAME|FILE");
  addParsed(app, "--iso", "VALUE", render.iso, parseValue, "The isovalue for --mode iso");
  addParsed(app, "--window", "LOW,HIGH", render.window, parseWindow,
            "The values of black and white in projections, in slices and on cuts");
  addNamed<ColourMap>(app, "--colormap", render.colourMap, kColourMapNames,
                      "The colour map for --window");
  app.add_flag("--invert", render.invert, "Run the colour map backwards");
  addChoice(app, "--sampling", render.look.nearest,
            Words<bool>{{"linear", false}, {"nearest", true}},
            "Interpolation in projections and slices (default linear)");
  addChoice(app, "--shadows", render.look.shadows, Words<bool>{{"on", true}, {"off", false}},
            "Soft shadows and ambient occlusion (default on)");
  addParsed(app, "--passes", "N", render.passes, countUpTo(4096),
            "Rays for each pixel (default 128, or 16 in software)");
  addNamed<LabelPlacement>(
      app, "--label-mode", render.look.labelPlacement, kLabelPlacementNames,
      "Labels show through the scan (the default), lie inside it, or stand alone");
  addParsed(app, "--label-opacity", "LABEL=SHARE,...", render.labelOpacities, parseLabelOpacities,
            "Such as 1=0.3,Liver=0; a label of opacity 0 is hidden");
  app.add_flag("--hide-labels", render.hideLabels, "Draw the scan alone");
  addNamed<Background>(app, "--background", render.background, kBackgroundNames, "Default studio");
  app.add_flag("--plain", render.plain, "A black background and no annotations");
}

void addOverlays(CLI::App& app, RenderOptions& render) {
  CLI::Option* overlay = addRepeated(
      app, "--overlay", "NAME",
      [&render](const std::string& name) { render.overlays.push_back(name); },
      "An image to draw over the scan; may be repeated. With NAME= before its value, one of the "
      "next options is for that overlay alone");
  const auto add = [&](const std::string& name, const std::string& shape, auto member,
                       const auto& parse, const std::string& help) {
    const auto take = [=, &render](const std::string& text) {
      const auto [image, value] = splitNamed(text, "");
      render.overlayOptions[image].*member = parse(value);
    };
    addRepeated(app, name, shape, take, help)->needs(overlay);
  };
  const Words<gl::ColourMap> maps = wordsFor<gl::ColourMap>(gl::kColourMapNames);
  add("--overlay-window", "LOW,HIGH", &OverlayOptions::window, parseWindow,
      "The overlay's values at the ends of its colour map; it is transparent up to LOW");
  add("--overlay-colormap", shapeOf(maps), &OverlayOptions::colourMap, parserOf(maps),
      "The overlay's colour map");
  add("--overlay-opacity", "SHARE", &OverlayOptions::opacity, numberFrom(0, 1), "From 0 to 1");
}

void addViewpoint(CLI::App& app, RenderOptions& render) {
  using namespace gl;
  CLI::Option* slice = addNamed<Plane>(app, "--slice", render.slice, kPlaneNames,
                                       "Draw a slice in place of the 3D view");
  addParsed(app, "--slab", "MM", render.look.slabMm, numberFrom(0, kCoarsestSpacingMm),
            "The slice's thickness")
      ->needs(slice);
  addNamed<SlabMode>(app, "--slab-mode", render.look.slabMode, kSlabModeNames, "Default mip")
      ->needs("--slab");
  addParsed(app, "--at", "I,J,K", render.at, parseIndex,
            "The voxel that the slice and the clip plane pass and the camera looks at (default the "
            "middle)");
  addNamed<Side>(app, "--view", render.view, kSideNames,
                 "Where the camera stands (default anterior)");
  addNamed<Projection>(app, "--projection", render.projection, kProjectionNames,
                       "Default perspective");
  addParsed(app, "--turn", "RIGHT,UP", render.turnDegrees, parseAngles,
            "Orbit the camera from --view by these degrees; a slice becomes oblique");
  addParsed(app, "--zoom", "FACTOR", render.zoom, numberFrom(0.1, 1000),
            "Magnify; in perspective the camera comes closer");
  addParsed(app, "--angle", "DEGREES", render.angleDegrees, numberFrom(5, 140),
            "The field of view in perspective (default 25)")
      ->excludes(slice);
  addParsed(app, "--crop", "I,J,K:I,J,K", render.crop, parseCorners,
            "Draw only the voxels between these two")
      ->excludes(slice);
  addParsed(app, "--clip", "SIDE|X,Y,Z", render.clip, parseDirection,
            "Cut away what lies towards this side, or along this vector in LPS")
      ->excludes(slice);
  app.add_flag("--solid-cut", render.look.clipping.solid,
               "Show values on the whole cut face, even where it is transparent")
      ->excludes(slice);
  addParsed(app, "--turntable", "FRAMES", render.turntable, countUpTo(kMaxTurntableFrames),
            "Go once around, and write NAME_0001.png and so on")
      ->excludes(slice);
  addParsed(app, "--size", "WxH", render.size, parsePictureSize, "In pixels (default 1024x1024)");
}

}  // namespace

void addRenderOptions(CLI::App& app, RenderOptions& render) {
  addAppearance(app, render);
  addOverlays(app, render);
  addViewpoint(app, render);
}

}  // namespace vxs::app
