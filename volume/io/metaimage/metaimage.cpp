#include "volume/io/metaimage/metaimage.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/common/text_header.hpp"

namespace vxs {
namespace {

/// MetaImage's names for each of `kSampleTypes`. The first spelling is the one that is written.
constexpr std::array<std::string_view, kSampleTypes.size()> kElementTypes{
    "MET_UCHAR",          "MET_CHAR",         "MET_USHORT", "MET_SHORT",
    "MET_UINT,MET_ULONG", "MET_INT,MET_LONG", "MET_FLOAT",  "MET_DOUBLE"};

void readGeometry(const TextHeader& fields, VolumeHeader& header) {
  const std::string spacingField = fields.oneOf({"elementspacing", "elementsize"});
  const std::string originField = fields.oneOf({"offset", "origin", "position"});
  const std::string axesField = fields.oneOf({"transformmatrix", "rotation", "orientation"});
  const glm::dvec3 spacing = fields.has(spacingField) ? fields.vector(spacingField) : glm::dvec3(1);
  const glm::dmat3 axes = fields.has(axesField) ? fields.matrix(axesField) : glm::dmat3(1);
  placeInPatient(header, {axes[0] * spacing.x, axes[1] * spacing.y, axes[2] * spacing.z},
                 fields.has(originField) ? fields.vector(originField) : glm::dvec3(0));
  header.grid.spacingKnown = fields.has(spacingField);
  header.grid.oriented = fields.has(axesField);
}

std::string headerText(const OutputHeader& header, const std::string& dataFile) {
  const Grid& grid = header.grid;
  const auto words = [](const glm::dvec3& v) {
    return fmt::format("{} {} {}", v.x + 0.0, v.y + 0.0, v.z + 0.0);
  };  // adding 0.0 turns -0 into 0
  std::string text = fmt::format(
      "ObjectType = Image\nNDims = 3\nBinaryData = True\nBinaryDataByteOrderMSB = False\n"
      "CompressedData = False\nTransformMatrix = {} {} {}\nOffset = {}\nElementSpacing = {}\n"
      "DimSize = {}\nElementType = {}\n",
      words(grid.direction[0]), words(grid.direction[1]), words(grid.direction[2]),
      words(grid.origin), words(grid.spacing), words(toVector(grid.size)),
      split(kElementTypes.at(static_cast<std::size_t>(header.type)), ",").front());
  for (const auto& [key, value] : notesFor(header))
    text += fmt::format("{}{} = {}\n", kNotePrefix, key, value);
  return text + fmt::format("ElementDataFile = {}\n", dataFile.empty() ? "LOCAL" : dataFile);
}

}  // namespace

std::shared_ptr<VolumeReader> openMetaImage(const Path& path) {
  const TextHeader fields(path, {'=', "elementdatafile"});
  const std::string& dataFile = fields.text("elementdatafile");
  if (fields.text("ndims") != "3") fields.reject("ndims");
  if (fields.integer("elementnumberofchannels") > 1)
    throw FileError(path, "it holds colours or vectors, not a greyscale volume");
  const auto isTrue = [&](const auto& name) { return fields.word(name).find_first_of("t1") == 0; };
  if (fields.has("binarydata") && !isTrue("binarydata")) fields.reject("binarydata");

  VolumeHeader header;
  header.files = {path};
  header.grid.size = fields.size("dimsize");
  header.type = fields.type("elementtype", kElementTypes);
  readGeometry(fields, header);
  for (const std::string_view key : kNoteKeys) {
    if (const std::string name = fmt::format("{}{}", kNotePrefix, key); fields.has(name))
      applyNote(key, fields.text(name), header);
  }

  const bool attached = lowerCase(dataFile) == "local";
  if (!attached) header.files.push_back(path.parent_path() / dataFile);
  const std::uint64_t start = attached ? fields.end() : 0;
  const bool big = isTrue(fields.oneOf({"binarydatabyteordermsb", "elementbyteordermsb"}));
  const std::endian order = big ? std::endian::big : std::endian::little;
  const bool compressed = isTrue("compresseddata");
  const std::int64_t skip = fields.integer("headersize");  // counted from the start of the file
  if (skip < (compressed ? 0 : -1)) fields.reject("headersize");
  if (!compressed) return openUncompressed(std::move(header), skip > 0 ? 0 : start, skip, order);
  auto source = openCompressed(header.files.back(), skip > 0 ? skip : start);
  return makePackedReader(std::move(header), std::move(source), 0, order);
}

std::unique_ptr<VolumeWriter> makeMetaImageWriter(const Path& path, OutputFiles& files) {
  return makeTextHeaderWriter(path, hasSuffix(path, ".mhd"), headerText, files);
}

}  // namespace vxs
