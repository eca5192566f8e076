// A document: its sources, its steps, and the checkpoints that make a change quick.

#include <fmt/core.h>

#include "python/src/bindings.hpp"
#include "python/src/volumes.hpp"
#include "volume/core/text.hpp"
#include "volume/document/saved_labels.hpp"
#include "volume/io/labels.hpp"
#include "volume/io/linked_images.hpp"
#include "volume/pipeline/arrays.hpp"
#include "volume/pipeline/document_source.hpp"
#include "volume/pipeline/job_input.hpp"

namespace vxs::python {
namespace {

using Notices = std::vector<std::string>;

/// Loads the input of a job with its images and labels, or a workspace with its steps.
Workspace loadJob(const JobSpec& spec, const ExecutionContext& context, std::vector<Path>& inputs,
                  Notices& notices) {
  JobInput input(spec, context.progress,
                 [&](const std::string& notice) { notices.push_back(notice); });
  const MemoryBudget budget(context.engine, std::nullopt);
  if (const MemoryRequirement needed{input.bytesToLoad(), 0};
      !isWorkspaceName(spec.input) && !budget.holds(needed)) {
    throw OutOfMemory(
        fmt::format("{}: loading it {}.\nvoxelsmith-cli process runs larger scans in slabs.",
                    displayName(spec.input), budget.shortfall(needed)));
  }
  input.load();
  inputs = input.inputs();
  std::erase(inputs, input.workspace().file);
  return input.workspace();
}

std::pair<Volumes, Notices> openImage(const std::string& job) {
  const JobSpec spec = parseJobSpec(job);
  Volumes image{makeCpuEngine(), {}};
  Notices notices;
  image.engine->run("Opening", [&](const ExecutionContext& context) {
    const Workspace loaded = loadJob(spec, context, image.inputs, notices);
    image.state = sourceState(context.engine, *loaded.scan);
    image.link = std::make_shared<const SourceLink>(loaded.link);
  });
  return {image, notices};
}

/// Unlike the window's `Document`, it keeps no undo history, so a long sweep takes no more memory.
/// A change runs on a copy of the contents, which takes effect only if nothing was raised.
class OpenDocument {
 public:
  explicit OpenDocument(EnginePtr engine) : engine_(std::move(engine)) {}

  Volumes result() const {
    return {engine_, contents_.state, nullptr, contents_.workspace.steps, contents_.inputs};
  }
  /// An image as it was loaded, of which only the geometry may be used.
  Volumes outline(const std::string& image) const {
    return {engine_, bareState(contents_.workspace.scan).focusedOn(image)};
  }
  const Steps& steps() const { return contents_.workspace.steps; }

  Notices load(const std::string& job) {
    const JobSpec spec = parseJobSpec(job);
    Notices notices;
    change("Opening", [&](Contents& next, const ExecutionContext& context) {
      std::vector<Path> inputs = std::move(next.inputs);
      next = {};
      next.workspace = loadJob(spec, context, next.inputs, notices);
      next.inputs.insert(next.inputs.end(), inputs.begin(), inputs.end());
    });
    if (!isWorkspaceName(spec.input)) return notices;
    engine_->run("Opening", [&](const ExecutionContext& context) {
      const SavedLabels saved = WorkspaceFile(spec.input).savedLabels(context.progress);
      if (const std::int64_t count =
              countDifferences(context.engine, contents_.state, saved, context.progress))
        notices.push_back(describeDifferences(count) + " saved_labels() takes the saved ones.");
      contents_.saved = saved;
    });
    return notices;
  }

  Notices start(const Volumes& image) {
    const auto scan = std::make_shared<const Scan>(image.scanFor(*engine_));
    change("Opening", [&](Contents& next, const ExecutionContext& /*context*/) {
      next.workspace = {image.link ? *image.link : SourceLink(), scan};
      next.inputs = image.inputs;
    });
    return image.link ? Notices() : scan->info.notices;
  }

  Notices addImage(const std::string& name, const Volumes& image) {
    if (!isImageName(name))
      throw UsageError(
          fmt::format("'{}' cannot name an image; use letters, digits and _, with no digit first",
                      printable(name)));
    if (std::ranges::count(contents_.state.imageNames(), name) > 0)
      throw UsageError(fmt::format("there is already an image named {}", name));
    const auto added = std::make_shared<const Scan>(image.scanFor(*engine_));
    change("Adding an image", [&](Contents& next, const ExecutionContext& /*context*/) {
      const auto scan = std::make_shared<Scan>(*next.workspace.scan);
      linkImage(*scan, name, added, image.link ? image.link : std::make_shared<const SourceLink>());
      next.workspace.scan = scan;
      std::ranges::copy(image.inputs, std::back_inserter(next.inputs));
    });
    return contents_.workspace.scan->images.at(name).scan->info.notices;
  }

  /// Imports labels from a file or a folder. A workspace names it only if it `lasts`.
  Notices importLabels(const Path& path, const std::string& image, bool lasts) {
    const auto noticesNow = [&] { return noticesOf(*contents_.workspace.scan); };
    const Notices before = noticesNow();
    change("Importing labels", [&](Contents& next, const ExecutionContext& context) {
      DocumentSource source;
      const auto scan = std::make_shared<Scan>(source.withLabels(
          withLabelsOnTheHost(next, context.engine), {path}, context.progress, image));
      if (!lasts) scan->labels.files.clear();
      next.workspace.scan = scan;
      next.residentLabels.clear();
      std::ranges::copy(source.files(), std::back_inserter(next.inputs));
    });
    Notices notices = noticesNow();
    std::erase_if(
        notices, [&](const std::string& notice) { return std::ranges::count(before, notice) > 0; });
    return notices;
  }

  /// Keeps exports from replacing the files that `source` came from.
  void protect(const Volumes& source) {
    std::ranges::copy(source.inputs, std::back_inserter(contents_.inputs));
  }

  /// Imports the labels of an array without leaving the engine's memory. Returns false, and does
  /// nothing, unless they have the scan's size and none of their numbers is taken.
  bool adoptLabels(const Volumes& labels) {
    const Layer& layer = labels.state.labels.layers.at(0);
    const ImportedLabels imported = allImportedLabels(*contents_.workspace.scan);
    const auto isTaken = [&](Level label) {
      const auto holds = [&](const auto& other) {
        return std::ranges::binary_search(other.labels, label);
      };
      return imported.styles.contains(label) || labelNumbered(label, imported.styles) != label ||
             std::ranges::any_of(imported.layers, holds) ||
             std::ranges::any_of(contents_.residentLabels, holds);
    };
    if (!engine_->sharesMemoryWith(*labels.engine) ||
        layer.voxels->size() != contents_.workspace.scan->grid.size ||
        std::ranges::any_of(layer.labels, isTaken))
      return false;
    change("Importing labels", [&](Contents& next, const ExecutionContext& /*context*/) {
      next.residentLabels.push_back(layer);
    });
    return true;
  }

  /// Returns the notices about steps that change nothing.
  Notices replaceSteps(const Steps& steps, const std::string& title) {
    const bool restores = std::ranges::any_of(
        steps, [](const Step& step) { return step.operation().name == "saved-labels"; });
    change(title, [&](Contents& next, const ExecutionContext& /*context*/) {
      next.workspace.steps = steps;
      if (!restores || !next.saved || !next.workspace.scan->savedLabels.layers.empty()) return;
      const auto scan = std::make_shared<Scan>(*next.workspace.scan);
      scan->savedLabels = *next.saved;
      next.workspace.scan = scan;
    });
    return validateSteps(steps, *contents_.workspace.scan);
  }

  void save(const Path& path, bool embeds) const {
    if (!isWorkspaceName(path))
      throw UsageError(fmt::format("{}: a workspace's name must end in .vxs", displayName(path)));
    engine_->run("Saving", [&](const ExecutionContext& context) {
      Workspace workspace = contents_.workspace;
      workspace.scan = std::make_shared<const Scan>(
          withHostVoxels(context.engine, withLabelsOnTheHost(contents_, context.engine)));
      // An array has no file to link to.
      workspace.holdsSource = embeds || workspace.holdsSource || workspace.link.path.empty() ||
                              std::ranges::any_of(workspace.scan->images, [](const auto& image) {
                                return image.second.link->path.empty();
                              });
      saveWorkspace(path, workspace, context.engine, contents_.state, context.progress);
    });
  }

 private:
  struct Contents {
    Workspace workspace;
    std::vector<Layer> residentLabels;  ///< Imported labels that the scan does not hold.
    std::optional<SavedLabels> saved;   ///< The labels of the workspace that was opened.
    std::vector<Path> inputs;
    State state;
  };

  static Scan withLabelsOnTheHost(const Contents& contents, Engine& engine) {
    Scan scan = *contents.workspace.scan;
    for (const Layer& layer : contents.residentLabels)
      scan.labels.layers.push_back(downloaded(engine, layer));
    if (!contents.residentLabels.empty()) scan.labels.files.clear();
    return scan;
  }

  void change(const std::string& title,
              const std::function<void(Contents&, const ExecutionContext&)>& edit) {
    Contents next = contents_;
    engine_->run(title, [&](const ExecutionContext& context) {
      edit(next, context);
      const std::shared_ptr<const Scan>& scan = next.workspace.scan;
      Checkpoints& checkpoints =
          checkpoints_ ? *checkpoints_
                       : checkpoints_.emplace(context.engine, scan, engine_->capacity() / 4);
      checkpoints.use(scan, next.residentLabels);
      next.state = checkpoints.run(next.workspace.steps, context.progress);
    });
    contents_ = std::move(next);
  }

  EnginePtr engine_;
  std::optional<Checkpoints> checkpoints_;
  Contents contents_;
};

}  // namespace

void bindDocuments(nb::module_& module) {
  module.def("open_image", openImage);
  nb::class_<OpenDocument>(module, "Document")
      .def(nb::init<EnginePtr>())
      .def_prop_ro("result", &OpenDocument::result)
      .def_prop_ro("steps", [](const OpenDocument& own) { return own.steps(); })
      .def("outline", &OpenDocument::outline)
      .def("load", &OpenDocument::load)
      .def("start", &OpenDocument::start)
      .def("add_image", &OpenDocument::addImage)
      .def("import_labels", &OpenDocument::importLabels)
      .def("protect", &OpenDocument::protect)
      .def("adopt_labels", &OpenDocument::adoptLabels)
      .def("replace_steps", &OpenDocument::replaceSteps)
      .def("save", &OpenDocument::save);
}

}  // namespace vxs::python
