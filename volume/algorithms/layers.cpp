#include "volume/algorithms/layers.hpp"

#include "volume/algorithms/edits.hpp"
#include "volume/algorithms/threshold.hpp"
#include "volume/compute/kernels/layers.hpp"
#include "volume/compute/kernels/masks.hpp"

namespace vxs {
namespace {

Mask maskIn(const ExecutionContext& context, Int3 size, const Voxels* layer,
            const LabelList& labels) {
  const LabelSet set(context.engine, labels);
  return selectVoxels(context, size, kernels::HasLabel{set.filter()}, {nullptr, layer});
}

/// Whether `extent` meets a label of `layer` that is not in `group`. Every slab must choose the
/// same layers, so out of core any such label is assumed to be in the way.
bool collides(const ExecutionContext& context, const Layer& layer, const LabelList& group,
              const Mask& extent) {
  const LabelList others = differenceOf(layer.labels, group);
  if (others.empty() || context.slab != nullptr) return !others.empty();
  const Mask occupied = maskIn(context, extent.size, layer.voxels.get(), others);
  const auto found = Scratch<std::uint32_t>::zeroed(context.engine, 1);
  context.run(kernels::FindSharedBits{occupied.view(), extent.view(), found.address()},
              extent.words.size, ExecutionContext::kVoxelCost);
  return found.read().front() != 0;
}

/// Gives the voxels that have one of the labels `from` in a layer the label `to`, which may be 0.
State withRelabelled(const ExecutionContext& context, State state, std::size_t index,
                     const LabelList& from, Level to) {
  Layer& layer = state.labels.layers[index];
  const LabelList joined = unionOf(from, {to});
  // The threshold accepts every grey level, so the labels can double as its intensity input.
  layer.voxels = threshold(context, {*layer.voxels, layer.voxels.get(), joined},
                           StoredRange::of(kAllLevels), {to});
  layer.labels = unionOf(differenceOf(layer.labels, from), to != 0 ? LabelList{to} : LabelList{});
  return state;
}

State withoutEmptyLayers(State state) {
  std::vector<Layer>& layers = state.labels.layers;
  const Layer first = layers.front();
  std::erase_if(layers, [](const Layer& layer) { return layer.labels.empty(); });
  if (layers.empty()) layers.push_back(first);
  return state;
}

/// Drops from `extent` the voxels that `group` may not gain, and clears from the other layers those
/// that it takes.
void applyOverwrite(const ExecutionContext& context, State& state, const LabelList& group,
                    std::size_t own, Mask& extent, Overwrite overwrite) {
  const LabelList others = differenceOf(state.labels.all(), group);
  const LabelList barred =
      overwrite == Overwrite::No ? others : intersectionOf(others, lockedLabels(state.labelStyles));
  const bool takes = overwrite == Overwrite::Yes && state.labels.layers.size() > 1;
  if (barred.empty() && !takes) return;
  // Voxels that the group already shares with other labels stay shared.
  Mask gained = maskOf(context, state, group);
  invert(context, gained);
  if (!barred.empty()) {
    Mask refused = maskOf(context, state, barred);
    intersect(context, refused, gained);
    remove(context, extent, refused);
  }
  if (!takes) return;
  intersect(context, gained, extent);
  for (std::size_t i = 0; Layer & layer : state.labels.layers) {
    if (i++ == own) continue;
    layer.voxels =
        context.make({extent.size, Role::Labels}, kernels::AssignLabel{gained.view(), {0}}, nullptr,
                     layer.voxels.get());
  }
}

/// Implements `withExtent` and `withExtents`. `values` is null for a group of one label.
State withGroup(const ExecutionContext& context, State state, const LabelList& group, Mask extent,
                const Voxels* values, Overwrite overwrite) {
  const LabelList present = intersectionOf(group, state.labels.all());
  std::size_t index = present.empty() ? 0 : state.labels.layerOf(present.front()).value();
  const std::vector<Layer>& layers = state.labels.layers;
  if (overwrite != Overwrite::Share) {
    applyOverwrite(context, state, group, index, extent, overwrite);
  } else if (!layers.empty() && collides(context, layers[index], group, extent)) {
    const std::size_t left = index;
    if (!present.empty()) state = withRelabelled(context, std::move(state), left, group, 0);
    index = 0;
    while (index < state.labels.layers.size() &&
           (index == left || collides(context, state.labels.layers[index], group, extent)))
      ++index;
  }
  const Layout layout{extent.size, Role::Labels};
  // A layer that holds no other label need not be read.
  const bool isReplaced =
      index >= layers.size() || differenceOf(layers[index].labels, group).empty();
  const Voxels* old = isReplaced ? nullptr : layers[index].voxels.get();
  if (values == nullptr) {
    VoxelsPtr voxels =
        context.make(layout, kernels::AssignLabel{extent.view(), {group.front()}}, nullptr, old);
    return withLayer(std::move(state), index, std::move(voxels), group);
  }
  const LabelSet set(context.engine, group);
  VoxelsPtr voxels =
      context.make(layout, kernels::ReplaceGroup{extent.view(), set.filter()}, values, old);
  return withLayer(std::move(state), index, std::move(voxels), group);
}

}  // namespace

Mask maskOf(const ExecutionContext& context, const State& state, const LabelList& labels) {
  const Int3 size = state.labelGrid().size;
  const LabelList wanted = ascending(labels);
  std::optional<Mask> all;
  for (const Layer& layer : state.labels.layers) {
    if (intersectionOf(layer.labels, wanted).empty()) continue;
    const Mask own = maskIn(context, size, layer.voxels.get(), wanted);
    if (all) add(context, *all, own);
    all = all.value_or(own);
  }
  if (!all) all.emplace(context.engine, size).words.memory.clear();
  return *all;
}

VoxelsPtr volumeHolding(const ExecutionContext& context, const State& state,
                        const LabelList& labels) {
  if (state.labels.empty()) return nullptr;
  const LabelList wanted = ascending(labels);
  std::vector<VoxelsPtr> holders;
  for (const Layer& layer : state.labels.layers) {
    if (!intersectionOf(layer.labels, wanted).empty()) holders.push_back(layer.voxels);
  }
  if (holders.size() < 2)
    return holders.empty() ? state.labels.layers.front().voxels : holders.front();
  const Mask mask = maskOf(context, state, wanted);
  return context.make({mask.size, Role::Labels},
                      kernels::AssignLabel{mask.view(), {wanted.front()}}, nullptr);
}

bool isPlainWrite(const State& state, Level label, Overwrite overwrite) {
  return state.labels.layers.size() <= 1 && lockedLabels(state.labelStyles).empty() &&
         (overwrite != Overwrite::Share || differenceOf(state.labels.all(), {label}).empty());
}

State withLayer(State state, std::size_t index, VoxelsPtr voxels, const LabelList& added) {
  std::vector<Layer>& layers = state.labels.layers;
  layers.resize(std::max(layers.size(), index + 1));
  for (Layer& layer : layers) layer.labels = differenceOf(layer.labels, added);
  layers[index] = {std::move(voxels), unionOf(layers[index].labels, added)};
  return state;
}

State withALayer(const ExecutionContext& context, State state) {
  if (!state.labels.empty()) return state;
  const auto blank =
      copyOfLabels(context.engine, state.labelGrid().size, nullptr, context.progress);
  blank->version = ContentVersion::blank();
  return withLayer(std::move(state), 0, blank);
}

State withExtent(const ExecutionContext& context, State state, Level label, Mask extent,
                 Overwrite overwrite) {
  if (isLocked(label, state.labelStyles)) return withALayer(context, std::move(state));
  if (!isPlainWrite(state, label, overwrite))
    return withGroup(context, std::move(state), {label}, std::move(extent), nullptr, overwrite);
  VoxelsPtr voxels =
      context.make({extent.size, Role::Labels},
                   kernels::AssignLabel{extent.view(), {label, overwrite != Overwrite::No}},
                   nullptr, state.labels.only());
  return withLayer(std::move(state), 0, std::move(voxels), {label});
}

State withExtents(const ExecutionContext& context, State state, const LabelList& group,
                  const Voxels& values, Overwrite overwrite) {
  return withGroup(context, std::move(state), group, maskIn(context, values.size(), &values, group),
                   &values, overwrite);
}

State withMerged(const ExecutionContext& context, State state, const LabelList& from, Level label) {
  state = withALayer(context, std::move(state));
  const LabelList givers = differenceOf(intersectionOf(ascending(from), state.labels.all()),
                                        unionOf(lockedLabels(state.labelStyles), {label}));
  if (givers.empty() || isLocked(label, state.labelStyles)) return state;
  const LabelList involved = unionOf(givers, intersectionOf({label}, state.labels.all()));
  const std::size_t first = state.labels.layerOf(involved.front()).value();
  if (std::ranges::includes(state.labels.layers[first].labels, involved))
    return withoutEmptyLayers(withRelabelled(context, std::move(state), first, givers, label));

  const Mask extent = maskOf(context, state, involved);
  for (std::size_t i = 0; i < state.labels.layers.size(); ++i) {
    if (!intersectionOf(state.labels.layers[i].labels, givers).empty())
      state = withRelabelled(context, std::move(state), i, givers, 0);
  }
  if (label != 0) state = withExtent(context, std::move(state), label, extent, Overwrite::Share);
  return withoutEmptyLayers(std::move(state));
}

VoxelsPtr labelsWithin(const ExecutionContext& context, const Voxels& layer, const Mask& mask) {
  return context.make(layer.layout(), kernels::ReplaceGroup{mask.view(), {}}, &layer);
}

VoxelsPtr flattened(const ExecutionContext& context, const State& state, const LabelList& order) {
  if (state.labels.empty()) return nullptr;
  VoxelsPtr flat = state.labels.layers.front().voxels;
  if (state.labels.layers.size() == 1) return flat;
  std::vector<std::int32_t> ranks(kMaxLevel + 1, INT32_MAX);
  for (std::int32_t rank = 0; const Level label : order) ranks[label] = rank++;
  const Scratch<std::int32_t> table(context.engine, ranks);
  for (const Layer& layer : std::span(state.labels.layers).subspan(1))
    flat = context.make(flat->layout(), kernels::PickByRank{table.address()}, flat.get(),
                        layer.voxels.get());
  return flat;
}

}  // namespace vxs
