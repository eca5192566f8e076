#include "volume/algorithms/classes.hpp"

#include "volume/compute/kernels/layers.hpp"

namespace vxs {
namespace {

/// Splits `labels` by the layers that hold them. Those with no layer yet join the first group.
std::vector<LabelList> groupsByLayer(const LabelList& labels, const Segmentation& segmentation) {
  std::vector<LabelList> groups;
  for (const Layer& layer : segmentation.layers) {
    if (LabelList own = intersectionOf(layer.labels, labels); !own.empty())
      groups.push_back(std::move(own));
  }
  if (groups.empty() && !labels.empty()) groups.emplace_back();
  if (!groups.empty())
    groups.front() = unionOf(groups.front(), differenceOf(labels, segmentation.all()));
  return groups;
}

}  // namespace

VoxelsPtr classesOf(const ExecutionContext& context, const State& state, const LabelList& labels) {
  const LabelList others = differenceOf(state.labels.all(), labels);
  LabelList order = labels;
  order.insert(order.end(), others.begin(), others.end());
  VoxelsPtr flat = flattened(context, state, order);
  if (flat && others.empty()) return flat;
  const LabelSet set(context.engine, unionOf(labels, {0}));
  return context.make({state.labelGrid().size, Role::Labels}, kernels::PickFromGroup{set.filter()},
                      nullptr, flat.get());
}

State withClasses(const ExecutionContext& context, State state, const LabelList& labels,
                  const Voxels& classes, OldVoxels old, Overwrite overwrite) {
  const LabelList unlocked = differenceOf(labels, lockedLabels(state.labelStyles));
  for (const LabelList& group : groupsByLayer(unlocked, state.labels)) {
    const LabelSet set(context.engine, group);
    const VoxelsPtr held = old == OldVoxels::Kept ? volumeHolding(context, state, group) : nullptr;
    const VoxelsPtr extents =
        context.make(classes.layout(), kernels::PickFromGroup{set.filter()}, &classes, held.get());
    state = withExtents(context, std::move(state), group, *extents, overwrite);
  }
  return withALayer(context, std::move(state));
}

}  // namespace vxs
