#include "volume/algorithms/each_label.hpp"

#include "volume/compute/kernels/layers.hpp"

namespace vxs {
namespace {

Box widenedWithin(const Box& box, Int3 margin, Int3 size) {
  const Int3 first = clampIndex(box.origin - margin, size);
  const Int3 last = clampIndex(box.end() + margin - Int3{1, 1, 1}, size);
  return {first, last - first + Int3{1, 1, 1}};
}

/// Collects the changes of all labels, before any of them is written.
class ClaimBook {
 public:
  ClaimBook(const ExecutionContext& context, const State& state, const LabelList& labels,
            const MaskChange& change)
      : context_(context),
        change_(change),
        scale_(state.labelGrid().spacing),
        taken_(maskOf(context, state, labels)),
        winners_(context.engine, change.grows ? taken_.size : Int3{}),
        distances_(context.engine, winners_.size) {
    winners_.memory.clear();
  }

  /// Applies the change to the labels `group` of `layer`, and returns the voxels that they lose.
  Mask enter(const Layer& layer, const LabelList& group) {
    Mask lost(context_.engine, taken_.size);
    lost.words.memory.clear();
    const std::vector<Box> bounds = boundsOfLabels(context_, layer);
    for (const Level label : group) {
      if (voxelCount(bounds[label].size) == 0) continue;
      const Box box = widenedWithin(bounds[label], change_.margin, taken_.size);
      const Mask before =
          selectVoxels(context_, box.size, kernels::HasLabelInBox{box.origin, label},
                       {nullptr, layer.voxels.get()});
      const Mask after = change_.apply(cropOrPad(context_, before, wholeBox(box.size)), box);
      const Field<float> distances = change_.grows ? squaredDistances(context_, before, scale_)
                                                   : Field<float>(context_.engine, {});
      context_.run(kernels::ClaimVoxels{box.origin,
                                        label,
                                        before.view(),
                                        after.view(),
                                        distances.view(),
                                        taken_.view(),
                                        lost.view(),
                                        {winners_.view(), distances_.view()}},
                   box.size, ExecutionContext::kVoxelCost);
    }
    return lost;
  }

  VoxelsPtr settle(const Layer& layer, const Mask& lost) const {
    const LabelSet group(context_.engine, layer.labels);
    return context_.make(layer.voxels->layout(),
                         kernels::SettleClaims{group.filter(), lost.view(), winners_.view()},
                         nullptr, layer.voxels.get());
  }

 private:
  const ExecutionContext& context_;
  const MaskChange& change_;
  DistanceScale scale_;
  Mask taken_;
  Field<Level> winners_;
  Field<float> distances_;
};

/// Puts each label into the first group in which it overlaps no other: as it is now or, for a
/// change that encloses, as it will be.
std::vector<LabelList> groupsOfRivals(const ExecutionContext& context, const State& state,
                                      const LabelList& labels, const MaskChange& change) {
  const Int3 size = state.labelGrid().size;
  std::vector<std::vector<Box>> bounds;
  bounds.reserve(state.labels.layers.size());
  for (const Layer& layer : state.labels.layers) bounds.push_back(boundsOfLabels(context, layer));
  std::vector<LabelList> groups;
  for (LabelList left = intersectionOf(labels, state.labels.all()); !left.empty();
       left = differenceOf(left, groups.back())) {
    Mask occupied(context.engine, size);
    occupied.words.memory.clear();
    LabelList& group = groups.emplace_back();
    for (const Level label : left) {
      const std::size_t layer = state.labels.layerOf(label).value();
      const Box box = widenedWithin(bounds[layer][label], change.margin, size);
      Mask shape = selectVoxels(context, box.size, kernels::HasLabelInBox{box.origin, label},
                                {nullptr, state.labels.layers[layer].voxels.get()});
      if (change.encloses) shape = change.apply(shape, box);
      const auto met = Scratch<std::uint32_t>::zeroed(context.engine, 1);
      context.run(kernels::StampBox{box.origin, shape.view(), occupied.view(), met.address()},
                  box.size, ExecutionContext::kVoxelCost);
      if (met.read().front() != 0) continue;
      context.run(kernels::StampBox{box.origin, shape.view(), occupied.view()}, box.size,
                  ExecutionContext::kVoxelCost);
      group.push_back(label);
    }
  }
  return groups;
}

State withRivalsChanged(const ExecutionContext& context, State state, const LabelList& labels,
                        const MaskChange& change, Overwrite overwrite) {
  ClaimBook book(context, state, labels, change);
  const LabelList unlocked = differenceOf(labels, lockedLabels(state.labelStyles));
  std::vector<std::pair<Layer, Mask>> groups;
  for (const Layer& layer : state.labels.layers) {
    if (const LabelList group = intersectionOf(layer.labels, unlocked); !group.empty())
      groups.emplace_back(Layer{layer.voxels, group}, book.enter(layer, group));
  }
  for (const auto& [group, lost] : groups) {
    const VoxelsPtr settled = book.settle(group, lost);
    state = withExtents(context, std::move(state), group.labels, *settled,
                        change.grows ? overwrite : Overwrite::Yes);
  }
  return withALayer(context, std::move(state));
}

}  // namespace

State withEachChanged(const ExecutionContext& context, State state, const LabelList& labels,
                      const MaskChange& change, Overwrite overwrite) {
  if (labels.size() == 1) {
    Mask changed = change.apply(maskOf(context, state, labels), wholeBox(state.labelGrid().size));
    return withExtent(context, std::move(state), labels.front(), std::move(changed), overwrite);
  }
  if (overwrite != Overwrite::Share || !change.grows ||
      (!change.encloses && state.labels.layers.size() < 2))
    return withRivalsChanged(context, std::move(state), labels, change, overwrite);
  for (const LabelList& rivals : groupsOfRivals(context, state, labels, change))
    state = withRivalsChanged(context, std::move(state), rivals, change, overwrite);
  return state;
}

std::vector<Box> boundsOfLabels(const ExecutionContext& context, const Layer& layer) {
  const auto bounds = Scratch<kernels::VoxelBounds>::zeroed(
      context.engine, (layer.labels.empty() ? 0 : layer.labels.back()) + 1);
  context.run(kernels::FindLabelBounds{bounds.address()}, kernels::wordsOf(layer.voxels->size()),
              ExecutionContext::kWordCost, {nullptr, layer.voxels.get()});
  std::vector<Box> boxes;
  for (const kernels::VoxelBounds& own : bounds.read()) boxes.push_back(own.box());
  return boxes;
}

}  // namespace vxs
