#pragma once

#include <fmt/core.h>

#include <cmath>
#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

// JSON types with range-checked integers. nlohmann::json silently narrows numbers, so that label
// 65537 would become label 1. These types throw a `Json::exception` instead.
namespace vxs {

template <typename Value, typename = void>
struct CheckedConversion : nlohmann::adl_serializer<Value> {};

template <std::integral Whole>
requires(!std::same_as<Whole, bool>) struct CheckedConversion<Whole>
    : nlohmann::adl_serializer<Whole> {
  template <typename Json>
  static void from_json(const Json& json, Whole& whole) {  // NOLINT(readability-identifier-naming)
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

}  // namespace vxs
