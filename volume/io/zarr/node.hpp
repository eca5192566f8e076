#pragma once

#include "volume/io/files/input_file.hpp"
#include "volume/io/files/json.hpp"

namespace vxs::zarr {

using Json = SortedJson;

/// The attribute that holds what OME-NGFF has no field for.
inline constexpr const char* kVoxelsmithKey = "voxelsmith";

/// The metadata of a group or an array.
class Node {
 public:
  explicit Node(Path folder);

  const Path& folder() const { return folder_; }
  int version() const { return file_.filename() == "zarr.json" ? 3 : 2; }
  bool isArray() const;

  const Path& file() const { return file_; }
  const Json& metadata() const { return metadata_; }
  Path attributesFile() const { return version() == 3 ? file_ : folder_ / ".zattrs"; }
  const Json& attributes() const;
  /// The attributes of OME-NGFF, which have a key of their own from 0.5 on.
  const Json& ome() const;

  /// Resolves a path given in the attributes. Throws if it does not lie below this folder.
  Path below(const std::string& path) const;

 private:
  Path folder_;
  Path file_;
  Json metadata_;
  Json attributes_;
};

/// Returns a JSON member, or null if `object` lacks the key or is not an object.
const Json& member(const Json& object, const char* key);
/// Returns a JSON string, shortened and made printable. Empty if `value` is not a string.
std::string textOf(const Json& value);

[[noreturn]] void throwDamagedMetadata(const Path& file, const Json::exception& fault);

}  // namespace vxs::zarr
