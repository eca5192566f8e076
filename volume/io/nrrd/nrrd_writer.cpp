#include "volume/io/nrrd/nrrd_writer.hpp"

#include <fmt/format.h>

#include "volume/io/common/notes.hpp"
#include "volume/io/common/text_header_writer.hpp"
#include "volume/io/nrrd/segments.hpp"

namespace vxs {
namespace {

/// Formats a header. 3D Slicer's segmentations have their layers on the first axis.
template <bool IsSegmentation>
std::string headerText(const OutputHeader& header, const DataStorage& storage) {
  const Grid& grid = header.grid;
  const auto column = [matrix = grid.indexToPatient()](int i) {
    const glm::dvec4 vector = matrix[i] + 0.0;  // adding 0.0 turns -0 into 0
    return fmt::format("({},{},{})", vector.x, vector.y, vector.z);
  };
  const bool isLayered = header.layers.size() > 1;
  const auto withLayers = [&](const std::string& spatial, const std::string& own) {
    return !isLayered ? spatial
                      : fmt::format("{} {}", IsSegmentation ? own : spatial,
                                    IsSegmentation ? spatial : own);
  };
  std::string text = fmt::format(
      "NRRD0004\ntype: {}\ndimension: {}\nspace: left-posterior-superior\nsizes: {}\n"
      "space directions: {}\nkinds: {}\nendian: little\nencoding: {}\nspace origin: {}\n",
      split(kNrrdTypes.at(static_cast<std::size_t>(header.type)), ",").front(), isLayered ? 4 : 3,
      withLayers(fmt::format("{} {} {}", grid.size.x, grid.size.y, grid.size.z),
                 std::to_string(header.layers.size())),
      withLayers(fmt::format("{} {} {}", column(0), column(1), column(2)), "none"),
      withLayers("domain domain domain", "list"), storage.compressedBytes ? "gzip" : "raw",
      column(3));
  if (grid.spacingKnown) text += "space units: \"mm\" \"mm\" \"mm\"\n";

  for (const auto& [key, value] : notesFor(header)) text += fmt::format("{}:={}\n", key, value);
  if (IsSegmentation && header.role == Role::Labels) text += formatSegmentPairs(header);
  return text + (storage.file.empty() ? "\n" : fmt::format("data file: {}\n", storage.file));
}

}  // namespace

std::unique_ptr<VolumeWriter> makeNrrdWriter(const Path& path, OutputFiles& files) {
  const bool isSegmentation = hasSuffix(path, ".seg.nrrd") || hasSuffix(path, ".seg.nhdr");
  return makeTextHeaderWriter(
      path, hasSuffix(path, ".nhdr"),
      {.formatHeader = isSegmentation ? headerText<true> : headerText<false>,
       .layerOrder = isSegmentation ? LayerOrder::Interleaved : LayerOrder::ByVolume},
      files);
}

}  // namespace vxs
