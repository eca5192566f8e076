#pragma once

#include "volume/ops/step.hpp"

namespace vxs::steps {

/// Throws a `UsageError` unless the step's `where`, if it has one, is a condition on columns.
void checkCondition(const Step& step);
/// Erases the components of the step's unlocked labels that do not meet its `where`.
State withComponentsWhere(const Step& step, const State& input, const ExecutionContext& context);
/// The temporary bytes of measuring each component of a step's labels.
std::size_t componentFiguresScratch(Int3 size);

}  // namespace vxs::steps
