#include "volume/ops/label_query.hpp"

#include <fmt/format.h>

#include "volume/core/text.hpp"

namespace vxs {
namespace {

struct NumberRange {
  LabelNumber first = 1;
  LabelNumber last = UINT32_MAX;
  bool isSingle = false;
};

/// Whether a word is meant as a number or a range, and so is never taken for a name.
bool looksNumeric(std::string_view word) {
  return word.find_first_not_of("0123456789+-.; ") == std::string_view::npos ||
         parseTypedNumber(word);
}

/// Parses `7`, `1-5` or `all`.
std::optional<NumberRange> parseNumberRange(std::string_view word, int least = 1) {
  if (lowerCase(word) == "all") return NumberRange{};
  const std::vector<std::string_view> ends = split(word, "-");
  const auto first = parseInteger(trim(ends.front()));
  const auto last = parseInteger(trim(ends.back()));
  if (ends.size() > 2 || !first || !last || *first < least || *last < *first || *last > UINT32_MAX)
    return std::nullopt;
  return NumberRange{static_cast<LabelNumber>(*first), static_cast<LabelNumber>(*last),
                     ends.size() == 1};
}

/// The labels called `name`: those that match exactly or, failing any, in another case.
LabelList labelsCalled(std::string_view name, const LabelList& known, const LabelStyles& styles) {
  LabelList exact;
  LabelList alike;
  for (const std::string lower = lowerCase(name); const Level label : known) {
    const std::string own = nameOf(label, styles);
    if (lowerCase(own) == lower) (own == name ? exact : alike).push_back(label);
  }
  return exact.empty() ? alike : exact;
}

Level labelCalled(std::string_view name, const LabelList& known, const LabelStyles& styles) {
  const LabelList found = labelsCalled(name, known, styles);
  if (found.size() == 1) return found.front();
  if (found.size() > 1) {
    throw UsageError(fmt::format("the labels {} and {} are both named '{}'; give a number",
                                 numberOf(found[0], styles), numberOf(found[1], styles), name));
  }
  std::vector<std::string> names;
  for (const auto& [label, style] : styles) {
    if (!style.name.empty()) names.push_back(style.name);
  }
  throw UsageError(fmt::format("no label is named '{}'; {}", name,
                               names.empty()
                                   ? "name one with a step such as 'describe label=1 name=Liver'"
                                   : suggest(name, names)));
}

class Resolver {
 public:
  Resolver(const Segmentation& segmentation, LabelStyles& styles)
      : segmentation_(segmentation), styles_(styles) {}

  void addNumber(LabelNumber number) {
    const auto known = number == 0 ? std::optional(Level{0}) : labelNumbered(number, styles_);
    const Level label = known ? *known : unusedLabel(segmentation_, styles_);
    if (!known) styles_[label].number = number;
    add(label);
  }

  void addQuery(const std::string& text) {
    LabelList styled;
    std::size_t longestName = 0;  // of those with a comma
    for (const auto& [label, style] : styles_) {
      styled.push_back(label);
      if (style.name.find(',') != std::string::npos)
        longestName = std::max(longestName, style.name.size());
    }
    const LabelList present = segmentation_.all();
    const LabelList known = unionOf(present, styled);
    for (std::string_view rest = text; !rest.empty();) {
      // A name may contain commas, so the longest run of parts that is a name comes first.
      std::string_view part = rest;
      while (part.find(',') != std::string_view::npos &&
             (trim(part).size() > longestName || labelsCalled(trim(part), known, styles_).empty()))
        part = part.substr(0, part.rfind(','));
      rest.remove_prefix(std::min(part.size() + 1, rest.size()));
      const std::optional<NumberRange> range = parseNumberRange(trim(part));
      if (!range) {
        add(labelCalled(trim(part), known, styles_));
      } else if (range->isSingle) {
        addNumber(range->first);
      } else {
        addRange(*range, present);
      }
    }
  }

  const LabelList& labels() const { return labels_; }

 private:
  void addRange(const NumberRange& range, const LabelList& present) {
    for (const Level label : present) {
      if (const LabelNumber number = numberOf(label, styles_);
          number >= range.first && number <= range.last)
        add(label);
    }
  }

  void add(Level label) {
    if (!isListed_[label]) labels_.push_back(label);
    isListed_[label] = true;
  }

  const Segmentation& segmentation_;
  LabelStyles& styles_;
  LabelList labels_;
  std::vector<bool> isListed_ = std::vector<bool>(kMaxLevel + 1);
};

}  // namespace

std::optional<Argument> parseLabels(std::string_view given, const Parameter& parameter) {
  std::string text(trim(printable(given)));
  std::erase(text, '"');  // each name of a list may have its own quotes
  const bool isList = parameter.type == ParameterType::Labels;

  const std::vector<std::string_view> parts = split(text, ",");
  LabelList plain;
  bool hasName = false;
  bool areValid = true;
  for (const std::string_view part : parts) {
    const auto range = parseNumberRange(trim(part), parameter.limits ? 0 : 1);
    hasName = hasName || (!range && !looksNumeric(trim(part)));
    areValid = areValid && range && (isList || (range->isSingle && parts.size() == 1));
    if (range && range->isSingle && range->first <= kMaxLevel)
      plain.push_back(static_cast<Level>(range->first));
  }
  if (!areValid && !hasName) return std::nullopt;
  if (plain.size() < parts.size()) return LabelQuery{text};
  return isList ? Argument(plain) : Argument(plain.front());
}

Argument argumentFor(const LabelList& labels, ParameterType type, const LabelStyles& styles) {
  std::vector<LabelNumber> numbers;
  for (const Level label : labels) numbers.push_back(numberOf(label, styles));
  if (std::ranges::any_of(numbers, [](LabelNumber number) { return number > kMaxLevel; }))
    return LabelQuery{fmt::format("{}", fmt::join(numbers, ","))};
  const LabelList plain(numbers.begin(), numbers.end());
  return type == ParameterType::Labels ? Argument(plain) : Argument(plain.at(0));
}

bool mayNameSeveral(const Argument& argument) {
  if (const auto* list = std::get_if<LabelList>(&argument)) return list->size() > 1;
  const auto* query = std::get_if<LabelQuery>(&argument);
  if (query == nullptr) return false;
  const std::optional<NumberRange> range = parseNumberRange(query->text);
  return range ? !range->isSingle : query->text.find(',') != std::string::npos;
}

LabelList resolveLabels(const Argument& argument, const Segmentation& segmentation,
                        LabelStyles& styles) {
  Resolver resolver(segmentation, styles);
  if (const auto* number = std::get_if<Level>(&argument)) resolver.addNumber(*number);
  if (const auto* query = std::get_if<LabelQuery>(&argument)) resolver.addQuery(query->text);
  if (const auto* numbers = std::get_if<LabelList>(&argument)) {
    for (const Level number : *numbers) resolver.addNumber(number);
  }
  return resolver.labels();
}

Level unusedLabel(const Segmentation& segmentation, const LabelStyles& styles) {
  for (Level label = kMaxLevel; label > 0; --label) {
    if (!styles.contains(label) && !segmentation.layerOf(label)) return label;
  }
  throw Error("65,535 labels are in use, which is the limit");
}

}  // namespace vxs
