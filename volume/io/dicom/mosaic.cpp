#include "volume/io/dicom/mosaic.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/format.h>

#include <glm/geometric.hpp>

#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/pixels.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs::dicom {
namespace {

constexpr PrivateTag kSiemensTileCount{"siemens", "SIEMENS MR HEADER", 0x0019, 0x0A, EVR_US};
constexpr PrivateTag kSiemensCsaImage{"siemens", "SIEMENS CSA HEADER", 0x0029, 0x10, EVR_OB};
constexpr PrivateTag kUihTiles{"uih", "Image Private Header", 0x0065, 0x51, EVR_SQ};

bool hasImageType(DcmItem& data, std::string_view term) {
  const std::string type = text(data, DCM_ImageType);
  return std::ranges::count(split(type, "\\"), term) > 0;
}

/// The numbers of one entry in Siemens' CSA header; none if it is absent or damaged.
std::vector<double> csaNumbers(DcmItem& data, std::string_view name) {
  const auto key = keyOf(data, kSiemensCsaImage);
  DcmElement* element = nullptr;
  Uint8* start = nullptr;
  if (!key || data.findAndGetElement(*key, element).bad() ||
      element->getLengthField() > limits::kHeaderBytes || element->getUint8Array(start).bad() ||
      start == nullptr)
    return {};
  const std::string_view all(reinterpret_cast<const char*>(start), element->getLengthField());
  // An entry has 64 bytes of name and 20 of description. Each of its items is a text, after 16
  // bytes whose second word is its length. Both versions of the header agree in this.
  constexpr std::size_t kEntryBytes = 84;
  constexpr std::size_t kItemBytes = 16;
  std::size_t at = all.find(std::string(name) + '\0');
  std::vector<double> values;
  if (at == std::string_view::npos || at + kEntryBytes > all.size()) return values;
  const auto wordAt = [&](std::size_t offset) {
    std::uint32_t word = 0;
    std::memcpy(&word, &all[offset], sizeof(word));
    return std::size_t{word};
  };
  std::size_t items = wordAt(at + kEntryBytes - 8);
  for (at += kEntryBytes; items > 0 && at + kItemBytes <= all.size(); --items) {
    const std::string_view item = all.substr(at + kItemBytes, wordAt(at + 4));
    const auto value = parseNumber(trim(item.substr(0, item.find('\0'))));
    if (!value) break;
    values.push_back(*value);
    at += kItemBytes + (item.size() + 3) / 4 * 4;
  }
  return values;
}

int tilesAcross(std::size_t count) {
  return static_cast<int>(std::ceil(std::sqrt(static_cast<double>(count))));
}

/// Cuts the mosaic into `rows` of `tilesAcross`, and keeps the first `count` tiles.
std::vector<Image> cut(const Image& mosaic, std::size_t count, int rows) {
  const int across = tilesAcross(count);
  const PixelFormat& whole = mosaic.format;
  if (whole.columns % across != 0 || whole.rows % rows != 0)
    throw Error(fmt::format("a mosaic of {}x{} pixels, which its {} tiles cannot share",
                            whole.columns, whole.rows, count));
  std::vector<Image> tiles(count, mosaic);
  for (int i = 0; Image & image : tiles) {
    image.format.columns /= across;
    image.format.rows /= rows;
    image.tile = {{i % across * image.format.columns, i / across * image.format.rows, 0},
                  {whole.columns, whole.rows, 1}};
    image.sliceLocation.reset();
    ++i;
  }
  return tiles;
}

std::vector<Image> siemensTiles(DcmItem& data, Image mosaic) {
  const std::vector<double> listed = csaNumbers(data, "NumberOfImagesInMosaic");
  const double count =
      listed.empty() ? parseNumber(text(data, kSiemensTileCount)).value_or(0) : listed[0];
  if (count < 1 || count > kMaxSide)
    throw Error(
        "a Siemens mosaic that does not say how many tiles it has; an anonymizer may have removed "
        "its private tags");
  const auto distance = mosaic.statedDistance ? mosaic.statedDistance : mosaic.thickness;
  if (!mosaic.placed || !mosaic.pixelSpacing || !distance)
    throw Error("a Siemens mosaic that does not say where its tiles lie");

  glm::dvec3 normal = glm::normalize(glm::cross(mosaic.across, mosaic.down));
  const std::vector<double> stated = csaNumbers(data, "SliceNormalVector");
  // Unless the operator reverses them, Siemens numbers slices towards the left, the back or the
  // top.
  const glm::dvec3 main = glm::step(largestOf(glm::abs(normal)), glm::abs(normal));
  if (glm::dot(normal, stated.size() == 3 ? glm::dvec3(stated[0], stated[1], stated[2]) : main) < 0)
    normal = -normal;
  if (stated.size() != 3)
    mosaic.info.notices.emplace_back(
        "The mosaic lacks Siemens' CSA header, so the usual order of its slices was assumed.");

  std::vector<Image> tiles =
      cut(mosaic, static_cast<std::size_t>(count), tilesAcross(static_cast<std::size_t>(count)));
  // The stated position is that of the whole picture, if it were centred on the first slice.
  const glm::dvec2 margin = *mosaic.pixelSpacing *
                            glm::dvec2(mosaic.format.columns - tiles[0].format.columns,
                                       mosaic.format.rows - tiles[0].format.rows) /
                            2.0;
  for (int i = 0; Image & image : tiles)
    image.position +=
        mosaic.across * margin.x + mosaic.down * margin.y + normal * (*distance * i++);
  return tiles;
}

std::vector<Image> unitedImagingTiles(DcmItem& data, const Image& mosaic) {
  const auto key = keyOf(data, kUihTiles);
  const std::vector<DcmItem*> items = key ? itemsOf(data, *key) : std::vector<DcmItem*>();
  if (items.empty() || items.size() > kMaxSide ||
      numbers(data, DCM_ImageOrientationPatient, 6).empty())
    throw Error(
        "a United Imaging mosaic that does not say where its tiles lie; an anonymizer may have "
        "removed its private tags");
  // A last row with no tile in it is usually left out.
  const int across = tilesAcross(items.size());
  const int used = ceilDiv(static_cast<int>(items.size()), across);
  const bool isSquare = mosaic.format.rows % used != 0 ||
                        (mosaic.format.rows == mosaic.format.columns && used < across);
  std::vector<Image> tiles = cut(mosaic, items.size(), isSquare ? across : used);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    const std::vector<double> position = checkedNumbers(*items[i], DCM_ImagePositionPatient, 3);
    if (position.empty()) throw Error(fmt::format("tile {} of its mosaic has no position", i + 1));
    tiles[i].position = {position[0], position[1], position[2]};
    tiles[i].placed = tiles[i].located = tiles[i].readDifferentlyInV01 = true;
  }
  return tiles;
}

}  // namespace

bool isMosaic(DcmItem& data) {
  return hasImageType(data, "MOSAIC") || hasImageType(data, "VFRAME");
}

std::vector<Image> tilesOf(DcmItem& data, const Image& mosaic) {
  return hasImageType(data, "MOSAIC") ? siemensTiles(data, mosaic)
                                      : unitedImagingTiles(data, mosaic);
}

Image mosaicOf(Image tile) {
  const Int3 size = tile.tile.value().mosaicSize;
  std::tie(tile.format.columns, tile.format.rows, tile.tile) =
      std::tuple(size.x, size.y, std::nullopt);
  unplace(tile);
  return tile;
}

void readTiles(std::span<const Image> tiles, std::span<std::byte> out) {
  const Image mosaic = mosaicOf(tiles.front());
  const Int3 size{tiles.front().format.columns, tiles.front().format.rows, 1};
  const Int3 whole{mosaic.format.columns, mosaic.format.rows, 1};
  const std::size_t sample = bytesOf(mosaic.format.type);
  std::vector<std::byte> pixels(voxelCount(whole) * sample);
  if (!readFromEnd(mosaic, pixels)) PixelFile(mosaic.file).read(mosaic, pixels);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    copyStrided(&pixels[linearIndex(tiles[i].tile.value().corner, whole) * sample],
                stridesOf(whole), size, sample, &out[i * voxelCount(size) * sample], size);
  }
}

}  // namespace vxs::dicom
