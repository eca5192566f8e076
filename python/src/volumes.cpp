// Images and labels: from arrays and files, through single steps, and back to arrays and files.

#include "python/src/volumes.hpp"

#include <fmt/core.h>

#include <glm/gtc/type_ptr.hpp>

#include "python/src/bindings.hpp"
#include "python/src/dlpack.hpp"
#include "volume/algorithms/layers.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/label_query.hpp"
#include "volume/pipeline/job_export.hpp"
#include "volume/pipeline/report.hpp"
#include "volume/pipeline/report/slice_pictures.hpp"

namespace vxs::python {
namespace {

using Triple = std::array<double, 3>;
using Matrix = std::array<double, 9>;

Triple tripleOf(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

/// `direction` is by rows, as in SimpleITK.
Grid gridOf(Int3 size, const std::optional<Triple>& spacing, const Triple& origin,
            const std::optional<Matrix>& direction) {
  Grid grid{size,
            glm::make_vec3(spacing.value_or(Triple{1, 1, 1}).data()),
            glm::make_vec3(origin.data()),
            direction ? glm::transpose(glm::make_mat3(direction->data())) : glm::dmat3(1),
            direction.has_value(),
            spacing.has_value()};
  checkGeometry(grid.spacing, grid.direction);
  if (!(glm::length(grid.origin) < 1e12)) throw UsageError("origin must be three finite numbers");
  return grid;
}

Volumes ofScan(const EnginePtr& engine, Engine& own, const Scan& scan) {
  return {engine, sourceState(own, scan)};
}

Volumes imageOfArray(const EnginePtr& engine, const InputArray& array,
                     const std::optional<Triple>& spacing, const Triple& origin,
                     const std::optional<Matrix>& direction, const std::string& unit) {
  const ArrayView view = viewOf(array, *engine);
  const Grid grid = gridOf(view.size, spacing, origin, direction);
  Volumes made;
  engine->run("Copying", [&](const ExecutionContext& context) {
    Scan scan = scanOfArray(context, view, grid);
    scan.info.unit = printable(unit);
    made = ofScan(engine, context.engine, scan);
  });
  return made;
}

/// Labels alone, with themselves as the image. Nothing if their numbers do not fit 16 bits.
std::optional<Volumes> labelsOfArray(const EnginePtr& engine, const InputArray& array,
                                     const std::optional<Triple>& spacing) {
  const ArrayView view = viewOf(array, *engine);
  Scan scan;
  scan.grid = gridOf(view.size, spacing, {}, std::nullopt);
  std::optional<Volumes> made;
  engine->run("Copying", [&](const ExecutionContext& context) {
    const std::optional<Layer> layer = layerOfArray(context, view);
    if (!layer) return;
    scan.resident = layer->voxels;
    scan.range.high = layer->labels.empty() ? 0 : layer->labels.back();
    made = ofScan(engine, context.engine, scan);
    made->state.labels.layers = {*layer};
  });
  return made;
}

/// The image in focus as the scan of a state on `target`, with its labels if `withLabels`.
Volumes movedTo(const Volumes& volumes, const EnginePtr& target, bool withLabels) {
  Scan scan = volumes.scanFor(*target);
  const bool sharesMemory = target->sharesMemoryWith(*volumes.engine);
  if (withLabels && !sharesMemory) {
    volumes.engine->run("Copying", [&](const ExecutionContext& context) {
      scan.labels.layers = downloaded(context.engine, volumes.state.labels);
    });
  }
  Volumes moved;
  if (scan.resident && sharesMemory) {
    moved = {target, bareState(std::make_shared<const Scan>(scan))};
    moved.state.intensities = scan.resident;
  } else {
    target->run("Copying", [&](const ExecutionContext& context) {
      moved = ofScan(target, context.engine, scan);
    });
  }
  if (withLabels && sharesMemory) moved.state.labels = volumes.state.labels;
  if (withLabels) moved.state.labelStyles = volumes.state.labelStyles;
  moved.inputs = volumes.inputs;
  return moved;
}

Volumes withInputsOf(Volumes volumes, const Volumes& other) {
  std::ranges::copy(other.inputs, std::back_inserter(volumes.inputs));
  return volumes;
}

Volumes withLabelsOf(Volumes volumes, const Volumes& labels) {
  if (labels.state.labelGrid().size != volumes.state.grid.size) {
    throw UsageError(fmt::format("the labels are {} voxels, and the image is {}",
                                 formatSize(labels.state.labelGrid().size),
                                 formatSize(volumes.state.grid.size)));
  }
  const State there = movedTo(labels, volumes.engine, true).state;
  std::tie(volumes.state.labels, volumes.state.labelStyles) =
      std::tie(there.labels, there.labelStyles);
  return withInputsOf(volumes, labels);
}

Volumes afterStep(Volumes volumes, const Step& step) {
  volumes.steps.push_back(step);
  volumes.link.reset();
  volumes.engine->run(step.operation().title, [&](const ExecutionContext& context) {
    const std::vector<std::string> notices = validateSteps({step}, *volumes.state.source);
    volumes.state = step.run(volumes.state, context);
    std::ranges::copy(notices, std::back_inserter(volumes.state.notices));
  });
  return volumes;
}

Volumes withOnlyLabels(Volumes volumes, const std::string& text) {
  State& state = volumes.state;
  const Parameter parameter{.name = "label", .help = {}, .type = ParameterType::Labels};
  const LabelList kept =
      ascending(resolveLabels(parseArgument(parameter, text), state.labels, state.labelStyles));
  if (const LabelList absent = differenceOf(kept, state.labels.all()); !absent.empty())
    throw UsageError(
        fmt::format("there is no label {}", numberOf(absent.front(), state.labelStyles)));
  volumes.engine->run("Choosing labels", [&](const ExecutionContext& context) {
    Segmentation chosen;
    for (const Layer& layer : state.labels.layers) {
      if (const LabelList own = intersectionOf(layer.labels, kept); !own.empty())
        chosen.layers.push_back(
            {labelsWithin(context, *layer.voxels, maskOf(context, state, own)), own});
    }
    state.labels = chosen;
  });
  return volumes;
}

void store(const Volumes& volumes, bool labels, const OutputArray& array) {
  const ArrayView view = viewOf(InputArray(array), *volumes.engine);
  const State& state = volumes.state;
  if (view.size != (labels ? state.labelGrid() : state.grid).size)
    throw UsageError("the array has the wrong shape");
  volumes.engine->run("Copying", [&](const ExecutionContext& context) {
    const auto& exact = state.origin->exact;
    if (labels) {
      storeNumbers(context, *volumes.flatLabels(context).voxels, state.labelStyles, view);
    } else if (exact && state.isAsLoaded && exact->rescale == ValueScale{} &&
               context.engine.isOnHost() && array.itemsize() == bytesOf(exact->type)) {
      exact->read({0, view.size.z}, {static_cast<std::byte*>(view.data), array.nbytes()});
    } else {
      storeValues(context, state, view);
    }
  });
}

/// Returns a DLPack capsule.
OutputArray exportOnGpu(const Volumes& volumes, bool labels, const std::string& type) {
  OutputArray array =
      allocateOnGpu(*volumes.engine, volumes.state.grid.size, sampleTypeNamed(type).value());
  store(volumes, labels, array);
  return array;
}

std::vector<std::string> exportTo(const Volumes& volumes, const std::string& job,
                                  const std::string& title) {
  JobSpec spec = parseJobSpec(job);
  std::vector<std::string> notices;
  if (isWorkspaceName(spec.outputs.volume))
    throw UsageError("a workspace is written by Document.save");
  checkOutputFormats(spec.outputs);
  volumes.engine->run("Writing", [&](const ExecutionContext& context) {
    const State state = volumes.state.focusedOn(kScanName);
    state.imageNamed(spec.outputs.measuredImage);
    OutputFiles files(volumes.inputs);
    Provenance provenance(*state.source, spec.outputs.anonymize);
    provenance.steps = linesOf(volumes.steps);
    if (!spec.outputs.report.empty()) {
      files.create(spec.outputs.report)
          .writeText(report::reportOf(context, state, {title, volumes.steps, state.notices},
                                      spec.outputs, provenance));
    }
    exportState(context.engine, state, spec.outputs, provenance,
                MemoryBudget(context.engine, std::nullopt), files, context.progress,
                [&](const std::string& notice) { notices.push_back(notice); });
    context.progress.throwIfCancelled();
    files.commit();
  });
  return notices;
}

nb::bytes pictureOf(const Volumes& volumes) {
  std::string png;
  volumes.engine->run("Drawing", [&](const ExecutionContext& context) {
    png = report::pngOfSlices(context, volumes.state);
  });
  return nb::bytes(png.data(), png.size());
}

std::vector<std::pair<LabelNumber, std::string>> labelNamesOf(const Volumes& volumes) {
  std::vector<std::pair<LabelNumber, std::string>> names;
  const LabelStyles& styles = volumes.state.labelStyles;
  for (const Level label : volumes.state.labels.all())
    names.emplace_back(numberOf(label, styles), nameOf(label, styles));
  return names;
}

LabelNumber highestLabelOf(const Volumes& volumes) {
  LabelNumber highest = 0;
  for (const Level label : volumes.state.labels.all())
    highest = std::max(highest, numberOf(label, volumes.state.labelStyles));
  return highest;
}

void bindGeometry(nb::class_<Volumes>& bound) {
  bound
      .def_prop_ro("size",
                   [](const Volumes& own) {
                     const Int3 size = own.state.grid.size;
                     return std::array{size.x, size.y, size.z};
                   })
      .def_prop_ro("spacing", [](const Volumes& own) { return tripleOf(own.state.grid.spacing); })
      .def_prop_ro("origin", [](const Volumes& own) { return tripleOf(own.state.grid.origin); })
      .def_prop_ro("direction",
                   [](const Volumes& own) {
                     return std::bit_cast<Matrix>(glm::transpose(own.state.grid.direction) + 0.0);
                   })
      .def_prop_ro("spacing_known", [](const Volumes& own) { return own.state.grid.spacingKnown; })
      .def_prop_ro("oriented", [](const Volumes& own) { return own.state.grid.oriented; });
}

}  // namespace

Scan Volumes::scanFor(const SharedEngine& target) const {
  Scan scan = link ? *state.origin : scanOfImage(state);
  scan.labels = {};
  scan.images = {};
  if (scan.resident && !target.sharesMemoryWith(*engine))
    engine->run("Copying", [&](const ExecutionContext& context) {
      scan = withHostVoxels(context.engine, scan);
    });
  return scan;
}

Layer Volumes::flatLabels(const ExecutionContext& context) const {
  const State scan = withALayer(context, state.focusedOn(kScanName));
  if (scan.labels.layers.size() == 1) return scan.labels.layers.front();
  measureOverlaps(context, scan, [&](const LabelStatistics& shared) {
    throw Error(
        fmt::format("{} overlaps another label, so one array cannot hold them.\nAsk for some "
                    "labels, as in labels(1), or add the step flatten.",
                    nameOf(shared.label, scan.labelStyles)));
  });
  return {flattened(context, scan, scan.labels.all()), scan.labels.all()};
}

void bindVolumes(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Volumes> bound(module, "Volumes");
  bindGeometry(bound);
  bound.def_ro("engine", &Volumes::engine)
      .def_prop_ro("unit", [](const Volumes& own) { return own.state.unit; })
      .def_prop_ro("dtype",
                   [](const Volumes& own) { return std::string(nameOf(naturalType(own.state))); })
      .def_prop_ro("is_binary",
                   [](const Volumes& own) {
                     const State& state = own.state;
                     return isInteger(naturalType(state)) && state.bounds.low >= 0 &&
                            state.bounds.high <= 1;
                   })
      .def_prop_ro("image_names", [](const Volumes& own) { return own.state.imageNames(); })
      .def_prop_ro("is_moved", [](const Volumes& own) { return !own.state.transform.empty(); })
      .def_prop_ro("focus", [](const Volumes& own) { return own.state.focus; })
      .def_prop_ro("highest_label", highestLabelOf)
      .def_prop_ro("label_names", labelNamesOf)
      .def_prop_ro("notices", [](const Volumes& own) { return own.state.notices; })
      .def_prop_ro("source_notices",
                   [](const Volumes& own) { return own.state.origin->info.notices; })
      .def_prop_ro("lack_of_input", [](const Volumes& own) { return own.state.lackOfInput; })
      .def_prop_ro("summary",
                   [](const Volumes& own) { return summaryOf({}, own.steps, own.state, {}); })
      .def("focused_on",
           [](Volumes own, const std::string& name) {
             own.state = own.state.focusedOn(name);
             return own;
           })
      .def("shares_voxels_with",
           [](const Volumes& own, const Volumes& other) {
             return own.state.intensities == other.state.intensities;
           })
      .def("on", movedTo, "engine"_a, "with_labels"_a)
      .def("with_inputs_of", withInputsOf)
      .def("with_labels_of", withLabelsOf)
      .def("with_only_labels", withOnlyLabels)
      .def("after", afterStep)
      .def("store", store, "labels"_a, "array"_a.noconvert(),
           nb::sig("def store(self, labels: bool, array: object) -> None"))
      .def("export_on_gpu", exportOnGpu,
           nb::sig("def export_on_gpu(self, labels: bool, dtype: str, /) -> object"))
      .def("export", exportTo, "job"_a, "title"_a)
      .def("picture", pictureOf);
  module.def("image_of_array", imageOfArray, "engine"_a, "array"_a, "spacing"_a.none(), "origin"_a,
             "direction"_a.none(), "unit"_a,
             nb::sig("def image_of_array(engine: Engine, array: object, spacing: list[float] | "
                     "None, origin: list[float], "
                     "direction: list[float] | None, unit: str) -> Volumes"));
  module.def("labels_of_array", labelsOfArray, "engine"_a, "array"_a, "spacing"_a.none(),
             nb::sig("def labels_of_array(engine: Engine, array: object, spacing: list[float] | "
                     "None) -> Volumes | None"));
}

}  // namespace vxs::python
