#include "volume/ops/step.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>

#include "volume/core/text.hpp"
#include "volume/primitives/needs.hpp"
#include "volume/primitives/work.hpp"

namespace vxs {
namespace {

bool ignoresLocks(const Operation& operation) {
  return operation.writes == Role::Labels && !operation.mindsLocks;
}

/// Takes back what a step did to locked labels, so that no step need know of locks.
void keepLocked(const State& before, State& after, const Work& work) {
  LabelList locked;
  for (const auto& [label, style] : before.labelStyles) {
    if (style.locked) locked.push_back(label);
  }
  if (locked.empty()) return;
  const LabelSet set(work.engine, locked);
  after.labels = work.make(after.labels->layout(), {kernels::KeepLocked{set.filter()}},
                           after.labels.get(), before.labels.get());
}

}  // namespace

Step::Step(const Operation& operation) : operation_(&operation) {
  auto defaults = std::make_shared<std::vector<Argument>>();
  for (const Parameter& parameter : operation.parameters) defaults->push_back(parameter.fallback);
  arguments_ = std::move(defaults);
}

const Parameter& Step::parameter(std::string_view name) const {
  return operation_->parameters[indexOf(name)];
}

void Step::set(std::string_view name, Argument argument) {
  auto changed = std::make_shared<std::vector<Argument>>(*arguments_);
  (*changed)[indexOf(name)] = std::move(argument);
  arguments_ = std::move(changed);
}

std::string Step::text() const {
  std::string line = operation_->name;
  for (std::size_t i = 0; i < arguments_->size(); ++i) {
    const Parameter& parameter = operation_->parameters[i];
    const Argument& value = (*arguments_)[i];
    // A length is the point of its step, so it is spelt out even at its default.
    if (std::holds_alternative<std::monostate>(value)) continue;
    if (value != parameter.fallback || std::holds_alternative<Lengths>(value) ||
        std::holds_alternative<Length>(value)) {
      line += fmt::format(" {}={}", parameter.name, formatArgument(value));
    }
  }
  return line;
}

Int3 Step::seed(std::string_view name, const Grid& grid, const Grid& source) const {
  const glm::dvec3 index =
      glm::floor(grid.index(source.position(get<glm::dvec3>(name))) + 0.5 + 1e-9);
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

Reach Step::reach(const Grid& grid) const {
  check();
  return operation_->reach != nullptr ? operation_->reach(*this, grid) : Reach{.global = true};
}

std::size_t Step::scratchBytes(const Grid& grid, const Scan& source) const {
  if (!on_) return 0;
  const std::size_t own =
      operation_->scratch != nullptr ? operation_->scratch(*this, grid, source) : 0;
  return own + (ignoresLocks(*operation_) ? needs::volume(grid.size) : 0);
}

State Step::run(const State& input, Engine& engine, Progress& progress) const {
  if (!on_) return input;
  progress.restart(operation_->passes);
  progress.throwIfCancelled();
  reach(input.grid);
  const Work work{engine, progress};
  State next = operation_->run(*this, input, work);
  if (ignoresLocks(*operation_)) keepLocked(input, next, work);
  return next;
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

std::vector<std::string> review(const Steps& steps, const Grid& source) {
  std::vector<std::string> notices;
  Grid grid = source;
  for (const Step& step : steps) {
    if (!step.isOn()) continue;
    try {
      if (step.reach(grid).changesNothing)
        notices.push_back(
            fmt::format("'{}' changes nothing, as it does not reach the next voxel.", step.text()));
      for (const Parameter& parameter : step.operation().parameters) {
        if (parameter.type == ParameterType::Seed) step.seed(parameter.name, grid, source);
      }
      if (const auto regrid = step.operation().regrid) grid = regrid(step, grid, source);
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

std::vector<std::string> linesOf(const Steps& steps) {
  std::vector<std::string> lines;
  for (const Step& step : activeSteps(steps)) lines.push_back(step.text());
  return lines;
}

}  // namespace vxs
