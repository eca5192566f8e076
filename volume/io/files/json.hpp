#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "volume/core/box.hpp"
#include "volume/core/text.hpp"
#include "volume/model/values.hpp"

// The project's JSON types, and the conversions that all its formats share. A conversion throws a
// `Json::exception` or `std::invalid_argument` for a value that does not fit.
// NOLINTBEGIN(readability-identifier-naming): the library looks up `to_json` and `from_json`.
namespace vxs {

/// The serializer of our JSON types. By default it calls a type's `to_json` and `from_json`.
template <typename Value, typename = void>
struct CheckedConversion : nlohmann::adl_serializer<Value> {};

/// Checks the range of integers. The library narrows them, so that label 65537 would become 1.
template <std::integral Whole>
requires(!std::same_as<Whole, bool>) struct CheckedConversion<Whole>
    : nlohmann::adl_serializer<Whole> {
  template <typename Json>
  static void from_json(const Json& json, Whole& whole) {
    if (!fits(json)) {
      constexpr int kNumberOverflow = 406;
      throw Json::out_of_range::create(
          kNumberOverflow,
          fmt::format("expected a whole number from {} to {}, found {}", Limits::min(),
                      Limits::max(), json.is_number() ? json.dump() : json.type_name()),
          nullptr);
    }
    nlohmann::adl_serializer<Whole>::from_json(json, whole);
  }

 private:
  using Limits = std::numeric_limits<Whole>;

  template <typename Json>
  static bool fits(const Json& json) {
    if (json.is_number_unsigned())
      return std::in_range<Whole>(json.template get_ref<const std::uint64_t&>());
    if (json.is_number_integer())
      return std::in_range<Whole>(json.template get_ref<const std::int64_t&>());
    if (!json.is_number()) return false;
    const double number = json.template get<double>();
    return number == std::floor(number) && number >= static_cast<double>(Limits::min()) &&
           number < std::ldexp(1.0, Limits::digits);
  }
};

template <template <typename, typename, typename...> class Object>
using CheckedJson = nlohmann::basic_json<Object, std::vector, std::string, bool, std::int64_t,
                                         std::uint64_t, double, std::allocator, CheckedConversion>;

using SortedJson = CheckedJson<std::map>;
/// Keeps keys in the order in which they were added.
using OrderedJson = CheckedJson<nlohmann::ordered_map>;

/// An empty optional is `null`. Read one with `get` or `get_to`, not by implicit conversion.
template <typename Value>
struct CheckedConversion<std::optional<Value>> {
  static void to_json(auto& json, const std::optional<Value>& value) {
    if (value) json = *value;
  }
  static void from_json(const auto& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<Value>());
  }
};

/// A path is a string if it is printable UTF-8, and otherwise an array of its bytes.
template <>
struct CheckedConversion<std::filesystem::path> {
  static void to_json(auto& json, const std::filesystem::path& path) {
    const std::string& bytes = path.native();
    if (printable(bytes) == bytes) {
      json = bytes;
    } else {
      json = std::vector<std::uint8_t>(bytes.begin(), bytes.end());
    }
  }
  static void from_json(const auto& json, std::filesystem::path& path) {
    if (json.is_string()) {
      path = json.template get<std::string>();
    } else {
      const auto bytes = json.template get<std::vector<std::uint8_t>>();
      path = std::string(bytes.begin(), bytes.end());
    }
  }
};

/// A GLM vector is an array of its components, and a matrix is an array of its columns.
template <typename Glm>
requires requires { typename Glm::length_type; }
struct CheckedConversion<Glm> {
  static void to_json(auto& json, const Glm& value) {
    for (int i = 0; i < Glm::length(); ++i) json.push_back(value[i]);
  }
  static void from_json(const auto& json, Glm& value) {
    if (std::cmp_greater(json.size(), Glm::length()))
      throw std::invalid_argument("a vector has too many numbers");
    for (int i = 0; i < Glm::length(); ++i) json.at(i).get_to(value[i]);
  }
};

/// A base for the `CheckedConversion` of an enumeration whose values are named, in order, by
/// `Names`. It refuses an unknown name, which `NLOHMANN_JSON_SERIALIZE_ENUM` would accept.
template <const auto& Names>
struct EnumByName {
  static void to_json(auto& json, auto value) { json = Names.at(static_cast<std::size_t>(value)); }
  template <typename Enum>
  static void from_json(const auto& json, Enum& value) {
    const auto name = json.template get<std::string>();
    const auto found = std::ranges::find(Names, name);
    if (found == Names.end()) {
      throw std::invalid_argument(fmt::format("unknown name '{}'; {}", printable(name),
                                              suggest(name, {Names.begin(), Names.end()})));
    }
    value = static_cast<Enum>(found - Names.begin());
  }
};

void to_json(auto& json, const Int3& value) { json = {value.x, value.y, value.z}; }
void from_json(const auto& json, Int3& value) { value = {json.at(0), json.at(1), json.at(2)}; }

void to_json(auto& json, const ValueRange& range) { json = {range.low, range.high}; }
void from_json(const auto& json, ValueRange& range) { range = {json.at(0), json.at(1)}; }

/// Reads `object[key]` into `target`, which keeps its value if there is no such key.
void readIfPresent(const auto& object, const char* key, auto& target) {
  // `at` throws for a value that is not an object.
  if (!object.is_object() || object.contains(key)) object.at(key).get_to(target);
}

/// Throws `std::invalid_argument`, which names the value as `what`, unless `holds` is true.
inline void requirePossible(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(std::string("an impossible ") + what);
}

/// Serializes `json`. Text that is not UTF-8 is written with replacement characters.
inline std::string toText(const SortedJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, SortedJson::error_handler_t::replace);
}

}  // namespace vxs
// NOLINTEND(readability-identifier-naming)
