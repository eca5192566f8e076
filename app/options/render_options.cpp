#include "app/options/render_options.hpp"

#include "gl/scene/environment.hpp"
#include "gl/scene/picture_limits.hpp"
#include "gl/scene/presets.hpp"

namespace vxs::app {
namespace {

void addAppearance(CLI::App& app, RenderOptions& render) {
  using namespace gl;
  std::vector<std::string> presets;
  for (const Preset& preset : builtInPresets()) presets.push_back(preset.name);
  addNamed<RenderMode>(
      app, "--mode", render.mode, kRenderModeNames,
      "Volume rendering (the default), a projection such as MIP, an isosurface, or path tracing");
  app.add_option("--preset", render.preset,
                 fmt::format("A preset file, or one of: {}", fmt::join(presets, ", ")))
      ->type_name("NAME|FILE");
  addParsed(app, "--iso", "VALUE", render.iso, parseValue, "The isovalue for --mode iso");
  addParsed(app, "--gloss", "SHARE", render.gloss, numberFrom(0, 1),
            "From 0 (matt) to 1 (wet); by default the preset's");
  addParsed(app, "--window", "LOW,HIGH", render.window, parseWindow,
            "The values of black and white in projections, in slices and on cuts");
  addNamed<ColourMap>(app, "--colormap", render.colourMap, kColourMapNames,
                      "The colour map for --window");
  app.add_flag("--invert", render.invert, "Run the colour map backwards");
  addChoice(app, "--sampling", render.nearest, Words<bool>{{"linear", false}, {"nearest", true}},
            "Interpolation in projections and slices (default linear)");
  addChoice(app, "--shadows", render.shadows, Words<bool>{{"on", true}, {"off", false}},
            "Soft shadows and ambient occlusion (default on)");
  addParsed(app, "--passes", "N", render.passes, countUpTo(65536),
            "Rays for each pixel (default 128, or 16 in software; cinematic 1024 or 32)");
  addChoice(app, "--denoise", render.denoised, Words<bool>{{"on", true}, {"off", false}},
            "Filter the noise out of the lighting (default on)");
  addNamed<LabelPlacement>(
      app, "--label-mode", render.labelPlacement, kLabelPlacementNames,
      "Labels show through the scan (the default), lie inside it, or stand alone");
  addParsed(app, "--label-opacity", "LABEL=SHARE,...", render.labelOpacities, parseLabelOpacities,
            "Such as 1=0.3,Liver=0; a label of opacity 0 is hidden");
  addRepeated(
      app, "--label-preset", "LABEL=PRESET",
      [&render](const std::string& text) { render.labelPresets.push_back(parseLabelPreset(text)); },
      "Draw the scan inside a label with this preset, or not at all with none; may be repeated");
  app.add_flag("--hide-labels", render.hideLabels, "Draw the scan alone");
  addNamed<Background>(app, "--background", render.background, kBackgroundNames, "Default studio");
  app.add_flag("--reset-views", render.resetsViews,
               "Ignore the views and marks that a workspace stores");
}

void addCinematic(CLI::App& app, RenderOptions& render) {
  using gl::Cinematic;
  addParsed(app, "--environment", "NAME|FILE", render.environment, parsePath,
            fmt::format("The cinematic light: an .hdr or .exr panorama, or one of: {}",
                        fmt::join(gl::kStudioNames, ", ")));
  addParsed(app, "--environment-turn", "DEGREES", render.environmentDegrees, numberFrom(-360, 360),
            "Turn that light about the picture's vertical");
  addParsed(app, "--exposure", "STOPS", render.exposure,
            numberFrom(-Cinematic::kMostStops, Cinematic::kMostStops),
            "Brighten or darken a cinematic picture");
  addParsed(app, "--surfaces", "SHARE", render.surfaces, numberFrom(0, 1),
            "How much a strong gradient scatters like a surface (default 0.9)");
  addParsed(app, "--bounces", "N", render.bounces, countUpTo(Cinematic::kMostBounces),
            "The most scattering events on a path (default 24)");
  addParsed(app, "--aperture", "SHARE", render.aperture, numberFrom(0, 1),
            "Depth of field: the lens's size as a share of the picture's (default 0)");
  addParsed(app, "--focus", "I,J,K", render.focus, parseIndex, "The voxel that is in focus");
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
  Words<gl::OverlayMode> modes = wordsFor<gl::OverlayMode>(gl::kOverlayModeNames);
  std::erase_if(modes, [](const auto& word) { return word.second == gl::OverlayMode::Flicker; });
  add("--overlay-mode", shapeOf(modes), &OverlayOptions::mode, parserOf(modes),
      "How slices combine the overlay with the scan");
}

void addViewpoint(CLI::App& app, RenderOptions& render) {
  using namespace gl;
  CLI::Option* slice = addNamed<Plane>(app, "--slice", render.slice, kPlaneNames,
                                       "Draw a slice in place of the 3D view");
  addParsed(app, "--slab", "MM", render.slabMm, numberFrom(0, kCoarsestSpacingMm),
            "The thickness of slices and curved reformations");
  addNamed<SlabMode>(app, "--slab-mode", render.slabMode, kSlabModeNames, "Default mip")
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
  addChoice(app, "--frame", render.framing,
            Words<RenderOptions::Framing>{{"visible", RenderOptions::Framing::Visible},
                                          {"volume", RenderOptions::Framing::Volume}},
            "Fit the 3D view to what is visible (the default), or to the volume's box");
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
  app.add_flag("--solid-cut", render.solidCut,
               "Show values on the whole cut face, even where it is transparent")
      ->excludes(slice);
}

void addFigure(CLI::App& app, RenderOptions& render) {
  const auto layoutOf = [](const std::string& text) {
    gl::parseLayout(text);
    return text;
  };
  addParsed(app, "--layout", "NAME|GRID", render.layout, layoutOf,
            "Several views in one picture: four, conventional, slices, cpr, or rows such as "
            "3d,axial/3d,coronal")
      ->excludes("--slice");
  addParsed(app, "--size", "WxH", render.size, parsePictureSize, "In pixels (default 1024x1024)");
  addParsed(
      app, "--dpi", "N", render.dpi,
      [](const std::string& text) {
        return static_cast<int>(
            std::lround(numberFrom(gl::Figure::kLeastDpi, gl::Figure::kMostDpi)(text)));
      },
      "The resolution in print, which also sets the size of text");
  const auto annotationsOf = [](const std::string& text) {
    const auto words = wordsFor<gl::Annotation>(gl::kAnnotationNames);
    gl::AnnotationList list;
    if (text == "all") {
      for (const auto& [word, kind] : words) list.push_back(kind);
    } else if (text != "none") {
      for (const std::string_view word : split(text, ","))
        list.push_back(parserOf(words)(std::string(word)));
    }
    return list;
  };
  addParsed(app, "--annotations", "LIST|all|none", render.annotations, annotationsOf,
            fmt::format("Of {}; by default the first four", fmt::join(gl::kAnnotationNames, ", ")));
  app.add_flag("--plain", render.plain, "A black background and no annotations");
}

void addMarkups(CLI::App& app, RenderOptions& render) {
  const auto add = [&](const std::string& name, const std::string& shape, Markup::Kind kind,
                       const std::string& help) {
    addRepeated(
        app, name, shape,
        [kind, &render](const std::string& text) {
          render.markups.push_back(parseMarkup(kind, text));
        },
        help);
  };
  add("--ruler", "I,J,K:I,J,K", Markup::Kind::Ruler,
      "Draw a ruler with its length; may be repeated");
  add("--arrow", "I,J,K:I,J,K", Markup::Kind::Arrow,
      "Draw an arrow that points at the second voxel; may be repeated");
  add("--text", "I,J,K:WORDS", Markup::Kind::Text, "Write from this voxel on; may be repeated");
  add("--curve", "I,J,K:I,J,K:...", Markup::Kind::Curve,
      "A curve through these voxels, for the views curved and section");
  app.add_flag("--follow-skeleton", render.followsSkeleton,
               "Run the curve along the skeleton, through the voxels nearest to its points")
      ->needs("--curve");
  addParsed(app, "--curve-angle", "DEGREES", render.curveDegrees, numberFrom(-360, 360),
            "Turn the curved reformation about its curve");
  addParsed(app, "--curve-at", "SHARE", render.curvePlace, numberFrom(0, 1),
            "Where the cross-section lies along the curve (default 0.5)");
  addParsed(app, "--curve-width", "MM", render.curveWidth, numberFrom(kFinestSpacingMm, 1e6),
            "The width shown across the curve (default a third of its length)");
}

void addMovie(CLI::App& app, RenderOptions& render) {
  using enum gl::ViewKind;
  CLI::Option* turntable =
      addParsed(app, "--turntable", "FRAMES", render.turntable, countUpTo(gl::kMaxMovieFrames),
                "Go once around, as a movie or as NAME_0001.png and so on")
          ->excludes("--slice");
  CLI::Option* sweep =
      addChoice(
          app, "--sweep", render.sweep,
          Words<gl::ViewKind>{
              {"axial", Axial}, {"coronal", Coronal}, {"sagittal", Sagittal}, {"curve", Section}},
          "Go through the slices, or along the curve")
          ->excludes(turntable);
  addParsed(app, "--frames", "N", render.frames, countUpTo(gl::kMaxMovieFrames),
            "The frames of a sweep (default one a slice)")
      ->needs(sweep);
  CLI::Option* keys =
      addParsed(app, "--key-frames", "FILE|stored", render.keyFrames, parsePath,
                "Move between the key frames of a .json file, or those of the workspace")
          ->excludes(turntable, sweep);
  app.add_flag("--time-series", render.timeSeries, "Go through the time points")
      ->excludes(turntable, sweep, keys);
  addParsed(app, "--fps", "RATE", render.framesPerSecond, numberFrom(0.1, 240),
            "Frames a second (default 25, and 10 for a time series)");
}

}  // namespace

void addRenderOptions(CLI::App& app, RenderOptions& render) {
  addAppearance(app, render);
  addCinematic(app, render);
  addOverlays(app, render);
  addViewpoint(app, render);
  addFigure(app, render);
  addMarkups(app, render);
  addMovie(app, render);
}

}  // namespace vxs::app
