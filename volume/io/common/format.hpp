#pragma once

#include "volume/io/common/slice_stack.hpp"
#include "volume/io/common/writer.hpp"
#include "volume/io/files/output_files.hpp"

namespace vxs {

using FolderOpener =
    std::function<VolumeReaders(const Path& folder, const PartialResultsCallback& soFar)>;

/// What a format may need beside the path that it opens.
struct Search {
  Progress& progress;
  PartialResultsCallback soFar = {};
  FolderOpener openFolder = {};  ///< For an archive, once it is unpacked.
  bool trustRawName = true;      ///< See `InputOptions`.
};

/// All that the rest of Voxelsmith knows of a file format. Detection, the file dialogs, the help
/// and the manual's table follow from it.
struct Format {
  std::string_view name;
  /// The endings of files that each stand for a volume, and that a search of a folder opens.
  std::vector<std::string_view> suffixes = {};
  /// The endings of files that are opened only by name, such as the data beside a header.
  std::vector<std::string_view> otherSuffixes = {};
  /// Recognises a file of any name by its first 512 bytes.
  bool (*hasSignature)(std::string_view head) = nullptr;
  /// Returns no volumes if the file is not of this format after all, or is one slice of a stack.
  VolumeReaders (*open)(const Path& path, const Search& search) = nullptr;
  /// For a format that may have a file for each slice. Returns null unless the files are slices.
  std::shared_ptr<VolumeReader> (*openStack)(const NumberedRun& run) = nullptr;
  /// Whether such files often lie beside a scan without being one, as previews and tables do. A
  /// folder is searched for them only if it holds nothing else.
  bool isGeneral = false;
  std::string_view reads = {};    ///< Markdown for the manual.
  std::string_view refuses = {};  ///< Likewise.
  std::vector<OutputFormat> outputs = {};
};

/// The `Format::open` of a format that needs only the path.
template <VolumeReaders (*Open)(const Path&)>
VolumeReaders byPath(const Path& path, const Search& /*search*/) {
  return Open(path);
}

}  // namespace vxs
