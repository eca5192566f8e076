#include "volume/ops/moving.hpp"

#include "volume/algorithms/layers.hpp"

namespace vxs {
namespace {

/// A layer with only `kept` of its labels.
Layer restrictedTo(const Layer& layer, const LabelList& kept, const State& state,
                   const ExecutionContext& context) {
  if (kept == layer.labels) return layer;
  return {labelsWithin(context, *layer.voxels, maskOf(context, state, kept)), kept};
}

/// Labels that came with the image are sampled from their file's voxels, so that no earlier move
/// has cut or roughened them. Those that were drawn or changed here are sampled from the scan's
/// grid.
Segmentation movedLabels(const State& input, const Transform& change, const LabelList& also,
                         const ExecutionContext& context) {
  const Grid& grid = input.labelGrid();
  const bool ownsLabels = input.derivation.empty() && input.origin != input.source;
  const std::span<const HostLayer> files =
      ownsLabels ? std::span(input.origin->labels.layers) : std::span<const HostLayer>();
  LabelList carried;
  for (const HostLayer& layer : files) carried = unionOf(carried, layer.labels);
  const LabelList fromFiles = differenceOf(carried, input.detachedLabels);
  const LabelList moving = unionOf(carried, ascending(also));

  Segmentation next;
  for (const Layer& layer : input.labels.layers) {
    const LabelList staying = differenceOf(layer.labels, moving);
    if (!staying.empty() || layer.labels.empty())
      next.layers.push_back(restrictedTo(layer, staying, input, context));
    const LabelList drawn = differenceOf(intersectionOf(layer.labels, moving), fromFiles);
    if (drawn.empty()) continue;
    next.layers.push_back(
        {sampledLabels(context, *restrictedTo(layer, drawn, input, context).voxels, grid, grid,
                       change),
         drawn});
  }
  for (const HostLayer& layer : files) {
    const LabelList kept = intersectionOf(layer.labels, fromFiles);
    if (kept.empty()) continue;
    State alone = input;
    alone.labels = {{{sampledLabels(context, *context.engine.upload(layer.voxels, Role::Labels),
                                    input.origin->grid, grid, change.then(input.transform)),
                      layer.labels}}};
    next.layers.push_back(restrictedTo(alone.labels.layers.front(), kept, alone, context));
  }
  return next;
}

}  // namespace

Image outlineAfterMove(Image image, const Transform& change, const Grid& grid) {
  const auto unmoved = std::make_shared<Image>(image.own());
  unmoved->placement = change.then(unmoved->placement);
  image.transform = change.then(image.transform);
  image.unmoved = unmoved;
  image.switchToFloats();
  image.mayHaveNonFinite = true;
  image.isAsLoaded = false;
  image.grid = grid;
  image.intensities.reset();
  return image;
}

State withMove(const State& input, const Transform& change, Interpolation method,
               const LabelList& also, const ExecutionContext& context) {
  State next = input;
  next.labels = movedLabels(input, change, also, context);
  Image moved = outlineAfterMove(input, change, input.labelGrid());
  moved.movesByNearest = method == Interpolation::Nearest;
  moved.intensities = sampledOn(context, *moved.unmoved, moved.grid, method).intensities;
  next.setImage(moved);
  return next;
}

void keepMovedImagesOnScan(State& state, const ExecutionContext* context) {
  for (auto& [name, image] : state.otherImages) {
    if (!image.unmoved || image.grid == state.grid) continue;
    image.grid = state.grid;
    if (context == nullptr) continue;
    const Interpolation method =
        image.movesByNearest ? Interpolation::Nearest : Interpolation::Linear;
    image.intensities = sampledOn(*context, *image.unmoved, image.grid, method).intensities;
  }
}

LabelList labelsChangedBy(const Step& resolved) {
  LabelList changed;
  if (resolved.operation().writes != Role::Labels) return changed;
  for (const char* name :
       {"label", resolved.operation().editor == Editor::LabelMerge ? "from" : ""}) {
    if (!resolved.has(name)) continue;
    if (const auto one = resolved.find<Level>(name)) changed.push_back(*one);
    std::ranges::copy(resolved.find<LabelList>(name).value_or(LabelList()),
                      std::back_inserter(changed));
  }
  return ascending(changed);
}

}  // namespace vxs
