// Steps that act on each connected component by its row in the table of components.

#include "volume/ops/steps/component_figures.hpp"

#include <fmt/core.h>

#include "volume/analysis/columns.hpp"
#include "volume/analysis/extra_statistics.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/kernels/region_shapes.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/expression.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// An expression of columns, which a step takes as the argument of `parameter`.
class Formula {
 public:
  Formula(const Step& step, std::string_view parameter) {
    try {
      expression_ = compileExpression(step.get<std::string>(parameter), parameter);
      for (const std::string& name : expression_.images) columns_.push_back(&columnNamed(name));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", step.operation().name, error.what()));
    }
  }

  Extras extras() const { return extrasFor(expression_.images); }
  /// The column, if the formula is nothing else.
  const Column* soleColumn() const {
    return expression_.program.size() == 1 && columns_.size() == 1 ? columns_.front() : nullptr;
  }

  void requireSpacing(const Step& step, const Grid& grid) const {
    for (const Column* column : columns_) {
      if (!grid.spacingKnown && !column->lengthUnit().empty())
        rejectStep(step, fmt::format("{} needs the voxel spacing, which is unknown", column->name));
    }
  }

  double operator()(const LabelStatistics& row) const {
    return expression_.evaluate([&](int column) { return columns_[column]->valueOf(row); });
  }

 private:
  Expression expression_;
  std::vector<const Column*> columns_;
};

using FigureVisitor = std::function<void(std::size_t layer, const ConnectedComponents& components,
                                         const std::vector<double>& figures)>;

/// Evaluates `formula` for each component of each of the ascending `labels`, layer by layer.
void forFiguresOfEachLayer(const Step& step, const State& input, const ExecutionContext& context,
                           const LabelList& labels, const Formula& formula,
                           const FigureVisitor& visit) {
  for (std::size_t i = 0; const Layer& layer : input.labels.layers) {
    if (const LabelList group = intersectionOf(layer.labels, labels); !group.empty()) {
      const Mask mask = maskOf(context, input, group);
      const VoxelsPtr own = labelsWithin(context, *layer.voxels, mask);
      const ConnectedComponents components(context, mask, connectivityOf(step), own.get());
      std::vector<double> figures;
      measureEachComponent(context, input, *own, components, formula.extras(),
                           [&](const LabelStatistics& row) { figures.push_back(formula(row)); });
      visit(i, components, figures);
    }
    ++i;
  }
}

std::string unitOfColumn(const Column* column, const State& input) {
  if (column == nullptr) return "";
  return isAmong(column->name, "mean,std,min,max,median,p10,p90,peak") ? input.unit
                                                                       : column->lengthUnit();
}

State mapComponents(const Step& step, const State& input, const ExecutionContext& context) {
  const Formula formula(step, "column");
  const Grid& grid = input.labelGrid();
  formula.requireSpacing(step, grid);
  Field<float> map(context.engine, grid.size);
  map.memory.clear();
  forFiguresOfEachLayer(
      step, input, context, ascending(labelsOf(step, "label")), formula,
      [&](std::size_t /*layer*/, const ConnectedComponents& components, const auto& figures) {
        const Scratch<float> table(context.engine,
                                   std::vector<float>(figures.begin(), figures.end()));
        context.run(kernels::PaintComponents{components.view(), table.address(), map.view()},
                    grid.size, ExecutionContext::kVoxelCost);
      });
  State next =
      withQuantity(input.focusedOn(kScanName), step, unitOfColumn(formula.soleColumn(), input));
  next.mayHaveNonFinite = true;
  noteIfAbsent(step, input, context, next);
  return withStored(next, context, map, {});
}

}  // namespace

void checkCondition(const Step& step) {
  if (step.find<std::string>("where")) Formula(step, "where").extras();
}

State withComponentsWhere(const Step& step, const State& input, const ExecutionContext& context) {
  const Formula condition(step, "where");
  condition.requireSpacing(step, input.labelGrid());
  State next = input;
  forFiguresOfEachLayer(
      step, input, context,
      differenceOf(ascending(labelsOf(step, "label")), lockedLabels(input.labelStyles)), condition,
      [&](std::size_t layer, const ConnectedComponents& components, const auto& figures) {
        std::vector<kernels::Count> fails;
        fails.reserve(figures.size());
        for (const double figure : figures)
          fails.push_back(figure == 0 || std::isnan(figure) ? 1 : 0);
        Mask kept = components.withAtLeast({context.engine, fails}, 1);
        invert(context, kept);
        next =
            withLayer(next, layer, labelsWithin(context, *input.labels.layers[layer].voxels, kept));
      });
  return next;
}

std::size_t componentFiguresScratch(Int3 size) {
  return 2 * scratch_bytes::mask(size) + 2 * scratch_bytes::volume(size) +
         scratch_bytes::components(size) + scratch_bytes::measureEachComponent(size);
}

std::vector<Operation> componentFigures() {
  return {{.name = "map-components",
           .title = "Colour components by a figure",
           .sentence = "Map the {column} of each component of {label}",
           .help = "Makes an image in which each connected component holds one of its figures.",
           .keywords = "color particles size shape",
           .details = "Other voxels are 0. A component whose figure is undefined is missing. Where "
                      "labels overlap, the later layer's component counts.",
           .parameters = {labelListParameter("The labels, each with components of its own."),
                          {.name = "column",
                           .help = "A [column](measuring.md#columns) of `--components`, or an "
                                   "expression of some.",
                           .type = ParameterType::Text,
                           .defaultValue = std::string("voxels")},
                          connectivityParameter()},
           .passes = 14,
           .makesQuantity = true,
           .handlesPadding = true,
           .check = [](const Step& step) { Formula(step, "column").extras(); },
           .mayMakeFloats = always,
           .scratchBytes = scratchSum<componentFiguresScratch, scratch_bytes::floats>,
           .run = mapComponents}};
}

}  // namespace vxs::steps
