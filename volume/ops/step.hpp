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
  /// Creates a step with every parameter at its default.
  explicit Step(const Operation& operation);

  const Operation& operation() const { return *operation_; }

  /// The accessors throw a `UsageError` for a parameter name that the operation does not have.
  const Parameter& parameter(std::string_view name) const;
  /// A single label that is given to a list of labels becomes a list of one.
  void set(std::string_view name, Argument argument);
  bool has(std::string_view name) const;
  const Argument& argument(std::string_view name) const { return (*arguments_)[indexOf(name)]; }
  template <typename Value>
  const Value& get(std::string_view name) const {
    return std::get<Value>(argument(name));
  }
  /// Returns nullopt if the optional parameter was omitted.
  template <typename Value>
  std::optional<Value> find(std::string_view name) const {
    const Value* value = std::get_if<Value>(&argument(name));
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  int count(std::string_view name) const { return static_cast<int>(get<double>(name)); }
  /// Maps a seed from the `source` grid to a voxel of `grid`. Throws a `UsageError` if outside.
  Int3 seed(std::string_view name, const Grid& grid, const Grid& source) const;

  /// The names of the image that the step reads, and of the one that it writes, if it does.
  std::string input() const;
  std::string output() const;
  /// The name of the image that the step leaves changed or new, if there is one. That is `output`,
  /// or the image that a step makes beside its labels.
  std::optional<std::string> writtenImage() const;
  /// The names of all images that the step reads.
  std::vector<std::string> inputs() const;
  /// Whether the result is an image that follows from the image `input()` and from nothing else.
  bool isFilter() const;
  /// Returns the step with stored values for its labels, and with its text unchanged. It may add to
  /// `state.labelStyles`; see `resolveLabels`. A list that names no label gets an unused value.
  Step resolvedIn(State& state) const;

  /// A step that is switched off keeps its place in a list, and changes nothing.
  bool isOn() const { return on_; }
  void setOn(bool on) { on_ = on; }

  /// Returns the step as a recipe line, such as `gaussian sigma=1.5mm`, even if it is disabled.
  std::string text(Files files = Files::Named) const;
  std::string quoted() const;

  /// Throws a `UsageError` if the step could not work on any scan.
  void check() const;
  /// Returns the step's footprint. Throws a `UsageError` if the step cannot work on this grid.
  Footprint footprint(const Grid& grid) const;
  /// Predicts the result from the outline `input`, which has no voxels. Where the outcome depends
  /// on the voxels, the prediction is the one that needs most memory.
  State predict(State input) const;
  /// An upper bound on the step's temporary memory beside its input and result, for any voxel
  /// values and locked labels. `grid` is that of `outline`, the step's input, or of a slab of it.
  std::size_t scratchBytes(const Grid& grid, const State& outline) const;

  State run(const State& input, Engine& engine, Progress& progress) const;
  /// Runs the step on a whole volume, or on a slab with at least the halo that the step needs.
  State run(const State& input, const ExecutionContext& context) const;
  /// Records in `result` that the step ran, and the values it chose. `run` already calls this.
  void recordIn(State& result, ChosenValues chosen) const;

  /// Where the step was written, such as `bone.txt, line 3`, or empty. Equality ignores it.
  std::string place;

  friend bool operator==(const Step& a, const Step& b) {
    return a.operation_ == b.operation_ && a.on_ == b.on_ &&
           (a.arguments_ == b.arguments_ || *a.arguments_ == *b.arguments_);
  }

 private:
  std::size_t indexOf(std::string_view name) const;

  const Operation* operation_;
  std::shared_ptr<const std::vector<Argument>> arguments_;
  std::shared_ptr<const Step> unresolved_;  ///< The step as it was written, if this is resolved.
  bool on_ = true;
};

using Steps = std::vector<Step>;

/// The step that erases the labels with these stored values.
Step erasingStep(const LabelList& labels, const LabelStyles& styles);

Steps activeSteps(Steps steps);
/// Returns the recipe line of each step that is switched on.
std::vector<std::string> linesOf(const Steps& steps, Files files = Files::Named);

/// Predicts the result of `steps` on a scan whose voxels need not be loaded.
State predictSteps(const Steps& steps, const Scan& scan);

/// Validates each step against its input grid, as far as that can be predicted, and throws a
/// `UsageError` for the first invalid one. Returns notices about steps that will change nothing.
std::vector<std::string> validateSteps(const Steps& steps, const Scan& scan);

/// The name of what a step records, as the measure with this number, counted from 1.
std::string nameOfMeasure(const Step& step, std::size_t number);

}  // namespace vxs
