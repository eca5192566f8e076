#pragma once

// The NetCDF library is not used, because it takes some paths for URLs, and loads some forty other
// libraries at each start of the program.

#include <map>
#include <vector>

#include "volume/io/common/stored_type.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs {

/// The header of a file in NetCDF's classic format, which MINC 1 is.
struct NetCdfFile {
  struct Variable {
    std::vector<std::string> dimensions;  ///< The slowest first.
    std::vector<std::int64_t> shape;      ///< A length of 0 marks the record dimension.
    std::map<std::string, std::vector<double>> numbers;
    std::map<std::string, std::string> texts;
    StoredType stored;
    std::uint64_t offset = 0;
  };

  /// Throws a `FileError` if the header is damaged.
  explicit NetCdfFile(std::shared_ptr<ByteSource> bytes);

  /// Reads a small variable whole.
  std::vector<double> valuesOf(const Variable& variable) const;

  std::shared_ptr<ByteSource> source;
  std::map<std::string, Variable> variables;
};

}  // namespace vxs
