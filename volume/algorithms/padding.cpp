#include "volume/algorithms/padding.hpp"

#include "volume/compute/kernels/padding.hpp"

namespace vxs {
namespace {

/// The grey levels that values within the bounds of `state` can round to.
LevelRange levelsOfBounds(const State& state) {
  const auto levelOf = [&](double value) {
    return static_cast<int>(
        std::clamp(std::round(state.scale.level(value)), 0.0, double{kMaxLevel}));
  };
  return {levelOf(state.bounds.low), levelOf(state.bounds.high)};
}

}  // namespace

State withoutPadding(State state, Int3 radius, const ExecutionContext& context) {
  if (!state.padding) return state;
  const Padding padding = *state.padding;
  state.padding.reset();
  state.bounds = state.scale.values(padding.valid);
  for (int axis = 0; axis < 2 && radius != Int3{}; ++axis) {
    // What the rows leave unfilled stays missing until the columns have been searched.
    const int otherwise = axis == 0 ? padding.outerLevel() : padding.valid.low;
    const int reach = std::min(radius[axis], state.grid.size[axis]);
    state.intensities = context.make(
        state.intensities->layout(),
        kernels::ExtendValidVoxels{padding.valid, axis, reach, static_cast<Level>(otherwise)},
        state.intensities.get(), nullptr, ExecutionContext::kVoxelCost * (1 + reach / 4.0));
  }
  return state;
}

State withPaddingOf(const State& original, State result, const ExecutionContext& context) {
  if (!original.padding) return result;
  LevelRange valid = levelsOfBounds(result);
  const double same =
      std::round(result.scale.level(original.scale.value(original.padding->outerLevel())));
  const bool keepsValue = result.derivation == original.derivation && same >= 0 &&
                          same <= kMaxLevel && (same < valid.low || same > valid.high);
  // The gap lets a reader of an exported DICOM series tell the padding from the valid values.
  constexpr int kGap = 2;
  const int shift = keepsValue ? 0 : std::max(kGap - valid.low, 0);
  valid = intersection({valid.low + shift, valid.high + shift}, kAllLevels);
  const int level = keepsValue ? static_cast<int>(same) : valid.low - kGap;

  result.scale.offset -= shift * result.scale.step;
  result.padding = {{level, level}, valid};
  result.bounds = result.scale.values({std::min(level, valid.low), std::max(level, valid.high)});
  if (!result.intensities) return result;
  result.intensities = context.make(
      result.intensities->layout(),
      kernels::CopyWhereValid{original.padding->valid, static_cast<Level>(level), shift, valid},
      original.intensities.get(), result.intensities.get());
  return result;
}

std::shared_ptr<const Voxels> labelsOfValidVoxels(const State& state,
                                                  const ExecutionContext& context) {
  return context.make({state.grid.size, Role::Labels},
                      kernels::CopyWhereValid{state.padding.value().valid}, state.intensities.get(),
                      state.labels.get());
}

void addEdgeOfField(const State& state, Mask& border, int excludedAxis,
                    const ExecutionContext& context) {
  for (int axis = 0; axis < 2 && state.padding; ++axis) {
    if (axis == excludedAxis) continue;
    const kernels::Lines lines{border.size, axis};
    context.run(kernels::MarkEdgeOfField{state.padding->valid, lines, border.view()}, lines.items(),
                ExecutionContext::kVoxelCost * lines.length() / 4, {state.intensities.get()});
  }
}

}  // namespace vxs
