#include "volume/io/metaimage/metaimage.hpp"

#include <fmt/format.h>

#include "volume/io/common/data_files.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/common/text_header_writer.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

/// MetaImage's names for each of `kStoredTypeNames`. The first spelling is the one that is written.
constexpr std::array<std::string_view, 10> kElementTypes{"MET_UCHAR,MET_UCHAR_ARRAY",
                                                         "MET_CHAR,MET_CHAR_ARRAY",
                                                         "MET_USHORT,MET_USHORT_ARRAY",
                                                         "MET_SHORT,MET_SHORT_ARRAY",
                                                         "MET_UINT,MET_ULONG,MET_UINT_ARRAY",
                                                         "MET_INT,MET_LONG,MET_INT_ARRAY",
                                                         "MET_FLOAT,MET_FLOAT_ARRAY",
                                                         "MET_DOUBLE,MET_DOUBLE_ARRAY",
                                                         "MET_LONG_LONG",
                                                         "MET_ULONG_LONG"};

/// The spatial part of a field that has a number for each of `rank` axes.
glm::dvec3 spatialPart(const TextHeader& fields, const std::string& name, int rank, double absent) {
  glm::dvec3 part(absent);
  if (!fields.has(name)) return part;
  // Writers of 2D files may give three numbers.
  const std::size_t words =
      parseNumbers(fields.text(name), " \t").value_or(std::vector<double>()).size();
  const std::vector<double> numbers = fields.numbers(name, words == 3 ? 3 : rank);
  for (int i = 0; i < std::min(rank, 3); ++i) part[i] = numbers[i];
  return part;
}

void readGeometry(const TextHeader& fields, int rank, VolumeHeader& header) {
  const std::string spacingField = fields.oneOf({"elementspacing", "elementsize"});
  const std::string axesField = fields.oneOf({"transformmatrix", "rotation", "orientation"});
  const glm::dvec3 spacing = spatialPart(fields, spacingField, rank, 1);
  const glm::dvec3 origin =
      spatialPart(fields, fields.oneOf({"offset", "origin", "position"}), rank, 0);
  glm::dmat3 axes(1);
  if (fields.has(axesField)) {
    const std::vector<double> matrix =
        fields.numbers(axesField, static_cast<std::size_t>(rank) * rank);
    for (int i = 0; i < std::min(rank, 3); ++i) {
      for (int j = 0; j < std::min(rank, 3); ++j) axes[i][j] = matrix[i * rank + j];
    }
  }
  header.grid.spacingKnown = fields.has(spacingField);
  if (rank == 2) {
    placeFlatInPatient(header, axes[0] * spacing.x, axes[1] * spacing.y, origin);
  } else {
    placeInPatient(header, {axes[0] * spacing.x, axes[1] * spacing.y, axes[2] * spacing.z}, origin);
  }
  header.grid.oriented = fields.has(axesField) && rank > 2;
}

bool isTrue(const TextHeader& fields, const std::string& name) {
  return fields.word(name).find_first_of("t1") == 0;
}

PackedData openData(const TextHeader& fields, const StoredType& stored, const Path& file,
                    std::uint64_t bytes) {
  const bool compressed = isTrue(fields, "compresseddata");
  const std::int64_t skip = fields.integer("headersize");  // counted from the start of the file
  if (skip < (compressed ? 0 : -1) || skip > limits::kVoxels) fields.reject("headersize");
  const auto start =
      skip != 0 ? skip : static_cast<std::int64_t>(file == fields.path() ? fields.end() : 0);
  if (fields.has("binarydata") && !isTrue(fields, "binarydata"))
    return parseTextSamples(file, std::max<std::int64_t>(start, 0), bytes / stored.bytes(), stored);
  return compressed ? PackedData{openCompressed(file, start), 0, stored}
                    : openUncompressed(file, start, bytes, stored);
}

VolumeReaders openMetaImage(const Path& path) {
  constexpr std::int64_t kMostAxes = 10;
  const TextHeader fields(path, {'=', "elementdatafile"});
  const bool attached = lowerCase(fields.text("elementdatafile")) == "local";
  const std::int64_t rank = parseInteger(fields.text("ndims")).value_or(0);
  if (rank < 2 || rank > kMostAxes) fields.reject("ndims");
  ArrayAxes axes{
      {AxisRole::Channel, std::max<std::int64_t>(fields.integer("elementnumberofchannels"), 1)}};
  for (int axis = 0; const std::int64_t length : fields.lengths("dimsize", rank))
    axes.push_back({static_cast<AxisRole>(std::min(axis++, 3)), length});

  VolumeHeader header;
  header.files = {path};
  header.grid.size = checkedSize(axes, path);
  const bool big = isTrue(fields, fields.oneOf({"binarydatabyteordermsb", "elementbyteordermsb"}));
  const StoredType stored = fields.type("elementtype", kElementTypes)
                                .inOrder(big ? std::endian::big : std::endian::little);
  readGeometry(fields, static_cast<int>(rank), header);
  for (const std::string_view key : kNoteKeys) {
    if (const std::string name = fmt::format("{}{}", kNotePrefix, key); fields.has(name))
      applyNote(key, fields.text(name), header);
  }
  const std::vector<Path> files =
      attached ? std::vector{path} : dataFilesOf(fields, "elementdatafile", axes.back().length);
  if (!attached) header.files.insert(header.files.end(), files.begin(), files.end());
  return openPackedArray(header, axes,
                         joinDataFiles(path, files, bytesOfArray(axes, stored),
                                       std::bind_front(openData, fields, stored)));
}

std::string headerText(const OutputHeader& header, const DataStorage& storage) {
  const Grid& grid = header.grid;
  const auto words = [](const glm::dvec3& v) {
    return fmt::format("{} {} {}", v.x + 0.0, v.y + 0.0, v.z + 0.0);
  };  // adding 0.0 turns -0 into 0
  std::string text = fmt::format(
      "ObjectType = Image\nNDims = 3\nBinaryData = True\nBinaryDataByteOrderMSB = False\n"
      "CompressedData = {}\nTransformMatrix = {} {} {}\nOffset = {}\nElementSpacing = {}\n"
      "DimSize = {}\nElementType = {}\n",
      storage.compressedBytes
          ? fmt::format("True\nCompressedDataSize = {:020}", *storage.compressedBytes)
          : "False",
      words(grid.direction[0]), words(grid.direction[1]), words(grid.direction[2]),
      words(grid.origin), words(grid.spacing), words(toVector(grid.size)),
      split(kElementTypes.at(static_cast<std::size_t>(header.type)), ",").front());
  for (const auto& [key, value] : notesFor(header))
    text += fmt::format("{}{} = {}\n", kNotePrefix, key, value);
  return text +
         fmt::format("ElementDataFile = {}\n", storage.file.empty() ? "LOCAL" : storage.file);
}

std::unique_ptr<VolumeWriter> makeMetaImageWriter(const Path& path, OutputFiles& files) {
  return makeTextHeaderWriter(path, hasSuffix(path, ".mhd"),
                              {headerText, GzipOutput::Wrapper::Zlib}, files);
}

}  // namespace

Format metaImageFormat() {
  return {
      .name = "MetaImage",
      .suffixes = {".mha", ".mhd"},
      .hasSignature = [](std::string_view head) { return head.starts_with("ObjectType = Image"); },
      .open = byPath<openMetaImage>,
      .reads =
          "Two or more axes, with binary, compressed or text data, and lists or patterns of data "
          "files. Axes after the third are time. Each channel is a volume.",
      .refuses = "Objects other than images.",
      .outputs = {{"MetaImage", ".mha", makeMetaImageWriter},
                  {"MetaImage, detached header", ".mhd", makeMetaImageWriter}}};
}

}  // namespace vxs
