#pragma once

#include <map>
#include <optional>

#include "volume/io/common/reader.hpp"
#include "volume/io/common/writer.hpp"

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
  /// Parses a field of three consecutive vectors as the columns of a matrix.
  glm::dmat3 matrix(const std::string& name) const;
  Int3 size(const std::string& name) const;
  /// Parses a sample type. `spellings` has a comma-separated list for each of `kSampleTypes`.
  SampleType type(const std::string& name, std::span<const std::string_view> spellings) const;
  [[noreturn]] void reject(const std::string& name) const;
  /// Removes a word such as `none` from a field, if the field is present.
  void dropWord(const std::string& name, std::string_view word);
  /// Drops the entry at `index` from a field that lists one word for each axis, if it is present.
  void dropAxis(const std::string& name, std::size_t index);

 private:
  Path path_;
  std::map<std::string, std::string> fields_;
  std::map<std::string, std::string> pairs_;
  std::uint64_t end_ = 0;
};

/// Reads uncompressed samples that start `skip` bytes after `start` in the header's last file. A
/// `skip` of -1 means that they end with the file.
std::shared_ptr<VolumeReader> openUncompressed(VolumeHeader header, std::uint64_t start,
                                               std::int64_t skip, std::endian order);

/// Returns a format's header. `dataFile` is empty when the samples are attached.
using HeaderFormatter = std::string (*)(const OutputHeader& header, const std::string& dataFile);

/// Writes a text header, with the samples after it or in a data file. The data file of `scan.nhdr`
/// is `scan.raw`, or `scan.nhdr.raw` if `scan.raw` exists and the old header does not name it.
std::unique_ptr<VolumeWriter> makeTextHeaderWriter(const Path& path, bool detached,
                                                   HeaderFormatter format, OutputFiles& files,
                                                   LayerOrder layerOrder = LayerOrder::None);

/// The millimetres in a unit of length, in any of its usual spellings.
std::optional<double> millimetresIn(std::string_view unit);
/// Likewise, the seconds in a unit of time.
std::optional<double> secondsIn(std::string_view unit);

}  // namespace vxs
