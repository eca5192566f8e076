#include "volume/io/raw/raw.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"
#include "volume/io/common/packed_array.hpp"
#include "volume/io/common/text_header.hpp"

namespace vxs {
namespace {

std::optional<Int3> sizeIn(std::string_view word) {
  const auto sides = split(word, "x");
  if (sides.size() != 3) return std::nullopt;
  const auto side = [&](std::size_t axis) {
    const std::int64_t length = parseInteger(sides[axis]).value_or(0);
    return length <= kMaxSide ? static_cast<int>(length) : 0;
  };
  const Int3 size{side(0), side(1), side(2)};
  return smallestOf(size) > 0 ? std::optional(size) : std::nullopt;
}

class RawWriter final : public VolumeWriter {
 public:
  RawWriter(const Path& path, OutputFiles& files) : path_(path), file_(files.create(path)) {}

  void begin(const OutputHeader& header) override {
    const Grid& grid = header.grid;
    if (const auto named = rawLayoutInName(path_);
        named && (named->size != grid.size || named->type != header.type)) {
      throw FileError(
          path_,
          fmt::format("the voxels are {} {}, and this name would have them read as something else",
                      formatSize(grid.size), nameOf(header.type)));
    }
    layout_ =
        fmt::format("a raw file does not record its layout, which is {} {}, little-endian{}.",
                    formatSize(grid.size), nameOf(header.type),
                    grid.spacingKnown ? fmt::format(", spacing {:g},{:g},{:g} mm", grid.spacing.x,
                                                    grid.spacing.y, grid.spacing.z)
                                      : "");
  }

  void write(std::span<const std::byte> samples) override { file_.write(samples); }
  std::optional<std::string> finish() override { return layout_; }

 private:
  Path path_;
  ByteSink& file_;
  std::string layout_;
};

std::shared_ptr<VolumeReader> readerOf(const Path& path, const RawLayout& layout,
                                       VolumeHeader header) {
  header.grid.size = checkedSize(layout.size.x, layout.size.y, layout.size.z, path);

  header.files.push_back(path);
  auto file = std::make_shared<InputFile>(path);
  if (file->size() != layout.fileBytes()) {
    throw FileError(
        path, fmt::format("the file is too {}: it has {} bytes, but {} {}{} takes {}",
                          file->size() < layout.fileBytes() ? "short" : "long", file->size(),
                          formatSize(layout.size), nameOf(layout.type),
                          layout.offset > 0 ? fmt::format(" at offset {}", layout.offset) : "",
                          layout.fileBytes()));
  }
  return openPackedArray(std::move(header), axesOf(layout.size),
                         {file, layout.offset, StoredType{layout.type}.inOrder(layout.order)})
      .front();
}

/// Opens the volume that a `.dat` sidecar describes, given either file. Null without a sidecar.
std::shared_ptr<VolumeReader> openWithSidecar(const Path& path) {
  const bool givenSidecar = hasSuffix(path, ".dat");
  const Path sidecar = givenSidecar ? path : sidecarPathOf(path, ".dat");
  if (std::error_code ignored; !std::filesystem::is_regular_file(sidecar, ignored)) return nullptr;
  const TextHeader fields(sidecar, {.lastField = "(none)"});
  if (!fields.has("resolution") || !fields.has("objectfilename")) return nullptr;
  // The name may be a whole path on the computer that wrote it.
  const Path data = sidecar.parent_path() / split(fields.text("objectfilename"), "/\\").back();
  if (!givenSidecar && lowerCase(data.filename().string()) != lowerCase(path.filename().string()))
    return nullptr;

  constexpr std::array<std::string_view, kSampleTypes.size()> kTypeNames{
      "uchar", "char", "ushort", "short", "uint", "int", "float", "double"};
  VolumeHeader header;
  header.files = {sidecar};
  header.grid.spacingKnown = fields.has("slicethickness");
  if (header.grid.spacingKnown) header.grid.spacing = fields.vector("slicethickness");
  if (header.grid.finestSpacing() <= 0) fields.reject("slicethickness");
  const std::vector<std::int64_t> size = fields.lengths("resolution", 3);
  return readerOf(
      givenSidecar ? data : path,
      {checkedSize(size[0], size[1], size[2], sidecar), fields.type("format", kTypeNames).type},
      std::move(header));
}

}  // namespace

std::optional<RawLayout> rawLayoutInName(const Path& path) {
  const std::string name = lowerCase(path.filename().string());
  std::optional<Int3> size;
  std::optional<SampleType> type;
  for (const std::string_view word : split(name, "_-. ")) {
    if (const auto found = sizeIn(word)) size = found;
    if (const auto found = sampleTypeNamed(word)) type = found;
  }
  if (!size || !type) return std::nullopt;
  return RawLayout{*size, *type};
}

std::shared_ptr<VolumeReader> openRaw(const Path& path, const RawLayout& layout) {
  VolumeHeader header;
  header.grid.spacingKnown = false;
  return readerOf(path, layout, std::move(header));
}

VolumeReaders openDescribedRaw(const Path& path, const Search& search) {
  if (auto described = openWithSidecar(path)) return {described};
  const auto layout = search.trustRawName ? rawLayoutInName(path) : std::nullopt;
  return layout ? VolumeReaders{openRaw(path, *layout)} : VolumeReaders{};
}

Format rawFormat() {
  return {.name = "raw",
          .suffixes = {".dat"},
          .otherSuffixes = {".raw"},
          .open = openDescribedRaw,
          .reads =
              "Headerless voxels in a file of any name, whose layout comes from `--raw`, the "
              "window's dialog, a `.dat` sidecar, or a name such as `core_512x512x300_uint16.raw`.",
          .refuses = "A file whose length does not match the layout.",
          .outputs = {{"Raw", ".raw",
                       [](const Path& path, OutputFiles& files) -> std::unique_ptr<VolumeWriter> {
                         return std::make_unique<RawWriter>(path, files);
                       }}}};
}

}  // namespace vxs
