#include "volume/io/nrrd/nrrd.hpp"

#include <fmt/core.h>

#include <fmt/format.h>
#include <cstring>
#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/common/text_header.hpp"
#include "volume/io/nrrd/segments.hpp"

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

/// The axis of a 4D file that is not spatial.
struct ListAxis {
  int length = 1;
  bool isFastest = false;
};

/// Removes the list axis from the fields that describe each axis.
ListAxis takeListAxis(TextHeader& fields) {
  const std::string kinds = fields.word("kinds");
  const bool isFastest =
      fields.word("spacedirections").starts_with("none") ||
      (!kinds.empty() && !isAmong(split(kinds, " ").front(), "domain,space,none,???"));
  if (!kinds.empty() && !isAmong(isFastest ? split(kinds, " ").front() : split(kinds, " ").back(),
                                 "list,time,vector,domain,none,???"))
    fields.reject("kinds");
  const std::size_t index = isFastest ? 0 : 3;
  const double length = fields.numbers("sizes", 4)[index];
  if (length < 1 || length > kMaxSide || !isWhole(length)) fields.reject("sizes");
  for (const char* name : {"sizes", "kinds", "spacings", "units"}) fields.dropAxis(name, index);
  fields.dropWord("spacedirections", "none");
  return {static_cast<int>(length), isFastest};
}

/// Picks one entry of a list axis that varies fastest. `rows` has that axis merged with x.
class InterleavedReader final : public VolumeReader {
 public:
  InterleavedReader(VolumeHeader header, std::shared_ptr<VolumeReader> rows, int index)
      : VolumeReader(std::move(header)), rows_(std::move(rows)), index_(index) {}

  void requireEnd() override { rows_->requireEnd(); }
  void read(Slices slices, std::span<std::byte> out) override {
    const std::size_t sample = bytesOf(header().type);
    const std::size_t stride = rows_->header().grid.size.x / header().grid.size.x * sample;
    std::vector<std::byte> all(rows_->header().sliceBytes());
    std::byte* next = out.data();
    for (int z = slices.first; z < slices.end(); ++z) {
      rows_->read({z, 1}, all);
      for (std::size_t at = index_ * sample; at < all.size(); at += stride, next += sample)
        std::memcpy(next, &all[at], sample);
    }
  }

 private:
  std::shared_ptr<VolumeReader> rows_;
  int index_;
};

struct NrrdData {
  std::shared_ptr<ByteSource> source;
  std::uint64_t offset = 0;
  std::endian order = std::endian::little;
};

NrrdData openData(const TextHeader& fields, const Path& file, std::uint64_t bytes) {
  if (fields.integer("lineskip") != 0) fields.reject("lineskip");
  const std::uint64_t start = fields.has("datafile") ? 0 : fields.end();
  const std::int64_t skip = fields.integer("byteskip");
  const std::endian order = fields.word("endian") == "big" ? std::endian::big : std::endian::little;
  const std::string encoding = lowerCase(fields.text("encoding"));
  if (skip < (encoding == "raw" ? -1 : 0)) fields.reject("byteskip");
  if (encoding == "gzip" || encoding == "gz")
    return {openCompressed(file, start), static_cast<std::uint64_t>(skip), order};
  if (encoding != "raw") fields.reject("encoding");
  const auto plain = std::make_shared<InputFile>(file);
  return {plain, skip == -1 ? plain->size() - std::min(plain->size(), bytes) : start + skip, order};
}

VolumeReaders volumesAlong(const ListAxis& list, const TextHeader& fields,
                           const VolumeHeader& header) {
  const auto [source, offset, order] =
      openData(fields, header.files.back(), header.bytes() * list.length);
  std::shared_ptr<VolumeReader> rows;
  if (list.isFastest) {
    VolumeHeader merged = header;
    merged.grid.size.x *= list.length;
    rows = makePackedReader(std::move(merged), source, offset, order);
  }
  VolumeReaders volumes;
  for (int i = 0; i < list.length; ++i) {
    VolumeHeader own = header;
    own.labelStyles = readSegmentPairs(fields.pairs(), i, list.length);
    if (list.length > 1)
      own.info.description = trim(fmt::format("{} (volume {})", header.info.description, i + 1));
    if (rows) own.defect = rows->header().defect;
    volumes.push_back(
        rows ? std::make_shared<InterleavedReader>(std::move(own), rows, i)
             : makePackedReader(std::move(own), source, offset + i * header.bytes(), order,
                                i + 1 < list.length ? DataEnd::MoreFollows : DataEnd::EndsFile));
  }
  return volumes;
}

/// Formats a header. 3D Slicer's segmentations have their layers on the first axis.
template <bool IsSegmentation>
std::string headerText(const OutputHeader& header, const std::string& dataFile) {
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
      "space directions: {}\nkinds: {}\nendian: little\nencoding: raw\nspace origin: {}\n",
      split(kNrrdTypes.at(static_cast<std::size_t>(header.type)), ",").front(), isLayered ? 4 : 3,
      withLayers(fmt::format("{} {} {}", grid.size.x, grid.size.y, grid.size.z),
                 std::to_string(header.layers.size())),
      withLayers(fmt::format("{} {} {}", column(0), column(1), column(2)), "none"),
      withLayers("domain domain domain", "list"), column(3));
  if (grid.spacingKnown) text += "space units: \"mm\" \"mm\" \"mm\"\n";

  for (const auto& [key, value] : notesFor(header)) text += fmt::format("{}:={}\n", key, value);
  if (IsSegmentation && header.role == Role::Labels) text += formatSegmentPairs(header);
  return text + (dataFile.empty() ? "\n" : fmt::format("data file: {}\n", dataFile));
}

}  // namespace

VolumeReaders openNrrd(const Path& path) {
  if (!withoutByteOrderMark(InputFile(path).head(10)).starts_with("NRRD000"))
    throw FileError(path, "not a NRRD file: it does not start with NRRD");
  TextHeader fields(path, {});
  if (!fields.has("datafile") && fields.end() == 0)
    throw FileError(path, "the file is truncated: its header never ends");
  if (!isAmong(fields.text("dimension"), "3,4")) fields.reject("dimension");
  const ListAxis list = fields.text("dimension") == "4" ? takeListAxis(fields) : ListAxis{};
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
  if (fields.has("datafile")) header.files.push_back(path.parent_path() / fields.text("datafile"));
  return volumesAlong(list, fields, header);
}

std::unique_ptr<VolumeWriter> makeNrrdWriter(const Path& path, OutputFiles& files) {
  const bool isDetached = hasSuffix(path, ".nhdr");
  if (hasSuffix(path, ".seg.nrrd") || hasSuffix(path, ".seg.nhdr"))
    return makeTextHeaderWriter(path, isDetached, headerText<true>, files, LayerOrder::Interleaved);
  return makeTextHeaderWriter(path, isDetached, headerText<false>, files, LayerOrder::ByVolume);
}

}  // namespace vxs
