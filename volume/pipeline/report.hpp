#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/ops/step.hpp"
#include "volume/pipeline/job_spec.hpp"
#include "volume/pipeline/report/page.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::report {

/// What a report tells besides its state.
struct Subject {
  std::string title;  ///< The input's name. An anonymous report leaves it out.
  Steps steps;
  std::vector<std::string> notices;
};

/// The HTML of `--report` for a result that is in memory whole. Of `options`, it follows the
/// measured image, the columns and the connectivity.
std::string reportOf(const ExecutionContext& context, const State& result, const Subject& subject,
                     const OutputOptions& options, const Provenance& provenance);

/// Adds the steps in words and as a recipe, after `opening`. `choices` are those of one run, if
/// any.
void addMethods(Page& page, std::string opening, const Steps& steps, const LabelStyles& styles,
                const std::vector<StepChoice>& choices);

}  // namespace vxs::report
