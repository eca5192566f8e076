#pragma once

#include <map>
#include <optional>

#include "volume/io/common/reader.hpp"

namespace vxs {

/// The `name: value` or `name = value` lines that NRRD, MetaImage and `.dat` files start with.
/// Names are looked up in lower case and without spaces. Every fault is a `FileError`.
class TextHeader {
 public:
  struct Syntax {
    char separator = ':';
    /// The field that ends the header. If this is empty, a blank line does.
    std::string_view lastField = {};
  };

  TextHeader(const Path& path, const Syntax& syntax);

  const Path& path() const { return path_; }
  /// Where data attached to the header starts; 0 if the header runs to the file's end.
  std::uint64_t end() const { return end_; }
  /// NRRD's `key:=value` pairs, which are not fields.
  const std::map<std::string, std::string>& pairs() const { return pairs_; }

  bool has(const std::string& name) const { return fields_.contains(name); }
  /// Returns the first of several field names that the header has, or else the first name.
  std::string oneOf(std::initializer_list<const char*> names) const;
  const std::string& text(const std::string& name) const;
  /// Returns a field's value in lower case, or empty if the field is absent.
  std::string word(const std::string& name) const;
  /// Returns a field's value as an integer, or 0 if the field is absent.
  std::int64_t integer(const std::string& name) const;
  std::vector<double> numbers(const std::string& name, std::size_t count) const;
  glm::dvec3 vector(const std::string& name) const;
  /// Parses a field of `count` whole numbers.
  std::vector<std::int64_t> lengths(const std::string& name, std::size_t count) const;
  /// Parses a type. `spellings` has a comma-separated list for each of the first
  /// `kStoredTypeNames`.
  StoredType type(const std::string& name, std::span<const std::string_view> spellings) const;
  [[noreturn]] void reject(const std::string& name) const;

 private:
  Path path_;
  std::map<std::string, std::string> fields_;
  std::map<std::string, std::string> pairs_;
  std::uint64_t end_ = 0;
};

/// The millimetres in a unit of length, in any of its usual spellings.
std::optional<double> millimetresIn(std::string_view unit);
/// Likewise, the seconds in a unit of time.
std::optional<double> secondsIn(std::string_view unit);

}  // namespace vxs
