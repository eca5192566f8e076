#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "volume/ops/operation.hpp"

namespace vxs {

/// An operation with an argument for each of its parameters: one line of a recipe. Copies share
/// their arguments, so long lists of strokes are cheap to copy and to compare.
class Step {
 public:
  /// With every parameter at its default.
  explicit Step(const Operation& operation);

  const Operation& operation() const { return *operation_; }

  /// These throw a `UsageError` for a name that the operation does not have.
  const Parameter& parameter(std::string_view name) const;
  void set(std::string_view name, Argument argument);
  const Argument& argument(std::string_view name) const { return (*arguments_)[indexOf(name)]; }
  template <typename Value>
  const Value& get(std::string_view name) const {
    return std::get<Value>(argument(name));
  }
  /// Nothing if the optional parameter was left out.
  template <typename Value>
  std::optional<Value> find(std::string_view name) const {
    const Value* value = std::get_if<Value>(&argument(name));
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  int count(std::string_view name) const { return static_cast<int>(get<double>(name)); }
  /// The voxel of `grid` that holds a seed. Throws a `UsageError` if none does.
  Int3 seed(std::string_view name, const Grid& grid, const Grid& source) const;

  /// A step that is switched off keeps its place in a list, and changes nothing.
  bool isOn() const { return on_; }
  void setOn(bool on) { on_ = on; }

  /// The line that parses to this step when it is on, such as `gaussian sigma=1.5mm`.
  std::string text() const;
  std::string quoted() const;

  /// Throws a `UsageError` if the step could not work on any scan.
  void check() const;
  /// Throws a `UsageError` if it cannot work on this grid.
  Reach reach(const Grid& grid) const;
  /// The most memory that it holds at once on this grid, beside its input and its result, for any
  /// voxels and locks. The source's voxels need not be loaded.
  std::size_t scratchBytes(const Grid& grid, const Scan& source) const;
  State run(const State& input, Engine& engine, Progress& progress) const;
  /// On a slab too, which must reach as far beyond its own slices as the step does.
  State run(const State& input, const Work& work) const;
  /// Takes back what the step did to locked labels, so that no operation need know of locks.
  void keepLocked(const State& before, State& after, const Work& work) const;
  /// Notes in its result that the step has run, and what it chose. `run` does so itself.
  void recordIn(State& result, ChosenValues chosen) const;

  /// Where it was written, such as `bone.txt, line 3`; or empty. Equal steps may differ in this.
  std::string place;

  friend bool operator==(const Step& a, const Step& b) {
    return a.operation_ == b.operation_ && a.on_ == b.on_ &&
           (a.arguments_ == b.arguments_ || *a.arguments_ == *b.arguments_);
  }

 private:
  std::size_t indexOf(std::string_view name) const;

  const Operation* operation_;
  std::shared_ptr<const std::vector<Argument>> arguments_;
  bool on_ = true;
};

using Steps = std::vector<Step>;

/// Without those that are switched off.
Steps activeSteps(Steps steps);
/// Of the steps that are on.
std::vector<std::string> linesOf(const Steps& steps);

/// Throws a `UsageError` for the first step that cannot work on the grid that it will meet, as far
/// as that is known beforehand. Returns notices about steps that will change nothing.
std::vector<std::string> review(const Steps& steps, const Scan& scan);

}  // namespace vxs
