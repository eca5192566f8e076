#include "volume/io/nrrd/nrrd.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/common/text_header.hpp"

namespace vxs {
namespace {

/// The spellings of each of `kSampleTypes`. The first is the one that is written.
constexpr std::array<std::string_view, kSampleTypes.size()> kNrrdTypes{
    "uint8,uint8_t,uchar,unsigned char",
    "int8,int8_t,signed char",
    "uint16,uint16_t,ushort,unsigned short,unsigned short int",
    "int16,int16_t,short,short int,signed short,signed short int",
    "uint32,uint32_t,uint,unsigned int",
    "int32,int32_t,int,signed int",
    "float",
    "double"};

/// Millimetres in the unit that the field `name` gives for each of three axes.
glm::dvec3 millimetresPerUnit(const TextHeader& fields, const std::string& name) {
  glm::dvec3 factors(1);
  const std::string text = fields.word(name);
  int axis = 0;
  for (const std::string_view unit : split(text, "\" ")) {
    if (unit.empty()) continue;
    const auto found = millimetresIn(unit);
    if (!found || axis == 3) fields.reject(name);
    factors[axis++] = *found;
  }
  return factors;
}

void readSpace(const TextHeader& fields, VolumeHeader& header) {
  if (!fields.has("spacedirections")) {
    header.grid.spacingKnown =
        fields.has("spacings") && fields.word("spacings").find("nan") == std::string::npos;
    if (!header.grid.spacingKnown) return;
    header.grid.spacing = glm::abs(fields.vector("spacings")) * millimetresPerUnit(fields, "units");
    if (header.grid.finestSpacing() <= 0) fields.reject("spacings");
    return;
  }
  const std::string space = fields.word("space");
  const bool ras = space == "ras" || space == "right-anterior-superior";
  const bool las = space == "las" || space == "left-anterior-superior";
  const bool lps = space == "lps" || space == "left-posterior-superior";
  const glm::dvec3 toLps =
      glm::dvec3(ras ? -1 : 1, ras || las ? -1 : 1, 1) * millimetresPerUnit(fields, "spaceunits");
  const glm::dmat3 axes = fields.matrix("spacedirections");
  const glm::dvec3 origin =
      fields.has("spaceorigin") ? fields.vector("spaceorigin") : glm::dvec3(0);
  placeInPatient(header, {axes[0] * toLps, axes[1] * toLps, axes[2] * toLps}, origin * toLps);
  header.grid.oriented = ras || las || lps;
}

std::shared_ptr<VolumeReader> openData(const TextHeader& fields, VolumeHeader header) {
  const Path headerPath = header.files.front();
  const bool detached = fields.has("datafile");
  if (detached) header.files.push_back(headerPath.parent_path() / fields.text("datafile"));

  if (fields.integer("lineskip") != 0) fields.reject("lineskip");
  const Path data = header.files.back();
  const std::uint64_t start = detached ? 0 : fields.end();
  const std::int64_t skip = fields.integer("byteskip");
  const std::endian order = fields.word("endian") == "big" ? std::endian::big : std::endian::little;

  const std::string encoding = lowerCase(fields.text("encoding"));
  if (skip < (encoding == "raw" ? -1 : 0)) fields.reject("byteskip");
  if (encoding == "gzip" || encoding == "gz") {
    return makePackedReader(std::move(header), openCompressed(data, start), skip, order);
  }
  if (encoding != "raw") fields.reject("encoding");
  return openUncompressed(std::move(header), start, skip, order);
}

/// Reads label names and colours from the `SegmentN_` pairs of 3D Slicer's `.seg.nrrd`.
LabelStyles readSegments(const std::map<std::string, std::string>& pairs) {
  LabelStyles styles;
  for (int segment = 0;; ++segment) {
    const auto field = [&](std::string_view name) {
      const auto found = pairs.find(fmt::format("segment{}_{}", segment, name));
      return found != pairs.end() ? found->second : "";
    };
    const std::int64_t label = parseInteger(field("labelvalue")).value_or(0);
    if (label < 1 || label > kMaxLevel) return styles;
    LabelStyle& style = styles[static_cast<Level>(label)];
    style.name = printable(field("name"));
    if (const auto rgb = parseNumbers(field("color"), " "); rgb && rgb->size() == 3)
      style.colour = colourFromUnitRgb((*rgb)[0], (*rgb)[1], (*rgb)[2]);
  }
}

std::string headerText(const OutputHeader& header, const std::string& dataFile) {
  const Grid& grid = header.grid;
  const auto column = [matrix = grid.indexToPatient()](int i) {
    const glm::dvec4 vector = matrix[i] + 0.0;  // adding 0.0 turns -0 into 0
    return fmt::format("({},{},{})", vector.x, vector.y, vector.z);
  };
  std::string text = fmt::format(
      "NRRD0004\ntype: {}\ndimension: 3\nspace: left-posterior-superior\nsizes: {} {} {}\n"
      "space directions: {} {} {}\nkinds: domain domain domain\nendian: little\nencoding: raw\n"
      "space origin: {}\n",
      split(kNrrdTypes.at(static_cast<std::size_t>(header.type)), ",").front(), grid.size.x,
      grid.size.y, grid.size.z, column(0), column(1), column(2), column(3));
  if (grid.spacingKnown) text += "space units: \"mm\" \"mm\" \"mm\"\n";

  for (const auto& [key, value] : notesFor(header)) text += fmt::format("{}:={}\n", key, value);
  return text + (dataFile.empty() ? "\n" : fmt::format("data file: {}\n", dataFile));
}

}  // namespace

std::shared_ptr<VolumeReader> openNrrd(const Path& path) {
  if (!withoutByteOrderMark(InputFile(path).head(10)).starts_with("NRRD000"))
    throw FileError(path, "not a NRRD file: it does not start with NRRD");
  const TextHeader fields(path, {});
  if (!fields.has("datafile") && fields.end() == 0)
    throw FileError(path, "the file is truncated: its header never ends");
  if (fields.text("dimension") == "4" && fields.pairs().contains("segment0_layer"))
    throw FileError(path,
                    "its segments overlap, in layers; in 3D Slicer, export them as a label map");
  if (fields.text("dimension") != "3") fields.reject("dimension");
  for (const std::string kinds = fields.word("kinds");
       const std::string_view kind : split(kinds, " ")) {
    if (!kind.empty() && !isAmong(kind, "domain,space,none,???")) fields.reject("kinds");
  }
  VolumeHeader header;
  header.files = {path};
  header.grid.size = fields.size("sizes");
  header.holdsInt64 =
      isAmong(fields.word("type"), "int64,int64_t,longlong,long long,long long int");
  header.type = header.holdsInt64 ? SampleType::Float64 : fields.type("type", kNrrdTypes);
  if (fields.has("content")) header.info.description = printable(fields.text("content"));
  readSpace(fields, header);
  for (const auto& [key, value] : fields.pairs()) applyNote(key, value, header);
  header.labelStyles = readSegments(fields.pairs());
  return openData(fields, std::move(header));
}

std::unique_ptr<VolumeWriter> makeNrrdWriter(const Path& path, OutputFiles& files) {
  return makeTextHeaderWriter(path, hasSuffix(path, ".nhdr"), headerText, files);
}

}  // namespace vxs
