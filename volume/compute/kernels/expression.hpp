#pragma once

#include <array>
#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

namespace vxs::kernels {

/// One instruction of an expression in reverse Polish notation.
struct Instruction {
  /// The order matters: first those that take no operand, then one, then two.
  enum class Code {
    Constant,
    Image,
    Negate,
    Abs,
    Sqrt,
    Exp,
    Log,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or
  };

  Code code = Code::Constant;
  double constant = 0;
  int image = 0;

  VXS_HOST_DEVICE int operands() const {
    return code < Code::Negate ? 0 : (code < Code::Add ? 1 : 2);
  }
};

/// Evaluates an expression of some images in double precision, and writes floats. Runs once per
/// voxel. A comparison gives 1 or 0, and any operation on a missing value gives NaN.
struct Evaluate {
  static constexpr int kMaxDepth = 48;

  const Instruction* program = nullptr;
  int length = 0;
  const Floats* images = nullptr;

  /// Rounds as an image would, so that `scan == 0.1` finds the voxels that hold 0.1.
  VXS_HOST_DEVICE static bool compare(Instruction::Code code, float a, float b) {
    using Code = Instruction::Code;
    if (code == Code::Less || code == Code::AtLeast) return (a < b) == (code == Code::Less);
    if (code == Code::Greater || code == Code::AtMost) return (a > b) == (code == Code::Greater);
    return (a == b) == (code == Code::Equal);
  }

  VXS_HOST_DEVICE static double apply(Instruction::Code code, double a, double b) {
    using Code = Instruction::Code;
    if (a != a || b != b) return NAN;  // NOLINT(misc-redundant-expression): a test for NaN
    switch (code) {
      case Code::Negate:
        return -a;
      case Code::Abs:
        return ::fabs(a);
      case Code::Sqrt:
        return ::sqrt(a);
      case Code::Exp:
        return ::exp(a);
      case Code::Log:
        return ::log(a);
      case Code::Add:
        return a + b;
      case Code::Subtract:
        return a - b;
      case Code::Multiply:
        return a * b;
      case Code::Divide:
        return a / b;
      case Code::Power:
        return ::pow(a, b);
      case Code::Min:
        return ::fmin(a, b);
      case Code::Max:
        return ::fmax(a, b);
      case Code::And:
        return a != 0 && b != 0 ? 1 : 0;
      case Code::Or:
        return a != 0 || b != 0 ? 1 : 0;
      default:
        return compare(code, static_cast<float>(a), static_cast<float>(b)) ? 1 : 0;
    }
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    std::array<double, kMaxDepth> stack;
    int depth = 0;
    for (int i = 0; i < length; ++i) {
      const Instruction& next = program[i];
      const int operands = next.operands();
      depth -= operands;
      if (next.code == Instruction::Code::Image) {
        const float value = images[next.image][at];
        stack[depth] = isFinite(value) ? value : NAN;
      } else {
        stack[depth] = operands == 0 ? next.constant
                                     : apply(next.code, stack[depth], stack[depth + operands - 1]);
      }
      ++depth;
    }
    v.out.write<float>(at, depth > 0 ? static_cast<float>(stack[0]) : NAN);
  }
};

}  // namespace vxs::kernels
