#include "volume/pipeline/pet.hpp"

#include "volume/io/dicom/suv.hpp"

namespace vxs {
namespace {

bool convertsToSuv(const Scan& scan) {
  if (scan.info.modality != "PT" || !scan.dicom || scan.info.unit == dicom::kSuvUnit) return false;
  try {
    dicom::suvConversionOf(scan);
    return true;
  } catch (const Error&) {
    return false;  // the step itself says why, if the user adds it
  }
}

}  // namespace

Steps suvStepsFor(const Scan& scan) {
  Steps steps;
  if (convertsToSuv(scan)) steps.emplace_back(operationNamed("suv"));
  for (const auto& [name, image] : scan.images) {
    if (convertsToSuv(*image.scan)) steps.emplace_back(operationNamed("suv")).set("in", name);
  }
  return steps;
}

}  // namespace vxs
