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
  if (!state.mayHaveMissing()) return state;
  const StoredRange valid = state.valid();
  const float missing = state.padding ? static_cast<float>(state.padding->outerLevel()) : NAN;
  const float remote = state.padding ? valid.low : 0;
  if (state.padding) state.bounds = state.scale.values(state.padding->valid);
  state.padding.reset();
  state.mayHaveNonFinite = false;
  for (int axis = 0; axis < 3 && radius != Int3{}; ++axis) {
    // What one axis leaves unfilled stays missing until the last axis has been searched.
    const int reach = std::min(radius[axis], state.grid.size[axis]);
    state.intensities = context.make(
        state.intensities->layout(),
        kernels::ExtendValidVoxels{valid, axis, reach, axis < 2 ? missing : remote},
        state.intensities.get(), nullptr, ExecutionContext::kVoxelCost * (1 + reach / 4.0));
  }
  return state;
}

State withPaddingOf(const State& original, State result, const ExecutionContext& context) {
  if (!original.mayHaveMissing()) return result;
  const auto marked = [&](const kernels::CopyWhereValid& kernel) {
    if (result.intensities) {
      result.intensities = context.make(result.intensities->layout(), kernel,
                                        original.intensities.get(), result.intensities.get());
    }
    return result;
  };
  result.mayHaveNonFinite = result.isFloat();
  if (result.isFloat()) return marked({original.valid(), NAN});

  LevelRange valid = levelsOfBounds(result);
  const double same =
      std::round(result.scale.level(original.scale.value(original.padding.value().outerLevel())));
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
  return marked({original.valid(), static_cast<float>(level), static_cast<float>(shift),
                 StoredRange::of(valid)});
}

VoxelsPtr labelsOfValidVoxels(const Image& image, const Voxels* labels,
                              const ExecutionContext& context) {
  return context.make({image.grid.size, Role::Labels}, kernels::CopyWhereValid{image.valid()},
                      image.intensities.get(), labels);
}

void addEdgeOfField(const State& state, Mask& border, int excludedAxis,
                    const ExecutionContext& context) {
  for (int axis = 0; axis < 2 && state.mayHaveMissing(); ++axis) {
    if (axis == excludedAxis) continue;
    const kernels::Lines lines{border.size, axis};
    context.run(kernels::MarkEdgeOfField{state.valid(), lines, excludedAxis, border.view()},
                lines.items(), ExecutionContext::kVoxelCost * lines.length(),
                {state.intensities.get()});
  }
}

}  // namespace vxs
