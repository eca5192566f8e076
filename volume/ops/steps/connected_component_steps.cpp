// Steps on the connected components of a label: fill holes, filter by size, and split.

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "volume/algorithms/padding.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/compute/kernels/connected_components.hpp"
#include "volume/core/orientation.hpp"
#include "volume/ops/steps/common.hpp"
#include "volume/ops/steps/component_figures.hpp"
#include "volume/streaming/streamed_components.hpp"

namespace vxs::steps {
namespace {

using kernels::Count;

Mask backgroundOf(const Step& step, const State& input, const ExecutionContext& context) {
  Mask background = maskOf(step, input, context);
  invert(context, background);
  return background;
}

State withAllBut(const Step& step, const State& input, const ExecutionContext& context,
                 Mask outside) {
  invert(context, outside);
  return withAssignedLabel(step, input, context, outside);
}

State fillHoles(const Step& step, const State& input, const ExecutionContext& context) {
  const auto apply = [&](Mask mask, const Box& box) {
    invert(context, mask);
    mask = ConnectedComponents(context, mask, Connectivity::Faces)
               .touching(borderMask(context, box.size));
    invert(context, mask);
    return mask;
  };
  return withChangedLabels(step, input, context, {.apply = apply, .encloses = true});
}

void streamFillHoles(const Step& step, Streamer& streamer) {
  streamComponents(
      streamer,
      {.select = std::bind_front(backgroundOf, step),
       .mark = [](const State& slab,
                  const ExecutionContext& context) { return borderMask(context, slab.grid.size); },
       .decision = [](const GlobalComponent& component) { return component.isMarked; },
       .apply =
           [&](const State& slab, const ExecutionContext& context,
               const ConnectedComponents& components, const auto& decisions) {
             return withAllBut(step, slab, context,
                               components.withAtLeast({context.engine, decisions}, 1));
           }});
}

/// Returns the border voxels whose components are dropped, or nullopt for `border=keep`.
std::optional<Mask> borderOf(const Step& step, const State& input,
                             const ExecutionContext& context) {
  const auto& border = step.get<std::string>("border");
  if (border == "keep") return std::nullopt;
  const int excludedAxis = border == "drop-sides" ? uprightAxis(input.grid) : -1;
  Mask faces = borderMask(context, input.grid.size, excludedAxis);
  addEdgeOfField(input, faces, excludedAxis, context);
  return faces;
}

Count minSizeOf(const Step& step) {
  return std::max<Count>(static_cast<Count>(step.get<double>("min-size")), 1);
}

bool hasCondition(const Step& step) { return step.find<std::string>("where").has_value(); }

std::size_t islandsScratch(const Step& step, const Grid& grid, const State& input) {
  using namespace scratch_bytes;
  const std::size_t bySize = scratchSum<mask, components, ranking, mask, mask>(step, grid, input);
  return hasCondition(step)
             ? std::max(bySize + volume(grid.size), componentFiguresScratch(grid.size))
             : bySize;
}

State filterComponents(const Step& step, const State& given, const ExecutionContext& context) {
  const State input =
      (hasCondition(step) ? withComponentsWhere(step, given, context) : given).focusedOn(kScanName);
  const std::optional<Mask> border = borderOf(step, input, context);
  const auto apply = [&](const Mask& label, const Box& box) {
    const ConnectedComponents components(context, label, connectivityOf(step));
    ComponentCounts sizes = [&] {
      if (!border) return components.sizes();
      Mask others = components.touching(
          box.size == border->size ? *border : cropOrPad(context, *border, box));
      invert(context, others);
      return components.voxelsIn(others);
    }();
    Count least = minSizeOf(step);
    if (const auto keep = step.find<double>("keep"))
      least = std::max(least, sizeOfLargest(context, sizes, static_cast<std::int64_t>(*keep)));
    return components.withAtLeast(sizes, least);
  };
  return withChangedLabels(step, input, context, {.apply = apply, .grows = false})
      .focusedOn(given.focus);
}

/// Selects the largest components from a histogram of sizes, which is smaller than a list of all.
class LargestComponents {
 public:
  LargestComponents(Count least, Count most) : least_(least), left_(most) {}

  void count(const GlobalComponent& component) {
    if (!component.isMarked && component.voxels >= least_) ++componentsOfSize_[component.voxels];
  }

  void decide() {
    for (const auto& [size, components] : componentsOfSize_) {
      least_ = size;
      if (components >= left_) return;
      left_ -= components;
    }
    left_ = UINT64_MAX;
  }

  /// Whether a component is kept. Ties at the cut-off size go to the first ones, on every call.
  bool holds(const GlobalComponent& component) {
    if (component.isMarked || component.voxels != least_)
      return !component.isMarked && component.voxels > least_;
    if (component.order >= endOfTaken_ && left_ > 0) {
      --left_;
      endOfTaken_ = component.order + 1;
    }
    return component.order < endOfTaken_;
  }

 private:
  std::map<Count, Count, std::greater<>> componentsOfSize_;
  Count least_;
  Count left_;
  std::uint64_t endOfTaken_ = 0;
};

ComponentJob jobOnComponentsOfLabel(const Step& step) {
  return {.select = [&](const State& slab,
                        const ExecutionContext& context) { return maskOf(step, slab, context); },
          .connectivity = connectivityOf(step)};
}

void streamIslands(const Step& step, Streamer& streamer) {
  LargestComponents largest(minSizeOf(step),
                            static_cast<Count>(step.find<double>("keep").value_or(1e18)));
  ComponentJob job = jobOnComponentsOfLabel(step);
  job.mark = std::bind_front(borderOf, step);
  job.readsValues =
      streamer.outline().mayHaveMissing() && step.get<std::string>("border") != "keep";
  job.count = [&](const GlobalComponent& component) { largest.count(component); };
  job.counted = [&] { largest.decide(); };
  job.decision = [&](const GlobalComponent& component) { return largest.holds(component); };
  job.apply = [&](const State& slab, const ExecutionContext& context,
                  const ConnectedComponents& components, const auto& decisions) {
    return withAssignedLabel(step, slab, context,
                             components.withAtLeast({context.engine, decisions}, 1));
  };
  streamComponents(streamer, job);
}

/// Returns `count` unused labels for the step's further components.
LabelList freeLabels(const Step& step, std::int64_t count, const Histogram& used,
                     const LabelStyles& styles) {
  const LabelList own = ascending(labelsOf(step, "label"));
  LabelList free;
  for (int next = 1; next <= kMaxLevel && std::ssize(free) < count; ++next) {
    if (const auto label = static_cast<Level>(next);
        used[label] == 0 && !std::ranges::binary_search(own, label) && !styles.contains(label))
      free.push_back(label);
  }
  if (count <= std::ssize(free)) return free;
  throw Error(
      fmt::format("{}: there are {} components, and only {} labels for them.\nDrop small ones with "
                  "islands, or list them all with --components.",
                  step.text(), count + std::ssize(own), free.size() + own.size()));
}

/// Gives each of the `components` in the layer `index` its entry of `labels`. `added` lists all
/// labels that are new to that layer.
State withComponentsLabelled(const State& input, const ExecutionContext& context, std::size_t index,
                             const ConnectedComponents& components, const LabelList& labels,
                             const LabelList& added) {
  const Scratch<Level> table(context.engine, labels);
  const Voxels& layer = *input.labels.layers[index].voxels;
  return withLayer(
      input, index,
      context.make(layer.layout(), kernels::LabelComponents{components.view(), table.address()},
                   nullptr, &layer),
      added);
}

/// Splits the labels `group`, which lie in the layer `index`.
State withGroupSplit(const Step& step, const State& input, const ExecutionContext& context,
                     std::size_t index, const LabelList& group) {
  const Mask mask = maskOf(context, input, group);
  // The sums below take every labelled voxel to lie in a component, so other labels must go.
  const VoxelsPtr layer =
      group.size() > 1 ? labelsWithin(context, *input.labels.layers[index].voxels, mask) : nullptr;
  const ConnectedComponents components(context, mask, connectivityOf(step), layer.get());
  // A document's only label needs no pass over the voxels to tell which labels are in use.
  const bool isAlone = input.labels.all().size() == 1;
  Histogram used = isAlone ? Histogram(kMaxLevel + 1) : labelCounts(context, input);
  if (isAlone) used[group.front()] = components.count();
  const auto present = std::ranges::count_if(group, [&](Level label) { return used[label] > 0; });
  const LabelList free = freeLabels(step, components.count() - present, used, input.labelStyles);
  LabelList labels(components.count(), group.front());
  if (layer != nullptr) {
    std::ranges::transform(
        accumulateLabelSums(context, input, *layer, {0, components.count(), components.view()}),
        labels.begin(),
        [](const RegionSums& sums) { return static_cast<Level>(sums.shape.label); });
  }
  const std::vector<Count> sizes = components.sizes().read();
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return std::tie(labels[a], sizes[b]) < std::tie(labels[b], sizes[a]);
  });
  auto next = free.begin();
  for (Level last = 0; const std::size_t component : order) {
    if (std::exchange(last, labels[component]) == labels[component]) labels[component] = *next++;
  }
  return withComponentsLabelled(input, context, index, components, labels, free);
}

State splitComponents(const Step& step, const State& input, const ExecutionContext& context) {
  const LabelList unlocked =
      differenceOf(ascending(labelsOf(step, "label")), lockedLabels(input.labelStyles));
  State next = withALayer(context, input);
  for (std::size_t i = 0; i < input.labels.layers.size(); ++i) {
    if (const LabelList group = intersectionOf(input.labels.layers[i].labels, unlocked);
        !group.empty())
      next = withGroupSplit(step, next, context, i, group);
  }
  return next;
}

void streamSplit(const Step& step, Streamer& streamer) {
  const Level own = labelsOf(step, "label").front();
  Histogram used;
  LabelList free;
  std::int64_t count = 0;
  std::vector<GlobalComponent> all;
  std::map<std::uint64_t, Level> labelOfOrder;
  ComponentJob job = jobOnComponentsOfLabel(step);
  job.select = [&](const State& slab, const ExecutionContext& context) {
    used = labelCounts(context, slab);
    return maskOf(step, slab, context);
  };
  job.count = [&](const GlobalComponent& component) {
    if (++count <= kMaxLevel) all.push_back(component);
  };
  job.counted = [&] {
    const LabelStyles& styles = streamer.state().labelStyles;
    if (isLocked(own, styles)) return;
    free = freeLabels(step, count - 1, used, styles);
    std::ranges::sort(all, [](const GlobalComponent& a, const GlobalComponent& b) {
      return a.voxels != b.voxels ? a.voxels > b.voxels : a.order < b.order;
    });
    for (std::size_t i = 0; i < all.size(); ++i)
      labelOfOrder[all[i].order] = i == 0 ? own : free[i - 1];
  };
  job.decision = [&](const GlobalComponent& component) {
    return free.empty() ? own : labelOfOrder.at(component.order);
  };
  job.apply = [&](const State& slab, const ExecutionContext& context,
                  const ConnectedComponents& components, const auto& decisions) {
    return withComponentsLabelled(withALayer(context, slab), context,
                                  slab.labels.layerOf(own).value_or(0), components,
                                  LabelList(decisions.begin(), decisions.end()), free);
  };
  streamComponents(streamer, job);
}

}  // namespace

std::vector<Operation> componentSteps() {
  const Parameter label = eachLabelParameter();
  return {
      {.name = "fill-holes",
       .title = "Fill holes",
       .sentence = "Fill the holes of {label}",
       .help = "Fills the holes (cavities) that the label completely encloses.",
       .details = "The result is exactly that of `scipy.ndimage.binary_fill_holes`.",
       .writes = Role::Labels,
       .parameters = {label, overwriteParameter()},
       .passes = 16,
       .actsOnEachLabel = true,
       .scratchBytes = scratchSum<scratch_bytes::mask, scratch_bytes::touching, scratch_bytes::mask,
                                  scratch_bytes::mask>,
       .run = fillHoles,
       .stream = streamFillHoles},
      {.name = "islands",
       .title = "Connected components",
       .sentence = "Filter the components of {label}",
       .help =
           "Filters the label's connected components (islands) by size, shape or border contact.",
       .keywords = "components largest pores particles",
       .details =
           "Components are dropped by `where` and `border` before they are ranked by size. Among "
           "components of equal size, `keep`\nprefers the one whose first voxel comes first "
           "in the file. For `drop-sides`, the top and bottom are the superior "
           "and\ninferior faces, or the first and last slices if the orientation is "
           "unknown. The components are exactly those of `scipy.ndimage.label`.",
       .writes = Role::Labels,
       .parameters = {numberParameter(ParameterType::Count, "keep",
                                      "How many of the largest components to keep; by default all.",
                                      {}, {1, 1e9}),
                      numberParameter(ParameterType::Count, "min-size",
                                      "The minimum size of a component, in voxels.", 1.0,
                                      {0, 1e15}),
                      choiceParameter(
                          "border",
                          "What to do with components on the volume's faces. `drop-sides` keeps "
                          "those that touch only the top or bottom, as lungs do.",
                          {"keep", "drop", "drop-sides"}),
                      {.name = "where",
                       .help = "A condition on [columns](measuring.md#columns) that a component "
                               "must meet, such as `sphericity > 0.8 and voxels > 100`.",
                       .type = ParameterType::Text},
                      connectivityParameter(),
                      label},
       .passes = 13,
       .readsImage = true,
       .actsOnEachLabel = true,
       .check = checkCondition,
       .scratchBytes = islandsScratch,
       .run = filterComponents,
       .stream = streamIslands,
       .needsWholeVolume =
           [](const Step& step) { return hasCondition(step) || step.input() != kScanName; }},
      {.name = "split",
       .title = "Split into components",
       .sentence = "Split {label} into its components",
       .help =
           "Connected-component labelling gives each component its own label, in order of size.",
       .details = "The largest component keeps the label. The other components get labels that "
                  "have no voxels and no name, colour or lock. The components are exactly those of "
                  "`scipy.ndimage.label`.",
       .writes = Role::Labels,
       .parameters = {connectivityParameter(), label},
       .passes = 13,
       .actsOnEachLabel = true,
       .scratchBytes = scratchSum<scratch_bytes::mask, scratch_bytes::fewComponents>,
       .run = splitComponents,
       .stream = streamSplit},
  };
}

}  // namespace vxs::steps
