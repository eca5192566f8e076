#pragma once

#include <string>
#include <vector>

#include "volume/compute/kernels/expression.hpp"

namespace vxs {

/// An arithmetic expression of images, compiled for `kernels::Evaluate`.
struct Expression {
  std::vector<kernels::Instruction> program;
  std::vector<std::string> images;  ///< The names that `Instruction::image` indexes.
};

/// Throws a `UsageError` that says where the text is wrong.
Expression compileExpression(std::string_view text);

}  // namespace vxs
