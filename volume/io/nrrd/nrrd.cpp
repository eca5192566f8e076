#include "volume/io/nrrd/nrrd.hpp"

#include "volume/io/common/data_files.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/io/nrrd/nrrd_axes.hpp"
#include "volume/io/nrrd/nrrd_writer.hpp"
#include "volume/io/nrrd/segments.hpp"

namespace vxs {
namespace {

bool startsAsNrrd(std::string_view head) {
  return withoutByteOrderMark(head).starts_with("NRRD000");
}

/// Returns the offset after `lines` line breaks from `start`.
std::uint64_t afterLines(const Path& file, std::uint64_t start, std::int64_t lines) {
  const std::string text = lines > 0 ? InputFile(file).head(start + limits::kHeaderBytes) : "";
  for (; lines > 0; --lines) {
    start = text.find('\n', start) + 1;
    if (start == 0) throw FileError(file, "it has fewer lines than its header's 'line skip'");
  }
  return start;
}

PackedData openData(const TextHeader& fields, const StoredType& stored, const Path& file,
                    std::uint64_t bytes) {
  if (fields.integer("lineskip") < 0) fields.reject("lineskip");
  const std::uint64_t start =
      afterLines(file, fields.has("datafile") ? 0 : fields.end(), fields.integer("lineskip"));
  const std::int64_t skip = fields.integer("byteskip");
  const std::string encoding = lowerCase(fields.text("encoding"));
  if (skip < -1 || skip > limits::kVoxels) fields.reject("byteskip");
  if (encoding == "raw")
    return openUncompressed(file, skip == -1 ? -1 : static_cast<std::int64_t>(start) + skip, bytes,
                            stored);
  // NRRD allows -1 only for raw data, but pynrrd writes it for compressed data with nothing before.
  const std::uint64_t skipped = std::max<std::int64_t>(skip, 0);
  if (isAmong(encoding, "gzip,gz")) return {openCompressed(file, start), skipped, stored};
  if (!isAmong(encoding, "ascii,text,txt")) fields.reject("encoding");
  return parseTextSamples(file, start + skipped, bytes / stored.bytes(), stored);
}

VolumeReaders openNrrd(const Path& path) {
  if (!startsAsNrrd(InputFile(path).head(10)))
    throw FileError(path, "not a NRRD file: it does not start with NRRD");
  const TextHeader fields(path, {});
  if (!fields.has("datafile") && fields.end() == 0)
    throw FileError(path, "the file is truncated: its header never ends");

  VolumeHeader header;
  header.files = {path};
  const NrrdAxes layout = readNrrdAxes(fields, header);
  const StoredType stored =
      fields.type("type", kNrrdTypes)
          .inOrder(fields.word("endian") == "big" ? std::endian::big : std::endian::little);
  if (fields.has("content")) header.info.description = printable(fields.text("content"));
  for (const auto& [key, value] : fields.pairs()) applyNote(key, value, header);

  const std::vector<Path> files = fields.has("datafile")
                                      ? dataFilesOf(fields, "datafile", layout.axes.back().length)
                                      : std::vector{path};
  if (fields.has("datafile")) header.files.insert(header.files.end(), files.begin(), files.end());
  const std::uint64_t bytes = bytesOfArray(layout.axes, stored);
  const auto layers = static_cast<int>(bytes / stored.bytes() / voxelCount(header.grid.size));
  return openPackedArray(
      header, layout.axes,
      joinDataFiles(path, files, bytes, std::bind_front(openData, fields, stored)),
      [&](VolumeHeader& own, int time, int channel) {
        own.labelStyles = readSegmentPairs(fields.pairs(), time + channel, layers);
        if (time < std::ssize(layout.seconds)) own.seconds = layout.seconds[time];
      });
}

}  // namespace

Format nrrdFormat() {
  return {.name = "NRRD",
          .suffixes = {".nrrd", ".nhdr"},
          .hasSignature = startsAsNrrd,
          .open = byPath<openNrrd>,
          .reads =
              "Two or three spatial axes in LPS, RAS or LAS space, with raw, gzip or text data, "
              "line and byte skips, and lists or patterns of data files. Each entry along a "
              "further axis is a time point, a channel, or a layer of labels.",
          .refuses = "Colour, and the bzip2 and hex encodings.",
          .outputs = {{"NRRD", ".nrrd", makeNrrdWriter},
                      {"NRRD, detached header", ".nhdr", makeNrrdWriter},
                      {"3D Slicer segmentation", ".seg.nrrd", makeNrrdWriter, true}}};
}

}  // namespace vxs
