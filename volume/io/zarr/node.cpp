#include "volume/io/zarr/node.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"
#include "volume/io/common/folder.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs::zarr {
namespace {

Json readJson(const Path& file) {
  const std::string text = readTextFile(file);
  try {
    return Json::parse(limits::depthLimitedJson(text));
  } catch (const std::invalid_argument& fault) {
    throw FileError(file, fault.what());
  } catch (const Json::exception& fault) {
    throwDamagedMetadata(file, fault);
  }
}

Path requireMarker(const Path& folder) {
  if (const auto marker = zarrMarkerIn(folder)) return *marker;
  throw FileError(folder, "there is no Zarr array or group here");
}

}  // namespace

Node::Node(Path folder)
    : folder_(std::move(folder)), file_(requireMarker(folder_)), metadata_(readJson(file_)) {
  if (member(metadata_, "zarr_format") != version())
    throw FileError(file_, fmt::format("its zarr_format is not {}", version()));
  if (std::error_code ignored; version() == 2 && std::filesystem::exists(attributesFile(), ignored))
    attributes_ = readJson(attributesFile());
}

bool Node::isArray() const {
  return version() == 3 ? member(metadata_, "node_type") == "array" : file_.filename() == ".zarray";
}

const Json& Node::attributes() const {
  return version() == 3 ? member(metadata_, "attributes") : attributes_;
}

const Json& Node::ome() const {
  const Json& own = member(attributes(), "ome");
  return own.is_object() ? own : attributes();
}

Path Node::below(const std::string& path) const {
  const Path relative(path);
  if (path.empty() || path.find('\0') != std::string::npos || relative.is_absolute() ||
      std::ranges::count(relative, Path("..")) > 0) {
    throw FileError(attributesFile(),
                    fmt::format("the path '{}' does not lead into the store", textOf(path)));
  }
  return folder_ / relative;
}

const Json& member(const Json& object, const char* key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::string textOf(const Json& value) {
  constexpr std::size_t kLongest = 256;
  return value.is_string() ? printable(value.get_ref<const std::string&>().substr(0, kLongest))
                           : "";
}

void throwDamagedMetadata(const Path& file, const Json::exception& fault) {
  const std::string cause = fault.what();  // starts with the library's code in brackets
  throw FileError(file, "the metadata is damaged: " + textOf(cause.substr(cause.find(' ') + 1)));
}

}  // namespace vxs::zarr
