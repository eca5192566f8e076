#include "volume/ops/operation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "volume/core/text.hpp"
#include "volume/ops/steps/declarations.hpp"

namespace vxs {

const std::vector<Operation>& operations() {
  static const std::vector<Operation> table = [] {
    using namespace steps;
    std::vector<Operation> all;
    for (const auto part :
         {filters, denoisers, shapeMaps, valueChanges, gridChanges, selections, shapes,
          interpolation, morphology, componentSteps, watershed, labelManagement})
      std::ranges::move(part(), std::back_inserter(all));
    return all;
  }();
  return table;
}

const Operation& operationNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const Operation& operation : operations()) {
    if (operation.name == name) return operation;
    names.push_back(operation.name);
  }
  throw UsageError(fmt::format("unknown step '{}'; {}", printable(name), suggest(name, names)));
}

}  // namespace vxs
