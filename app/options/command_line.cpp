// The only file that includes CLI11, which is slow to compile.

#include "app/options/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include <set>
#include "app/commands/commands.hpp"
#include "app/common/option_values.hpp"
#include "gl/pictures/limits.hpp"
#include "gl/scene/presets.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::app {
namespace {

template <typename Value>
using Words = std::vector<std::pair<std::string, Value>>;

/// Adds an option that sets `target` to `parse(text)`, and prefixes errors with the option's name.
template <typename Target, typename Parse>
CLI::Option* addParsed(CLI::App& app, const std::string& name, const std::string& shape,
                       Target& target, const Parse& parse, const std::string& help) {
  const auto take = [name, &target, parse = std::decay_t<Parse>(parse)](const std::string& text) {
    try {
      target = parse(text);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  return app.add_option_function<std::string>(name, take, help)->type_name(shape);
}

template <typename Value>
std::vector<std::string> wordsOf(const Words<Value>& choices) {
  std::vector<std::string> words;
  for (const auto& choice : choices) words.push_back(choice.first);
  return words;
}

template <typename Value>
std::string shapeOf(const Words<Value>& choices) {
  return fmt::format("{}", fmt::join(wordsOf(choices), "|"));
}

template <typename Value>
auto parserOf(const Words<Value>& choices) {
  return [=, words = wordsOf(choices)](const std::string& text) {
    const auto found = std::ranges::find(words, lowerCase(text));
    if (found == words.end())
      throw UsageError(
          fmt::format("unknown value '{}'; {}", printable(text), suggest(text, words)));
    return choices[found - words.begin()].second;
  };
}

template <typename Target, typename Value>
CLI::Option* addChoice(CLI::App& app, const std::string& name, Target& target,
                       const Words<Value>& choices, const std::string& help) {
  return addParsed(app, name, shapeOf(choices), target, parserOf(choices), help);
}

/// Adds an option that may be repeated, and that passes each of its values to `take`.
CLI::Option* addRepeated(CLI::App& app, const std::string& name, const std::string& shape,
                         const std::function<void(const std::string&)>& take,
                         const std::string& help) {
  const auto takeAll = [=](const std::vector<std::string>& texts) {
    try {
      std::ranges::for_each(texts, take);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  return app.add_option_function<std::vector<std::string>>(name, takeAll, help)
      ->type_name(shape)
      ->allow_extra_args(false);
}

/// Splits `NAME=VALUE`. Without a name, the value is for `byDefault`, unless that is null.
std::pair<std::string, std::string> splitNamed(const std::string& text, const char* byDefault) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos && byDefault != nullptr) return {byDefault, text};
  if (equals == std::string::npos || !isImageName(text.substr(0, equals)))
    throw UsageError(fmt::format(
        "expected an image's name of letters, digits and _, then = and a value; found '{}'",
        printable(text)));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

/// The words for an enumeration whose values are in the order of `names`.
template <typename Enum, std::size_t Count>
Words<Enum> wordsFor(const gl::Names<Count>& names) {
  Words<Enum> words;
  for (const std::string_view word : names)
    words.emplace_back(word, static_cast<Enum>(words.size()));
  return words;
}

template <typename Enum, typename Target, std::size_t Count>
CLI::Option* addNamed(CLI::App& app, const std::string& name, Target& target,
                      const gl::Names<Count>& names, const std::string& help) {
  return addChoice(app, name, target, wordsFor<Enum>(names), help);
}

Path parsePath(const std::string& text) {
  if (text.empty()) throw UsageError("the path is empty");
  return text;
}

CLI::Option* addPath(CLI::App& app, const std::string& name, Path& target,
                     const std::string& help) {
  return addParsed(app, name, "PATH", target, parsePath, help);
}

Words<SampleType> sampleTypeWords() {
  Words<SampleType> words;
  for (const SampleType type : kSampleTypes) words.emplace_back(nameOf(type), type);
  return words;
}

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

/// Declares groups of options on a command, and gathers their values into a request.
class Parser {
 public:
  Parser(const std::string& program, const std::string& description) : root_(description, program) {
    root_.set_version_flag("--version", "Voxelsmith " VOXELSMITH_VERSION);
    root_.get_formatter()->column_width(34);
  }

  CLI::App& root() { return root_; }
  Request& request() { return request_; }

  CLI::App& addCommand(const std::string& name, decltype(Request::command) run,
                       const std::string& help) {
    return *root_.add_subcommand(name, help)->callback([this, run] { request_.command = run; });
  }

  void addInputOptions(CLI::App& app) {
    addForImages(
        app, "--volume", "N|largest",
        [](Source & source) -> auto& { return source.options.volume; }, parseVolumeChoice,
        "Which of several volumes, as info lists them");
    addForImages(
        app, "--spacing", "SIDE|X,Y,Z",
        [](Source & source) -> auto& { return source.options.spacing; }, parseSpacing,
        "The voxel spacing, in mm or with a unit such as 12um, in place of the file's");
    addForImages(
        app, "--orientation", "LPS",
        [](Source & source) -> auto& { return source.options.direction; }, parseOrientation,
        "The patient's sides towards which i, j and k run, in place of the file's");
    app.add_flag("--fill-gaps", fillGaps_, "Interpolate even a long gap between slices");
    addRepeated(
        app, "--with-labels", "PATH",
        [this](const std::string& text) {
          sources_[kScanName].options.labels.push_back(parsePath(text));
        },
        "Labels for the scan: a DICOM SEG, a volume in any format, or a folder of masks; may be "
        "repeated");
    addForImages(
        app, "--raw", "XxYxZ", [](Source & source) -> auto& { return source.raw.size; },
        parseVolumeSize, "Read the file as raw voxels of this size");
    addForImages(
        app, "--type", shapeOf(sampleTypeWords()),
        [](Source & source) -> auto& { return source.raw.type; }, parserOf(sampleTypeWords()),
        "The type of raw voxels (default uint16)");
    const Words<std::endian> orders{{"little", std::endian::little}, {"big", std::endian::big}};
    addForImages(
        app, "--endian", shapeOf(orders), [](Source & source) -> auto& { return source.raw.order; },
        parserOf(orders), "The byte order of raw voxels (default little)");
    addForImages(
        app, "--offset", "BYTES", [](Source & source) -> auto& { return source.raw.offset; },
        parseByteCount, "Bytes before the first raw voxel");
  }

  void addImages(CLI::App& app) {
    const auto take = [this](const std::string& text) {
      const auto [name, path] = splitNamed(text, nullptr);
      if (name == kScanName || !sources_[name].path.empty())
        throw UsageError(fmt::format("there is already an image named {}", name));
      sources_[name].path = parsePath(path);
    };
    addRepeated(app, "--image", "NAME=PATH", take,
                "One more image; may be repeated. With NAME= before its value, an option such as "
                "--volume or --spacing is for that image");
  }

  CLI::Option* addInput(CLI::App& app) {
    addInputOptions(app);
    return addPath(app, "INPUT", request_.input,
                   "A DICOM, NIfTI, NRRD, MetaImage, TIFF or raw file, a folder or zip of them, or "
                   "an .ome.zarr");
  }

  void addCohort(CLI::App& app) {
    BatchOptions& batch = request_.batch;
    addPath(app, "RECIPE", request_.recipe, "A text file with a step a line")->required();
    const auto take = [&batch](const std::vector<std::string>& texts) {
      if (std::ranges::count(texts, "") > 0) throw UsageError("INPUT: the path is empty");
      batch.inputs.assign(texts.begin(), texts.end());
    };
    app.add_option_function<std::vector<std::string>>("INPUT", take,
                                                      "Scans, in any form that process takes")
        ->type_name("PATH");
    addPath(app, "--inputs", batch.list,
            "A text file with more inputs, a path a line, or - for standard input; or a .csv with "
            "the columns scan, labels and the names of other images");
    addPath(app, "--out", batch.folder, "The folder for results.csv and each input's own folder")
        ->required();
    app.footer(
        "The output options name files in each input's folder. Without any, they are "
        "volume.nii.gz\nand, if there are labels, labels.nii.gz and table.csv. A second run does "
        "only what is missing\nor changed. Under mpirun or srun, the ranks share the inputs.");
  }

  void addSteps(CLI::App& app) {
    addImages(app);
    addPath(app, "--recipe", request_.recipe, "A text file with a step a line");
    addStepLines(app);
  }

  void addStepLines(CLI::App& app) {
    app.add_option(
           "--step", stepLines_,
           "A step such as 'gaussian sigma=1mm', after those of the recipe; may be repeated")
        ->type_name("LINE")
        ->allow_extra_args(false);
  }

  void addEngine(CLI::App& app) {
    using enum EngineOptions::Choice;
    addChoice(app, "--engine", request_.engine.choice,
              Words<EngineOptions::Choice>{{"auto", Auto}, {"cuda", Cuda}, {"cpu", Cpu}},
              "What runs the steps (default auto)");
    addChoice(app, "--interop", request_.engine.interop, Words<bool>{{"on", true}, {"off", false}},
              "Whether CUDA may work on OpenGL's textures (default on)");
    addParsed(app, "--memory", "SIZE", request_.engine.memory, parseMemorySize,
              "The limit on host and on GPU memory, each, such as 8G (default: what is free)");
    addPath(app, "--scratch", request_.engine.scratch,
            "A folder for what does not fit in memory (default: TMPDIR, or /var/tmp)");
  }

  void addOutputs(CLI::App& app) {
    OutputOptions& outputs = request_.outputs;
    addPath(
        app, "-o,--output", outputs.volume,
        "The volume: .nii, .nii.gz, .nrrd, .nhdr, .mha, .mhd, .tif, .raw, .ome.zarr, or FOLDER/ "
        "for DICOM");
    addChoice(app, "--output-type", outputs.type, sampleTypeWords(),
              "The voxel type (default: integers if the values are whole, else float32)");
  }

  void addLabelOutputs(CLI::App& app) {
    OutputOptions& outputs = request_.outputs;
    const auto save = [&outputs](const std::string& text) {
      const auto [name, path] = splitNamed(text, nullptr);
      if (!outputs.saved.emplace(name, parsePath(path)).second)
        throw UsageError(fmt::format("{} is given twice", name));
    };
    addRepeated(app, "--save", "NAME=PATH", save,
                "Another image, in the same formats; may be repeated");
    addPath(app, "--labels", outputs.labels,
            "The labels, in the same formats, .seg.nrrd for 3D Slicer, or .dcm for DICOM SEG");
    CLI::Option* mesh =
        addPath(app, "--mesh", outputs.mesh, "The labels' surfaces: .stl, .ply or .obj");
    addParsed(app, "--mesh-smooth", "ROUNDS", outputs.meshSmoothing, parseRounds,
              "Smooth the meshes, keeping their volume; 20 is usual")
        ->needs(mesh);
    addParsed(app, "--mesh-keep", "SHARE", outputs.meshShare, parseShare,
              "Decimate the meshes to this share of triangles, such as 25%")
        ->needs(mesh);
    addPath(app, "--table", outputs.table, "A .csv with a row of statistics for each label");
    CLI::Option* components = addPath(app, "--components", outputs.components,
                                      "A .csv with a row for each connected component");
    addChoice(app, "--connectivity", outputs.touchByCorners,
              Words<bool>{{"6", false}, {"26", true}},
              "The connectivity of --components (default 6)")
        ->needs(components);
    addPath(app, "--curves", outputs.curves, "A .csv with a row for each time point and label");
    app.add_option("--measure-in", outputs.measuredImage,
                   "The image whose values the tables and curves report (default scan)")
        ->type_name("NAME");
    addParsed(app, "--columns", "LIST|all", outputs.columns, parseColumns,
              fmt::format("More columns for the tables and curves: {}",
                          fmt::join(optionalColumns(), ", ")));
    addPath(app, "--measures", outputs.measures, "A .csv with a row for each measure step");
    addPath(
        app, "--summary", outputs.summary,
        "A .json with the notices, what the steps chose, and their results; - for standard output");
    app.add_flag("--anonymize", outputs.anonymize,
                 "Write only an allow-list of DICOM attributes, with new UIDs");
  }

  void addRender(CLI::App& app) {
    addPath(app, "-o,--output", request_.outputs.volume, "The picture, a .png")->required();
    addAppearance(app, request_.render);
    addOverlays(app, request_.render);
    addViewpoint(app, request_.render);
  }

  std::optional<Request> parse(int count, const char* const* arguments) {
    try {
      root_.parse(count, arguments);
    } catch (const CLI::Success& helpOrVersion) {
      root_.exit(helpOrVersion);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw UsageError(fmt::format("{}\nSee --help for the options.", printable(error.what())));
    }
    gatherSources();
    if (!request_.recipe.empty()) request_.steps = readRecipe(request_.recipe);
    for (const std::string& line : stepLines_) request_.steps.push_back(parseStep(line));
    return request_;
  }

 private:
  /// What the options say about the scan or about another image.
  struct Source {
    Path path;
    InputOptions options;
    RawLayout raw;
    std::set<std::string> given;  ///< The names of those options.
  };

  /// Adds an option that sets `targetIn(source)`, for the scan or for the image that it names.
  template <typename Target, typename Parse>
  void addForImages(CLI::App& app, const std::string& name, const std::string& shape,
                    Target targetIn, const Parse& valueOf, const std::string& help) {
    const auto take = [=, this](const std::string& text) {
      const auto [image, value] = splitNamed(text, kScanName);
      if (!sources_[image].given.insert(name).second)
        throw UsageError(fmt::format("it is given twice for {}", image));
      targetIn(sources_[image]) = valueOf(value);
    };
    addRepeated(app, name, shape, take, help);
  }

  void gatherSources() {
    request_.inputOptions.fillGaps = fillGaps_;
    for (auto& [name, source] : sources_) {
      for (const char* option : {"--type", "--endian", "--offset"}) {
        if (source.given.contains(option) && !source.given.contains("--raw"))
          throw UsageError(
              fmt::format("{} requires --raw{}", option, name == kScanName ? "" : " for " + name));
      }
      if (source.given.contains("--raw")) source.options.raw = source.raw;
      source.options.fillGaps = fillGaps_;
      if (name == kScanName) {
        request_.inputOptions = source.options;
      } else {
        request_.images.push_back({name, source.path, source.options});
      }
    }
    checkImages(request_);
  }

  CLI::App root_;
  Request request_;
  std::map<std::string, Source> sources_;
  bool fillGaps_ = false;
  std::vector<std::string> stepLines_;
};

void requireKnownCommand(const CLI::App& root, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : root.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return;
  throw UsageError(fmt::format(
      "{}; {}", word.empty() ? "no command" : fmt::format("unknown command '{}'", printable(word)),
      suggest(word, names)));
}

}  // namespace

std::optional<Request> parseCliArguments(int count, const char* const* arguments) {
  Parser parser("voxelsmith-cli",
                "Filters, segments, draws and converts CT and MR volumes, with no display.");
  Request& request = parser.request();
  parser.root().require_subcommand(1);

  CLI::App& info = parser.addCommand("info", runInfo, "Say what is in a file or folder");
  parser.addInput(info)->required();
  info.add_flag("--json", request.json, "Print JSON");

  CLI::App& process =
      parser.addCommand("process", runProcess, "Run steps on a scan, and write the result");
  parser.addInput(process)->required();
  parser.addSteps(process);
  parser.addOutputs(process);
  parser.addLabelOutputs(process);
  parser.addEngine(process);
  process.add_flag("--plan", request.plan,
                   "Say what memory the work needs and how it would run, and do nothing");

  CLI::App& batch =
      parser.addCommand("batch", runBatch, "Run a recipe on many scans, and write one table");
  parser.addCohort(batch);
  parser.addInputOptions(batch);
  parser.addImages(batch);
  parser.addStepLines(batch);
  parser.addOutputs(batch);
  parser.addLabelOutputs(batch);
  addPath(batch, "--key", request.batch.keyFolder,
          "The folder that tells which input became which anonymous result (default: that of "
          "--out, with -key added)")
      ->needs("--anonymize");
  parser.addEngine(batch);

  Path jobFile;
  CLI::App& run = parser.addCommand(
      "run", runProcess, "Run a job that a JSON file describes, as process or batch would");
  addPath(run, "JOB", jobFile, "A .json file with the input, the steps and the outputs")
      ->required();
  run.add_flag("--plan", request.plan, "As for process");

  CLI::App& render =
      parser.addCommand("render", runRender, "Run steps on a scan, and draw the result");
  parser.addInput(render)->required();
  parser.addSteps(render);
  parser.addRender(render);
  parser.addEngine(render);

  CLI::App& phantom = parser.addCommand("phantom", runPhantom, "Write the built-in sample");
  parser.addOutputs(phantom);
  phantom.get_option("--output")->required();
  addParsed(phantom, "--size", "XxYxZ", request.phantomSize, parseVolumeSize,
            fmt::format("In voxels (default {})", formatSize(kDefaultPhantomSize)));

  CLI::App& ops = parser.addCommand("ops", runOps, "List every operation and parameter");
  ops.add_flag("--markdown", request.markdown, "Print the manual's page")
      ->excludes(ops.add_flag("--json", request.json, "Print JSON"));
  parser.addEngine(parser.addCommand(
      "doctor", runDoctor, "Say which GPU, OpenGL and memory were found, and what to do"));

  requireKnownCommand(parser.root(), count > 1 ? arguments[1] : "");
  std::optional<Request> parsed = parser.parse(count, arguments);
  if (!parsed || jobFile.empty()) return parsed;
  static_cast<JobSpec&>(*parsed) = readJobSpec(jobFile);
  if (parsed->batch.folder.empty()) return parsed;
  if (parsed->plan) throw UsageError("--plan: a batch has no single plan");
  parsed->command = runBatch;
  return parsed;
}

std::optional<Request> parseWindowArguments(int count, const char* const* arguments) {
  Parser parser("voxelsmith",
                "A volume-rendering workstation. Without an input, it opens a built-in sample.");
  parser.addInput(parser.root());
  parser.addSteps(parser.root());
  parser.addEngine(parser.root());
  return parser.parse(count, arguments);
}

}  // namespace vxs::app
