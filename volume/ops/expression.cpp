#include "volume/ops/expression.hpp"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <utility>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"
#include "volume/model/scan.hpp"

// A precedence-climbing parser. Expression libraries evaluate on the host, and do not hand out a
// program that a GPU could run.
namespace vxs {
namespace {

using Code = kernels::Instruction::Code;

struct BinaryOperator {
  std::string_view symbol;
  Code code;
  int precedence;
};

constexpr int kLoosest = -1;
constexpr int kComparison = 1;
constexpr int kPower = 4;
/// A symbol comes before any that it starts with.
constexpr std::array<BinaryOperator, 16> kBinaryOperators{{{"or", Code::Or, kLoosest},
                                                           {"||", Code::Or, kLoosest},
                                                           {"and", Code::And, 0},
                                                           {"&&", Code::And, 0},
                                                           {"**", Code::Power, kPower},
                                                           {"^", Code::Power, kPower},
                                                           {"<=", Code::AtMost, kComparison},
                                                           {">=", Code::AtLeast, kComparison},
                                                           {"==", Code::Equal, kComparison},
                                                           {"!=", Code::Unequal, kComparison},
                                                           {"<", Code::Less, kComparison},
                                                           {">", Code::Greater, kComparison},
                                                           {"+", Code::Add, 2},
                                                           {"-", Code::Subtract, 2},
                                                           {"*", Code::Multiply, 3},
                                                           {"/", Code::Divide, 3}}};

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, std::string_view parameter)
      : text_(text), parameter_(parameter), rest_(trim(text)) {}

  Expression parse() {
    parseFrom(kLoosest);
    if (!rest_.empty()) fail("expected an operator");
    return std::move(expression_);
  }

 private:
  /// Parses operands that are joined by operators of at least this precedence.
  void parseFrom(int precedence) {  // NOLINT(misc-no-recursion): `nesting_` bounds the depth
    if (++nesting_ > kernels::Evaluate::kMaxDepth / 2) fail("it is nested too deeply");
    parseOperand();
    for (bool hasCompared = false;;) {
      const auto* next = std::ranges::find_if(
          kBinaryOperators,
          [&](const BinaryOperator& candidate) { return rest_.starts_with(candidate.symbol); });
      if (next == kBinaryOperators.end() || next->precedence < precedence) break;
      if (next->precedence == kComparison && std::exchange(hasCompared, true))
        fail("comparisons do not chain; write a < b and b < c");
      take(next->symbol);
      parseFrom(next->precedence == kPower ? kPower : next->precedence + 1);
      emit({next->code});
    }
    --nesting_;
  }

  void parseOperand() {  // NOLINT(misc-no-recursion)
    if (const bool negates = take("-") || take("\u2212"); negates || take("+")) {
      parseFrom(kPower);
      if (negates) emit({Code::Negate});
    } else if (take("(")) {
      parseFrom(kLoosest);
      require(")");
    } else if (const std::string name = takeName(); name.empty()) {
      parseNumber();
    } else if (take("(")) {
      parseCall(name);
    } else {
      std::vector<std::string>& images = expression_.images;
      if (std::ranges::count(images, name) == 0) images.push_back(name);
      emit({Code::Image, 0, static_cast<int>(std::ranges::find(images, name) - images.begin())});
    }
  }

  void parseCall(const std::string& name) {  // NOLINT(misc-no-recursion)
    static const std::map<std::string, Code> functions{{"abs", Code::Abs}, {"sqrt", Code::Sqrt},
                                                       {"exp", Code::Exp}, {"log", Code::Log},
                                                       {"min", Code::Min}, {"max", Code::Max}};
    const auto function = functions.find(lowerCase(name));
    if (function == functions.end())
      fail(fmt::format("'{}' is none of abs, sqrt, exp, log, min and max", name));
    const kernels::Instruction call{function->second};
    parseFrom(kLoosest);
    if (call.operands() == 1) emit(call);
    if (call.operands() == 2 && !rest_.starts_with(',')) fail("expected ','");
    while (call.operands() == 2 && take(",")) {
      parseFrom(kLoosest);
      emit(call);
    }
    require(")");
  }

  void parseNumber() {
    double number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc()) fail("expected a number or a name");
    take(rest_.substr(0, end - rest_.data()));
    emit({Code::Constant, number});
  }

  std::string takeName() {
    std::size_t length = 0;
    while (length < rest_.size() && isImageName(rest_.substr(0, length + 1))) ++length;
    std::string name(rest_.substr(0, length));
    take(name);
    return name;
  }

  bool take(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_ = trim(rest_.substr(symbol.size()));
    return true;
  }
  void require(std::string_view symbol) {
    if (!take(symbol)) fail(fmt::format("expected '{}'", symbol));
  }
  void emit(const kernels::Instruction& instruction) { expression_.program.push_back(instruction); }

  [[noreturn]] void fail(std::string_view why) const {
    throw UsageError(
        fmt::format("{}={}: {}, at {}", parameter_, printable(text_), why,
                    rest_.empty() ? "the end" : fmt::format("'{}'", printable(rest_))));
  }

  std::string_view text_;
  std::string_view parameter_;
  std::string_view rest_;
  Expression expression_;
  int nesting_ = 0;  ///< Each level leaves at most two values on the stack of the evaluation.
};

}  // namespace

double Expression::evaluate(const std::function<double(int)>& valueOf) const {
  std::vector<double> stack;
  for (const kernels::Instruction& next : program) {
    if (next.operands() == 0) {
      stack.push_back(next.code == Code::Image ? valueOf(next.image) : next.constant);
      continue;
    }
    const double last = stack.back();
    if (next.operands() == 2) stack.pop_back();
    stack.back() = kernels::Evaluate::apply(next.code, stack.back(), last);
  }
  return stack.back();
}

Expression compileExpression(std::string_view text, std::string_view parameter) {
  return ExpressionParser(text, parameter).parse();
}

}  // namespace vxs
