#include "volume/algorithms/sampling.hpp"
#include "volume/ops/expression.hpp"
#include "volume/ops/steps/common.hpp"

// Image arithmetic: an expression that is evaluated for each voxel.
namespace vxs::steps {
namespace {

/// The unit of the images, if they share one and are only added, subtracted and compared in size.
std::string unitOf(const Expression& expression, const State& input) {
  using enum kernels::Instruction::Code;
  constexpr std::array kKeepUnit{Constant, Image, Negate, Abs, Add, Subtract, Min, Max};
  if (expression.images.empty()) return {};
  const std::string& unit = input.imageNamed(expression.images.front()).unit;
  const bool isKept =
      std::ranges::all_of(
          expression.images,
          [&](const std::string& name) { return input.imageNamed(name).unit == unit; }) &&
      std::ranges::all_of(expression.program, [&](const kernels::Instruction& instruction) {
        return std::ranges::count(kKeepUnit, instruction.code) > 0;
      });
  return isKept ? unit : "";
}

State calculate(const Step& step, const State& input, const ExecutionContext& context) {
  const Expression expression = compileExpression(step.get<std::string>("expr"));
  context.progress.restart(2 * static_cast<double>(expression.images.size()) + 1);
  std::vector<Field<float>> fields;
  std::vector<kernels::Floats> views;
  for (const std::string& name : expression.images) {
    const Image sampled = sampledOn(context, input.imageNamed(name), input.grid);
    views.push_back(fields.emplace_back(loadField(context, *sampled.intensities, 0)).view());
  }
  const Scratch<kernels::Floats> images(context.engine, views);
  const Scratch<kernels::Instruction> program(context.engine, expression.program);
  State next = withQuantity(input, step, unitOf(expression, input));
  next.mayHaveNonFinite = true;
  const kernels::Evaluate kernel{program.address(), static_cast<int>(program.count()),
                                 images.address()};
  return withIntensities(next, context.make(next.layout(), kernel, nullptr, nullptr,
                                            ExecutionContext::kVoxelCost * kernel.length));
}

std::size_t calculateScratch(const Step& step, const Grid& grid, const State& /*input*/) {
  return step.inputs().size() * scratch_bytes::floats(grid.size);
}

}  // namespace

std::vector<Operation> arithmetic() {
  return {
      {.name = "calculate",
       .title = "Calculate",
       .sentence = "Calculate {expr}",
       .help = "Evaluates an expression of images for each voxel, on the grid of `in`.",
       .keywords = "arithmetic math subtract difference ratio image calculator",
       .details =
           "The expression has numbers, the names of images, brackets, `+ - * / ^`, the "
           "comparisons "
           "`< <= > >= == !=`, which give 1 or 0,\n`and`, `or`, and `abs`, `sqrt`, `exp`, `log`, "
           "`min` and "
           "`max`. "
           "An image on another grid is sampled linearly. The result is floats,\nand is missing "
           "wherever an image in the expression is, or where it is not finite, as after a division "
           "by zero.",
       .parameters = {{.name = "expr",
                       .help = "The expression, in double quotes if it has spaces or `=`.",
                       .type = ParameterType::Expression,
                       .required = true}},
       .example = "expr=\"2 * scan - 1\"",
       .makesQuantity = true,
       .handlesPadding = true,
       .footprint = pointwise,
       .mayMakeFloats = always,
       .scratchBytes = calculateScratch,
       .run = calculate},
  };
}

}  // namespace vxs::steps
