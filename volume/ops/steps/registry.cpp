#include "volume/ops/operation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "volume/core/text.hpp"
#include "volume/ops/steps/declarations.hpp"

namespace vxs {

namespace {

Operation withImageParameters(Operation operation) {
  const bool writesImage = operation.writes == Role::Intensities;
  if (writesImage || operation.readsImage) {
    operation.parameters.push_back({.name = "in",
                                    .help = "The image to read.",
                                    .type = ParameterType::Image,
                                    .defaultValue = std::string(kScanName)});
  }
  if (writesImage) {
    operation.parameters.push_back({.name = "out",
                                    .help = "The image to write; by default the one that was read.",
                                    .type = ParameterType::Image});
  }
  return operation;
}

}  // namespace

const std::vector<Operation>& operations() {
  static const std::vector<Operation> table = [] {
    using namespace steps;
    std::vector<Operation> all;
    for (const auto& [category, declare] : {std::pair{"Filters", &filters},
                                            {"Denoising", denoisers},
                                            {"Artefacts", corrections},
                                            {"Shape maps", shapeMaps},
                                            {"Intensities", valueChanges},
                                            {"Intensities", arithmetic},
                                            {"Cropping and resampling", gridChanges},
                                            {"Cropping and resampling", rotations},
                                            {"Registration", registrationSteps},
                                            {"Segmentation", selections},
                                            {"Segmentation", classification},
                                            {"Segmentation", activeContours},
                                            {"Drawing", shapes},
                                            {"Drawing", interpolation},
                                            {"Morphology", morphology},
                                            {"Connected components", componentSteps},
                                            {"Connected components", componentFigures},
                                            {"Segmentation", watershed},
                                            {"Segmentation", lesions},
                                            {"Labels", labelManagement},
                                            {"Morphometry", morphometry}}) {
      for (Operation& operation : declare())
        all.emplace_back(withImageParameters(std::move(operation))).category = category;
    }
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

const Operation& operationWith(Editor editor) {
  return *std::ranges::find(operations(), editor, &Operation::editor);
}

}  // namespace vxs
