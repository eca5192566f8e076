#pragma once

// Functions that declare an option to CLI11, with a parser for its value. CLI11 is slow to compile,
// so only this folder includes it.

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/common/option_values.hpp"
#include "volume/core/text.hpp"

namespace vxs::app {

template <typename Value>
using Words = std::vector<std::pair<std::string, Value>>;

/// Adds an option that sets `target` to `parse(text)`, and prefixes errors with the option's name.
template <typename Target, typename Parse>
CLI::Option* addParsed(CLI::App& app, const std::string& name, const std::string& shape,
                       Target& target, const Parse& parse, const std::string& help) {
  const auto take = [name, &target, parse = std::decay_t<Parse>(parse)](const std::string& text) {
    try {
      target = parse(text);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  return app.add_option_function<std::string>(name, take, help)->type_name(shape);
}

template <typename Value>
std::vector<std::string> wordsOf(const Words<Value>& choices) {
  std::vector<std::string> words;
  for (const auto& choice : choices) words.push_back(choice.first);
  return words;
}

template <typename Value>
std::string shapeOf(const Words<Value>& choices) {
  return fmt::format("{}", fmt::join(wordsOf(choices), "|"));
}

template <typename Value>
auto parserOf(const Words<Value>& choices) {
  return [=, words = wordsOf(choices)](const std::string& text) {
    const auto found = std::ranges::find(words, lowerCase(text));
    if (found == words.end())
      throw UsageError(
          fmt::format("unknown value '{}'; {}", printable(text), suggest(text, words)));
    return choices[found - words.begin()].second;
  };
}

template <typename Target, typename Value>
CLI::Option* addChoice(CLI::App& app, const std::string& name, Target& target,
                       const Words<Value>& choices, const std::string& help) {
  return addParsed(app, name, shapeOf(choices), target, parserOf(choices), help);
}

/// Adds an option that may be repeated, and that passes each of its values to `take`.
inline CLI::Option* addRepeated(CLI::App& app, const std::string& name, const std::string& shape,
                                const std::function<void(const std::string&)>& take,
                                const std::string& help) {
  const auto takeAll = [=](const std::vector<std::string>& texts) {
    try {
      std::ranges::for_each(texts, take);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  return app.add_option_function<std::vector<std::string>>(name, takeAll, help)
      ->type_name(shape)
      ->allow_extra_args(false);
}

/// Splits `NAME=VALUE`. Without a name, the value is for `byDefault`, unless that is null.
inline std::pair<std::string, std::string> splitNamed(const std::string& text,
                                                      const char* byDefault) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos && byDefault != nullptr) return {byDefault, text};
  if (equals == std::string::npos || !isImageName(text.substr(0, equals)))
    throw UsageError(fmt::format(
        "expected an image's name of letters, digits and _, then = and a value; found '{}'",
        printable(text)));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

/// The words for an enumeration whose values are in the order of `names`.
template <typename Enum, std::size_t Count>
Words<Enum> wordsFor(const gl::Names<Count>& names) {
  Words<Enum> words;
  for (const std::string_view word : names)
    words.emplace_back(word, static_cast<Enum>(words.size()));
  return words;
}

template <typename Enum, typename Target, std::size_t Count>
CLI::Option* addNamed(CLI::App& app, const std::string& name, Target& target,
                      const gl::Names<Count>& names, const std::string& help) {
  return addChoice(app, name, target, wordsFor<Enum>(names), help);
}

inline Path parsePath(const std::string& text) {
  if (text.empty()) throw UsageError("the path is empty");
  return text;
}

inline CLI::Option* addPath(CLI::App& app, const std::string& name, Path& target,
                            const std::string& help) {
  return addParsed(app, name, "PATH", target, parsePath, help);
}

inline Words<SampleType> sampleTypeWords() {
  Words<SampleType> words;
  for (const SampleType type : kSampleTypes) words.emplace_back(nameOf(type), type);
  return words;
}

}  // namespace vxs::app
