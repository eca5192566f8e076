#include "volume/ops/step.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>

#include "volume/algorithms/padding.hpp"
#include "volume/algorithms/sampling.hpp"
#include "volume/algorithms/scratch_bytes.hpp"
#include "volume/compute/execution_context.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/expression.hpp"
#include "volume/ops/label_query.hpp"
#include "volume/ops/moving.hpp"

namespace vxs {
namespace {

bool takesLabels(const Parameter& parameter) {
  return parameter.type == ParameterType::Label || parameter.type == ParameterType::Labels;
}

/// Returns `result`, the state in which the step left its image in focus, with that image as `out`.
/// Only a step from `scan` to `scan` moves the labels onto a new grid itself.
State withImageMoved(const State& input, State result, const Step& step) {
  if (step.operation().writes != Role::Intensities) {
    if (step.input() == kScanName) return result;
    result.setImage(
        input.imageNamed(step.input()));  // the step may have sampled it on another grid
    return result.focusedOn(kScanName);
  }
  result.isAsLoaded = false;
  if (step.input() == kScanName && step.output() == kScanName) return result;
  const Image made = result;
  std::tie(result.focus, result.otherImages) = std::tie(input.focus, input.otherImages);
  if (step.operation().move == nullptr) result.labels = input.labels;
  result.setImage(input);
  result.setImage(step.output(), made);
  return result;
}

/// The state with the step's image in focus. A step that writes new intensities sees a moved image
/// only as it lies on the scan's grid.
State focusedFor(const Step& step, const State& input) {
  State focused = input.focusedOn(step.input());
  if (step.operation().writes == Role::Intensities && step.operation().move == nullptr)
    focused.unmoved.reset();
  return focused;
}

bool ignoresPadding(const Operation& operation) {
  return operation.writes == Role::Intensities && !operation.handlesPadding;
}

/// Runs a step that knows nothing of missing voxels, on an input that has some.
State runWithoutPadding(const Step& step, const State& input, const ExecutionContext& given) {
  ExecutionContext context = given;
  const Footprint footprint = step.footprint(context.whole(input.grid));
  // The reduction phase runs first, as it does out of core, so that it counts no filled-in voxel.
  Reductions reductions;
  const Slab whole{input.grid, {0, input.grid.size.z}, {0, input.grid.size.z}, &reductions};
  if (footprint.reduce && context.slab == nullptr) {
    context.slab = &whole;
    footprint.reduce(step, input, context);
  }
  State result =
      step.operation().run(step, withoutPadding(input, footprint.halo, context), context);
  return withPaddingOf(input, std::move(result), context);
}

bool isPhysicalLength(const Argument& argument) {
  const auto isPhysical = [](const Length& length) { return length.unit != LengthUnit::Voxels; };
  if (const auto* length = std::get_if<Length>(&argument)) return isPhysical(*length);
  const auto* lengths = std::get_if<Lengths>(&argument);
  return lengths != nullptr && std::ranges::any_of(*lengths, isPhysical);
}

bool hasSeedOutsideRoi(const Step& step, const Scan& scan) {
  return scan.roi && std::ranges::any_of(step.operation().parameters, [&](const Parameter& own) {
           if (own.type != ParameterType::Seed) return false;
           const Grid whole = scan.wholeGrid();
           return !isInside(step.seed(own.name, whole, whole) - scan.roi->box.origin,
                            scan.roi->box.size);
         });
}

}  // namespace

Step::Step(const Operation& operation) : operation_(&operation) {
  auto defaults = std::make_shared<std::vector<Argument>>();
  for (const Parameter& parameter : operation.parameters)
    defaults->push_back(parameter.defaultValue);
  arguments_ = std::move(defaults);
}

const Parameter& Step::parameter(std::string_view name) const {
  return operation_->parameters[indexOf(name)];
}

void Step::set(std::string_view name, Argument argument) {
  if (const auto* label = std::get_if<Level>(&argument);
      label != nullptr && parameter(name).type == ParameterType::Labels)
    argument = LabelList{*label};
  auto changed = std::make_shared<std::vector<Argument>>(*arguments_);
  (*changed)[indexOf(name)] = std::move(argument);
  arguments_ = std::move(changed);
}

bool Step::has(std::string_view name) const {
  return std::ranges::count(operation_->parameters, name, &Parameter::name) > 0;
}

std::string Step::input() const { return has("in") ? get<std::string>("in") : kScanName; }

std::string Step::output() const {
  return has("out") ? find<std::string>("out").value_or(input()) : input();
}

std::optional<std::string> Step::writtenImage() const {
  if (operation_->writes == Role::Intensities) return output();
  const auto& parameters = operation_->parameters;
  const auto made = std::ranges::find(parameters, ParameterType::NewImage, &Parameter::type);
  return made != parameters.end() ? find<std::string>(made->name) : std::nullopt;
}

std::vector<std::string> Step::inputs() const {
  std::vector<std::string> names{input()};
  for (const Parameter& own : operation_->parameters) {
    const auto text = find<std::string>(own.name);
    if (!text || own.name == "in" || own.name == "out") continue;
    if (own.type == ParameterType::Image) names.push_back(*text);
    if (own.type == ParameterType::Images) {
      for (const std::string_view name : split(*text, ",")) names.emplace_back(name);
    }
    if (own.type == ParameterType::Expression)
      std::ranges::move(compileExpression(*text).images, std::back_inserter(names));
  }
  return names;
}

bool Step::isFilter() const {
  return operation_->writes == Role::Intensities && inputs().size() == 1 &&
         operation_->outputGrid == nullptr &&
         std::ranges::none_of(operation_->parameters, takesLabels);
}

Step Step::resolvedIn(State& state) const {
  Step resolved = *this;
  resolved.unresolved_ = std::make_shared<const Step>(*this);
  for (const Parameter& own : operation_->parameters) {
    if (!takesLabels(own) || std::holds_alternative<std::monostate>(argument(own.name))) continue;
    try {
      LabelList labels = resolveLabels(argument(own.name), state.labels, state.labelStyles);
      if (labels.empty()) labels = {unusedLabel(state.labels, state.labelStyles)};
      if (own.type == ParameterType::Label && labels.size() > 1)
        throw UsageError(fmt::format("{} takes one label", own.name));
      resolved.set(own.name, own.type == ParameterType::Label ? Argument(labels.front()) : labels);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", text(), error.what()));
    }
  }
  return resolved;
}

// NOLINTNEXTLINE(misc-no-recursion): the original is not resolved
std::string Step::text(Files files) const {
  if (unresolved_) return unresolved_->text(files);
  std::string line = operation_->name;
  for (std::size_t i = 0; i < arguments_->size(); ++i) {
    const Parameter& parameter = operation_->parameters[i];
    const Argument& value = (*arguments_)[i];
    if (std::holds_alternative<std::monostate>(value)) continue;
    // Lengths are the main arguments of a step, so they are written even at their defaults.
    if (value != parameter.defaultValue || std::holds_alternative<Lengths>(value) ||
        std::holds_alternative<Length>(value)) {
      line += fmt::format(" {}={}", parameter.name, formatArgument(value, files));
    }
  }
  return line;
}

std::string Step::quoted() const { return fmt::format("'{}'", text()); }

Int3 Step::seed(std::string_view name, const Grid& grid, const Grid& source) const {
  const glm::dvec3 index = grid.voxelAt(source.position(get<glm::dvec3>(name)));
  const Int3 voxel = toInt3(glm::clamp(index, -1.0, double{kMaxSide}));
  if (isInside(voxel, grid.size)) return voxel;
  throw UsageError(fmt::format("{}: {} lies outside the {} volume", text(), name,
                               grid == source ? formatSize(grid.size) : "cropped"));
}

void Step::check() const {
  for (std::size_t i = 0; i < arguments_->size(); ++i) {
    if (const Parameter& parameter = operation_->parameters[i];
        parameter.required && std::holds_alternative<std::monostate>((*arguments_)[i]))
      throw UsageError(fmt::format("{0} needs {1}, as in '{0} {2}'", operation_->name,
                                   parameter.name, operation_->example));
  }
  if (operation_->check != nullptr) operation_->check(*this);
}

Footprint Step::footprint(const Grid& grid) const {
  check();
  if (!grid.spacingKnown && std::ranges::any_of(*arguments_, isPhysicalLength)) {
    throw UsageError(fmt::format(
        "{}: the voxel spacing is unknown, so lengths must be in vox.\n"
        "Give the spacing with --spacing, or in the window under File, Spacing and orientation.",
        text()));
  }
  return operation_->footprint != nullptr ? operation_->footprint(*this, grid)
                                          : Footprint{.global = true};
}

State Step::predict(State input) const {
  if (!on_) return input;
  try {
    for (const std::string& name : inputs()) input.imageNamed(name);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", text(), error.what()));
  }
  State next = focusedFor(*this, input);
  if (operation_->move != nullptr)
    next.setImage(outlineAfterMove(next, operation_->move(*this, next), input.grid));
  if (operation_->outputGrid != nullptr) next.grid = operation_->outputGrid(*this, next);
  if (operation_->mayMakeFloats != nullptr && operation_->mayMakeFloats(*this))
    next.switchToFloats();
  const bool writesIntensities = operation_->writes == Role::Intensities;
  if (writesIntensities && inputs().size() > 1) next.mayHaveNonFinite = true;
  next = withImageMoved(input, std::move(next), *this);
  if (const auto name = writtenImage(); name && !writesIntensities) {
    Image made = next;
    made.switchToFloats();
    made.mayHaveNonFinite = true;
    next.setImage(*name, made);
  }
  keepMovedImagesOnScan(next, nullptr);
  return next;
}

std::size_t Step::scratchBytes(const Grid& grid, const State& outline) const {
  if (!on_) return 0;
  const State input = outline.focusedOn(this->input());
  // An image on another grid is never cut into slabs, and meets the labels on the larger grid.
  const bool isApart = !input.isOnLabelGrid();
  const Grid& own =
      isApart && voxelCount(input.grid.size) > voxelCount(grid.size) ? input.grid : grid;
  std::size_t bytes =
      operation_->scratchBytes != nullptr ? operation_->scratchBytes(*this, own, input) : 0;
  const std::size_t volume = scratch_bytes::volume(own.size);
  const std::size_t floats = scratch_bytes::floats(own.size);
  if (operation_->move != nullptr) return bytes;
  if (isApart || input.unmoved) bytes += floats + 2 * volume;
  // Filters pass floats through two fields or volumes. Other steps at most quantise them.
  if (input.isFloat())
    bytes += scratch_bytes::histogram() +
             (operation_->writes == Role::Intensities ? 2 * floats : volume);
  if (input.mayHaveMissing() && ignoresPadding(*operation_))
    bytes += 2 * (input.isFloat() ? floats : volume) + floats + scratch_bytes::histogram();
  if (operation_->actsOnEachLabel && mayNameSeveral(argument("label")))
    bytes += scratch_bytes::eachLabel(own.size);
  if (input.labels.layers.size() > 1) bytes += 2 * volume + scratch_bytes::mask(own.size);
  return bytes + (has("overwrite") ? scratch_bytes::sharedWrite(own.size) : 0);
}

State Step::run(const State& input, Engine& engine, Progress& progress) const {
  return run(input, {engine, progress});
}

State Step::run(const State& input, const ExecutionContext& context) const {
  if (!on_) return input;
  context.progress.restart(operation_->passes);
  context.progress.throwIfCancelled();
  State focused = focusedFor(*this, input);
  footprint(context.whole(focused.grid));
  if (hasSeedOutsideRoi(*this, *input.source)) {
    State same = input;
    same.notices.push_back(fmt::format(
        "{} is left out here, as its seed lies in another part of the scan.", quoted()));
    return same;
  }
  ChosenValues chosen;
  const Step step = resolvedIn(focused);
  const auto runStep =
      focused.mayHaveMissing() && ignoresPadding(*operation_) ? runWithoutPadding : operation_->run;
  State next = withImageMoved(
      input,
      runStep(step, focused,
              {context.engine, context.progress, context.slab, &chosen, context.cache}),
      *this);
  for (Layer& layer : next.labels.layers) {
    if (this->input() != kScanName && !coincide(next.grid, input.grid))
      layer.voxels = sampledLabels(context, *layer.voxels, input.grid, next.grid);
  }
  keepMovedImagesOnScan(next, &context);
  if (std::ranges::any_of(input.source->images, [](const auto& image) {
        return !image.second.scan->labels.layers.empty();
      }))
    next.detachedLabels = unionOf(next.detachedLabels, labelsChangedBy(step));
  recordIn(next, std::move(chosen));
  return next;
}

void Step::recordIn(State& result, ChosenValues chosen) const {
  if (!chosen.empty()) result.choices.push_back({text(), std::move(chosen)});
  result.labelsEdited = result.labelsEdited || operation_->writes == Role::Labels;
}

std::size_t Step::indexOf(std::string_view name) const {
  const std::vector<Parameter>& parameters = operation_->parameters;
  if (const auto found = std::ranges::find(parameters, name, &Parameter::name);
      found != parameters.end())
    return static_cast<std::size_t>(found - parameters.begin());
  std::vector<std::string> names;
  std::ranges::transform(parameters, std::back_inserter(names), &Parameter::name);
  throw UsageError(fmt::format("{} has no parameter '{}'; {}", operation_->name, printable(name),
                               suggest(name, names)));
}

State predictSteps(const Steps& steps, const Scan& scan) {
  State outline = bareState(std::make_shared<const Scan>(scan));
  for (const Step& step : steps) {
    if (step.writtenImage()) outline = step.predict(std::move(outline));
  }
  return outline;
}

std::vector<std::string> validateSteps(const Steps& steps, const Scan& scan) {
  std::vector<std::string> notices;
  State outline = bareState(std::make_shared<const Scan>(scan));
  for (const Step& step : steps) {
    if (!step.isOn()) continue;
    try {
      if (step.footprint(outline.imageNamed(step.input()).grid).changesNothing)
        notices.push_back(
            fmt::format("'{}' changes nothing, as it does not reach the next voxel.", step.text()));
      for (const Parameter& parameter : step.operation().parameters) {
        if (parameter.type == ParameterType::Seed && !hasSeedOutsideRoi(step, scan))
          step.seed(parameter.name, outline.grid, scan.wholeGrid());
      }
      if (step.writtenImage()) outline = step.predict(std::move(outline));
    } catch (const UsageError& error) {
      throw UsageError(step.place.empty() ? error.what() : step.place + ": " + error.what());
    }
  }
  return notices;
}

Steps activeSteps(Steps steps) {
  std::erase_if(steps, [](const Step& step) { return !step.isOn(); });
  return steps;
}

std::vector<std::string> linesOf(const Steps& steps, Files files) {
  std::vector<std::string> lines;
  for (const Step& step : activeSteps(steps)) lines.push_back(step.text(files));
  return lines;
}

std::string nameOfMeasure(const Step& step, std::size_t number) {
  return step.find<std::string>("name").value_or(fmt::format("measure{}", number));
}

Step erasingStep(const LabelList& labels, const LabelStyles& styles) {
  Step erase(operationWith(Editor::LabelMerge));
  erase.set("from", argumentFor(labels, ParameterType::Labels, styles));
  erase.set("label", Level{0});
  return erase;
}

}  // namespace vxs
