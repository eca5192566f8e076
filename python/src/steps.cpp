// The table of operations, and steps as immutable values.

#include "python/src/bindings.hpp"

#include "volume/ops/recipe.hpp"

namespace vxs::python {
namespace {

/// The argument as `parseArgument` reads it, or nothing if it is omitted.
std::optional<std::string> textOf(const Argument& argument) {
  if (std::holds_alternative<std::monostate>(argument)) return std::nullopt;
  const std::string text = formatArgument(argument);
  return text.starts_with('"') ? text.substr(1, text.size() - 2) : text;
}

Step withArgument(Step step, const std::string& name, const std::optional<std::string>& text) {
  const Parameter& parameter = step.parameter(name);
  step.set(name, text ? parseArgument(parameter, *text) : parameter.defaultValue);
  return step;
}

}  // namespace

void bindSteps(nb::module_& module) {
  nb::class_<Parameter>(module, "Parameter")
      .def_ro("name", &Parameter::name)
      .def_ro("help", &Parameter::help)
      .def_ro("required", &Parameter::required)
      .def_ro("choices", &Parameter::choices)
      .def_prop_ro("type", [](const Parameter& own) { return std::string(nameOf(own.type)); })
      .def_prop_ro("default", [](const Parameter& own) { return textOf(own.defaultValue); });
  nb::class_<Operation>(module, "Operation")
      .def_ro("name", &Operation::name)
      .def_ro("help", &Operation::help)
      .def_ro("details", &Operation::details)
      .def_ro("category", &Operation::category)
      .def_prop_ro("parameters", [](const Operation& own) { return own.parameters; })
      .def_prop_ro("writes_labels", [](const Operation& own) { return own.writes == Role::Labels; })
      .def_prop_ro("writes_image",
                   [](const Operation& own) { return own.writes == Role::Intensities; })
      .def_prop_ro("records", [](const Operation& own) { return own.records.has_value(); });
  module.def("operations", [] { return operations(); });

  nb::class_<Step>(module, "Step")
      .def("__init__",
           [](Step* self, const std::string& name) { new (self) Step(operationNamed(name)); })
      .def_prop_ro("name", [](const Step& step) { return step.operation().name; })
      .def_prop_ro("writes_labels",
                   [](const Step& step) { return step.operation().writes == Role::Labels; })
      .def_prop_ro("line", [](const Step& step) { return step.text(); })
      .def_prop_ro("enabled", &Step::isOn)
      .def("parameter",
           [](const Step& step, const std::string& name) { return step.parameter(name); })
      .def("argument",
           [](const Step& step, const std::string& name) { return textOf(step.argument(name)); })
      .def("with_argument", withArgument, nb::arg("name"), nb::arg("text").none())
      .def("with_enabled", [](Step step, bool on) {
        step.setOn(on);
        return step;
      });
  module.def("parse_recipe",
             [](const std::string& text) { return parseRecipe(text, "the steps"); });
  module.def("read_recipe", readRecipe);
  module.def("format_recipe", [](const Steps& steps) { return formatRecipe(steps); });
}

}  // namespace vxs::python
