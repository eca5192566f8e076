#pragma once

#include <functional>
#include <string>
#include <vector>

#include "volume/compute/kernels/expression.hpp"

namespace vxs {

/// An arithmetic expression of images, compiled for `kernels::Evaluate`.
struct Expression {
  std::vector<kernels::Instruction> program;
  std::vector<std::string> images;  ///< The names that `Instruction::image` indexes.

  /// Evaluates on the host, with the value of each name's index.
  double evaluate(const std::function<double(int)>& valueOf) const;
};

/// Throws a `UsageError` that says where the text is wrong, and names it as `parameter`.
Expression compileExpression(std::string_view text, std::string_view parameter = "expr");

}  // namespace vxs
