#include "app/options/command_line.hpp"

#include "app/commands/commands.hpp"
#include "app/options/render_options.hpp"
#include "app/options/source_options.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/core/text.hpp"
#include "volume/io/formats.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::app {
namespace {

/// Declares groups of options on a command, and gathers their values into a request.
class Parser {
 public:
  Parser(const std::string& program, const std::string& description) : root_(description, program) {
    root_.set_version_flag("--version", "Voxelsmith " VOXELSMITH_VERSION);
    root_.get_formatter()->column_width(34);
  }

  CLI::App& root() { return root_; }
  Request& request() { return request_; }
  SourceOptions& sources() { return sources_; }

  CLI::App& addCommand(const std::string& name, decltype(Request::command) run,
                       const std::string& help) {
    return *root_.add_subcommand(name, help)->callback([this, run] { request_.command = run; });
  }

  CLI::Option* addInput(CLI::App& app) {
    sources_.addInputOptions(app);
    return addPath(app, "INPUT", request_.input,
                   fmt::format("A file or a folder in one of these formats: {}", formatNames()));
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
    sources_.addImages(app);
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
    const auto into = [](std::map<std::string, Path>& paths) {
      return [&paths](const std::string& text) {
        const auto [name, path] = splitNamed(text, nullptr);
        if (!paths.emplace(name, parsePath(path)).second)
          throw UsageError(fmt::format("{} is given twice", name));
      };
    };
    addRepeated(app, "--save", "NAME=PATH", into(outputs.saved),
                "Another image, in the same formats; may be repeated");
    addRepeated(app, "--transform", "NAME=PATH", into(outputs.transforms),
                "The transform from the scan to a moved image, as ITK writes it: .tfm, or a "
                "displacement field as .nii.gz; may be repeated");
    addPath(app, "--labels", outputs.labels,
            "The labels, in the same formats, .seg.nrrd for 3D Slicer, or .dcm for DICOM SEG");
    addPath(app, "--rtstruct", outputs.structureSet,
            "The labels as a DICOM RT structure set, a .dcm");
    addPath(app, "--classifier", outputs.classifier,
            "What the last classify step learnt, as a .json for classify model=FILE");
    CLI::Option* mesh = addPath(app, "--mesh", outputs.mesh,
                                "The labels' surfaces: .stl, .3mf, .ply, .obj or .glb");
    addChoice(app, "--mesh-surface", outputs.surfaces.surface,
              wordsFor<MeshSurface>(kMeshSurfaceNames),
              "Follow the voxels (the default), or lie smoothly between them")
        ->needs(mesh);
    addParsed(app, "--mesh-smooth", "ROUNDS", outputs.surfaces.smoothing, parseRounds,
              "Smooth the meshes, keeping their volume; 20 is usual")
        ->needs(mesh);
    addParsed(app, "--mesh-keep", "SHARE", outputs.surfaces.share, parseShare,
              "Decimate the meshes to this share of triangles, such as 25%")
        ->needs(mesh);
    addPath(app, "--table", outputs.table, "A .csv with a row of statistics for each label");
    addPath(app, "--components", outputs.components,
            "A .csv with a row for each connected component");
    addPath(app, "--instances", outputs.instances,
            "A 32-bit image of the components, numbered as the rows of --components");
    addChoice(app, "--connectivity", outputs.touchByCorners,
              Words<bool>{{"6", false}, {"26", true}},
              "The connectivity of --components, --instances and --report (default 6)");
    addPath(app, "--branches", outputs.branches, "A .csv with a row for each branch of a skeleton");
    addPath(app, "--histogram", outputs.histogram, "A .csv with each label's count of each value");
    addPath(app, "--profile", outputs.profile,
            "A .csv with each label's voxels and mean in each slice");
    addPath(app, "--report", outputs.report,
            "An .html page with pictures, results, plots and methods");
    addPath(app, "--curves", outputs.curves, "A .csv with a row for each time point and label");
    app.add_option("--measure-in", outputs.measuredImage,
                   "The image whose values the tables and curves report (default scan)")
        ->type_name("NAME");
    addParsed(app, "--columns", "LIST|all", outputs.columns, parseColumns,
              fmt::format("More columns for the tables and curves: {}",
                          fmt::join(optionalColumns(), ", ")));
    addPath(app, "--measures", outputs.measures,
            "A .csv with a row for each measure, bone or pores step");
    addPath(
        app, "--summary", outputs.summary,
        "A .json with the notices, what the steps chose, and their results; - for standard output");
    app.add_flag("--anonymize", outputs.anonymize,
                 "Write only an allow-list of DICOM attributes, with new UIDs");
  }

  void addRender(CLI::App& app) {
    addPath(app, "-o,--output", request_.outputs.volume,
            "The picture, a .png or .pfm, or the movie, an .mp4 or .webm")
        ->required();
    addRenderOptions(app, request_.render);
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
    sources_.applyTo(request_);
    if (!request_.recipe.empty()) request_.steps = readRecipe(request_.recipe);
    for (const std::string& line : stepLines_) request_.steps.push_back(parseStep(line));
    return request_;
  }

 private:
  CLI::App root_;
  Request request_;
  SourceOptions sources_;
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
  parser.sources().addInputOptions(batch);
  parser.sources().addImages(batch);
  parser.addStepLines(batch);
  parser.addOutputs(batch);
  parser.addLabelOutputs(batch);
  addPath(batch, "--key", request.batch.keyFolder,
          "The folder that tells which input became which anonymous result (default: that of "
          "--out, with -key added)")
      ->needs("--anonymize");
  batch
      .add_option("--result-columns", request.batch.columns,
                  "Keep only these results in results.csv, such as bv_tv,lung_volume_mm3")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST");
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
  parser.addCommand("formats", runFormats, "List the file formats that can be read and written")
      .add_flag("--markdown", request.markdown, "Print the manual's table");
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
