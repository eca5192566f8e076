#pragma once

#include "volume/compute/segmentation.hpp"
#include "volume/ops/parameter.hpp"

// Turns the labels that a user names into the stored values that operations work on.
namespace vxs {

/// Parses the argument of a `Label` or `Labels` parameter. Nothing if it cannot name a label.
std::optional<Argument> parseLabels(std::string_view given, const Parameter& parameter);

/// The argument that names these stored values. `type` is `Label` or `Labels`.
Argument argumentFor(const LabelList& labels, ParameterType type, const LabelStyles& styles);

/// Whether an argument may name more than one label.
bool mayNameSeveral(const Argument& argument);

/// The stored values of the labels that `argument` names, in its order and without repeats. A range
/// and `all` take the labels in `segmentation`. A number that has no stored value yet is given a
/// free one in `styles`. Throws a `UsageError` for a name that no label has, or that several have.
LabelList resolveLabels(const Argument& argument, const Segmentation& segmentation,
                        LabelStyles& styles);

/// The highest stored value that no label uses. Throws an `Error` if there is none.
Level unusedLabel(const Segmentation& segmentation, const LabelStyles& styles);

}  // namespace vxs
