#pragma once

#include "volume/ops/operation.hpp"

// Each function below returns the operations that one source file implements.
namespace vxs::steps {

std::vector<Operation> filters();
std::vector<Operation> denoisers();
std::vector<Operation> shapeMaps();
std::vector<Operation> valueChanges();
std::vector<Operation> arithmetic();
std::vector<Operation> lesions();
std::vector<Operation> gridChanges();
std::vector<Operation> selections();
std::vector<Operation> classification();
std::vector<Operation> activeContours();
std::vector<Operation> corrections();
std::vector<Operation> shapes();
std::vector<Operation> interpolation();
std::vector<Operation> morphology();
std::vector<Operation> componentSteps();
std::vector<Operation> componentFigures();
std::vector<Operation> morphometry();
std::vector<Operation> rotations();
std::vector<Operation> registrationSteps();
std::vector<Operation> watershed();
std::vector<Operation> labelManagement();

}  // namespace vxs::steps
