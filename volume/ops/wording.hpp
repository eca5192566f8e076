#pragma once

#include "volume/ops/step.hpp"

// Words steps and their parameters for people, where a recipe has names and numbers.
namespace vxs {

struct Term {
  std::string_view title;       ///< The caption of the parameter's field.
  std::string_view phrase;      ///< How a sentence gives the argument, which `{}` stands for.
  std::string_view unset = {};  ///< What it means to leave the parameter out.
};

/// Throws `std::out_of_range` if the glossary lacks the parameter.
Term termFor(const Operation& operation, const Parameter& parameter);
std::string titleOfChoice(const Parameter& parameter, const std::string& choice);
std::string_view titleOf(LengthUnit unit);

/// The step as a sentence, such as `Dilate Liver by 2 mm`. It leaves out the geometry of strokes,
/// and most arguments that have their default. `start` takes the place of the operation's
/// `sentence`, and makes the parameters `told` redundant.
std::string sentenceFor(const Step& step, const LabelStyles& styles, std::string_view start = {},
                        const std::vector<std::string_view>& told = {});

}  // namespace vxs
