#include <fmt/format.h>

#include <set>

#include "volume/io/common/packed_array.hpp"
#include "volume/io/tiff/description.hpp"
#include "volume/io/tiff/ome.hpp"
#include "volume/io/tiff/tiff.hpp"

namespace vxs {
namespace {

struct PageAddress {
  Path file;
  std::optional<std::uint64_t> directoryOffset;  ///< None for a file of one slice.
};

using Pages = std::vector<PageAddress>;

void readPlane(const PageAddress& address, int plane, const VolumeHeader& header, int z,
               std::span<std::byte> out) {
  TiffFile file(address.file);
  if (address.directoryOffset) file.goTo(*address.directoryOffset);
  const TiffFile::Page page = file.page();
  requireLikeFirstSlice(header, z, address.file, {page.width, page.height, 1}, page.stored.type);
  file.read(plane, out);
  if (!address.directoryOffset && (page.planes > 1 || file.nextPage()))
    throw FileError(address.file, "it has several pages, unlike the first slice of its stack");
}

/// Lists the pages of `file`, and leaves it on its first page.
Pages pagesOf(TiffFile& file, const Path& path) {
  const std::uint64_t first = file.directoryOffset();
  Pages pages{{path, first}};
  while (std::ssize(pages) <= limits::kSlices && file.nextPage())
    pages.push_back({path, file.directoryOffset()});
  file.goTo(first);
  return pages;
}

ArrayAxes withRowsAndColumns(ArrayAxes axes, const VolumeHeader& header) {
  axes.insert(axes.begin(), {{AxisRole::X, header.grid.size.x}, {AxisRole::Y, header.grid.size.y}});
  return axes;
}

VolumeDescriber timesEvery(std::optional<double> seconds) {
  return [=](VolumeHeader& header, int time, int /*channel*/) {
    if (seconds) header.seconds = *seconds * time;
  };
}

/// Makes the volumes of `pages`, whose planes are counted along `planeAxes`.
VolumeReaders volumesOfPages(VolumeHeader shared, Pages pages, int planesInPage,
                             const ArrayAxes& planeAxes, const VolumeDescriber& describe) {
  const ArrayAxes axes = withRowsAndColumns(planeAxes, shared);
  shared.grid.size = checkedSize(axes, shared.files.front());
  std::vector<std::int64_t> lengths = lengthsOf(axes);
  lengths[0] = lengths[1] = 1;
  const std::int64_t stride = spatialStrides(axes, lengths)[2];
  const auto all = std::make_shared<const Pages>(std::move(pages));
  VolumeReaders volumes;
  for (auto& [header, corner] : volumesOfArray(shared, axes, describe)) {
    const std::int64_t first = offsetIn(lengths, corner);
    for (int z = 0; z < header.grid.size.z; ++z) {
      const Path& file = all->at((first + z * stride) / planesInPage).file;
      if (file != header.files.front() && file != header.files.back()) header.files.push_back(file);
    }
    volumes.push_back(makeSliceReader(std::move(header), [=](const VolumeHeader& own, int z,
                                                             std::span<std::byte> out) {
      const std::int64_t plane = first + z * stride;
      readPlane((*all)[plane / planesInPage], static_cast<int>(plane % planesInPage), own, z, out);
    }));
  }
  return volumes;
}

/// Finds the pages of the images in an OME-TIFF data set, whose files lie in one folder.
class OmePages {
 public:
  OmePages(Path path, Pages own, const std::vector<OmeImage>& images)
      : path_(std::move(path)), byFile_{{"", std::move(own)}} {
    for (const OmeImage& image : images) {
      for (const OmeImage::Pages& run : image.pages) names_.insert(run.file);
    }
  }

  /// Whether the description speaks of this file alone, whatever it has since been renamed to.
  bool isOneFile() const { return names_.size() <= 1; }
  bool areAllFilesThere() const {
    return std::ranges::all_of(names_, [&](const std::string& name) {
      std::error_code ignored;
      return isOneFile() || name.empty() || std::filesystem::exists(pathOf(name), ignored);
    });
  }

  Pages of(const OmeImage& image) {
    double count = 1;
    for (const ArrayAxis& axis : image.axes) count *= static_cast<double>(axis.length);
    if (count > limits::kSlices)
      throw FileError(
          path_, fmt::format("it describes {:g} pages; the limit is {}", count, limits::kSlices));
    std::map<std::int64_t, PageAddress> found;
    const auto wanted = static_cast<std::int64_t>(count);
    for (const auto& [file, page, first, length] :
         image.pages.empty() ? std::vector{OmeImage::Pages{"", taken_, 0, {}}} : image.pages) {
      const Pages& source = pagesIn(isOneFile() ? "" : file);
      for (std::int64_t i = 0;
           i < length.value_or(wanted) && first + i < wanted && page + i < std::ssize(source); ++i)
        found[first + i] = source[page + i];
    }
    if (std::ssize(found) < wanted)
      throw FileError(path_, fmt::format("the file is truncated: it has {} of its {} pages",
                                         found.size(), wanted));
    taken_ += wanted;
    Pages pages;
    for (auto& [number, page] : found) pages.push_back(std::move(page));
    return pages;
  }

  bool leavesPagesOut() const { return isOneFile() && taken_ < std::ssize(byFile_.at("")); }

 private:
  Path pathOf(const std::string& name) const {
    return path_.parent_path() / split(name, "/\\").back();
  }

  const Pages& pagesIn(const std::string& name) {
    if (!byFile_.contains(name)) {
      TiffFile file(pathOf(name));
      byFile_[name] = pagesOf(file, pathOf(name));
    }
    return byFile_.at(name);
  }

  Path path_;
  std::set<std::string> names_;
  std::map<std::string, Pages> byFile_;
  std::int64_t taken_ = 0;
};

bool hasOnlyUnnamedChannels(const OmeImage& image) {
  const auto isLong = [](const ArrayAxis& axis) { return axis.length > 1; };
  return std::ranges::count_if(image.axes, isLong) == 1 &&
         std::ranges::find_if(image.axes, isLong)->role == AxisRole::Channel &&
         std::ranges::all_of(image.channelNames, &std::string::empty);
}

VolumeReaders openOme(const Path& path, const Pages& own, const std::vector<OmeImage>& images) {
  OmePages finder(path, own, images);
  // Slices that each carry the whole stack's description, but not each other's names, are numbered.
  const auto isPlain = [](const ArrayAxis& axis) {
    return axis.role == AxisRole::Z || axis.length == 1;
  };
  if (own.size() == 1 && images.size() == 1 && (finder.isOneFile() || !finder.areAllFilesThere()) &&
      std::ranges::all_of(images[0].axes, isPlain) && TiffFile(path).page().planes == 1)
    return {};
  VolumeReaders volumes;
  for (int number = 1; const OmeImage& image : images) {
    Pages pages = finder.of(image);
    TiffFile first(pages.front().file);
    first.goTo(pages.front().directoryOffset.value());
    VolumeHeader header = headerFrom(first, path, SlicesIn::OneFile);
    if (image.spacing || images.size() > 1)
      std::tie(header.grid.spacing, header.grid.spacingKnown) =
          std::pair(image.spacing.value_or(glm::dvec3(1)), image.spacing.has_value());
    if (images.size() > 1)
      std::tie(header.info.description, header.identity) =
          std::pair(image.name, fmt::format("#{}", number++));
    const TiffFile::Page page = first.page();
    ArrayAxes axes = image.axes;
    if (page.depth > 1)
      throw FileError(
          path, "an OME-TIFF with several slices in a page; save it with a page for each slice");
    // tifffile names the axes of a volume CYX if it is not told them.
    if (page.planes == 1 && hasOnlyUnnamedChannels(image)) {
      axes = {{AxisRole::Z, std::ssize(pages)}};
      header.grid.spacingKnown = false;
      header.info.notices.emplace_back(kChannelsAsSlices);
    }
    axes.insert(axes.begin(), {AxisRole::Channel, page.planes});
    const auto describe = [&](VolumeHeader& volume, int time, int channel) {
      timesEvery(image.interval)(volume, time, channel);
      if (page.planes == 1 && channel < std::ssize(image.channelNames))
        volume.channelName = image.channelNames[channel];
    };
    std::ranges::move(
        volumesOfPages(std::move(header), std::move(pages), page.planes, axes, describe),
        std::back_inserter(volumes));
    if (std::ssize(volumes) > kMaxSide)
      throw FileError(path, fmt::format("it holds too many volumes; the limit is {}", kMaxSide));
  }
  if (finder.leavesPagesOut())
    throw FileError(
        path,
        "an OME-TIFF with more pages than it describes; save each image as a stack of its own");
  return volumes;
}

/// The volumes in a file's pages; none for a file of one slice.
VolumeReaders openTiffPages(const Path& path) {
  TiffFile file(path);
  const Pages pages = pagesOf(file, path);
  const TiffFile::Page page = file.page();
  if (const auto images = parseOme(file.description(), page.packing.samples * page.separateSamples);
      !images.empty())
    return openOme(path, pages, images);
  const std::int64_t promised = std::max(declaredPageCount(file), std::ssize(pages));
  VolumeHeader header = headerFrom(file, path, SlicesIn::OneFile);
  const auto start = file.uncompressedStart();
  const bool isPlain = start && pages.size() == 1 &&
                       page.packing.samples * page.separateSamples == 1 &&
                       page.packing.bits % 8 == 0;
  if (promised > std::ssize(pages) && !isPlain)
    throw FileError(path, fmt::format("the file is truncated: it has {} of its {} pages",
                                      pages.size(), promised));
  const ArrayAxes axes = planeAxesOf(file, promised, header);
  if (axes.empty()) return {};
  const VolumeDescriber describe = timesEvery(frameIntervalOf(file));
  if (!isPlain) return volumesOfPages(std::move(header), pages, page.planes, axes, describe);
  // Past 4 GB, ImageJ describes only the first page, and the others follow its samples.
  return openPackedArray(header, withRowsAndColumns(axes, header),
                         {std::make_shared<InputFile>(path), start.value(),
                          page.stored.inOrder(file.order()), DataEnd::MoreFollows},
                         describe);
}

std::shared_ptr<VolumeReader> openTiffStack(const NumberedRun& run) {
  if (!openTiffPages(run.first()).empty()) return nullptr;
  return makeSliceReader(
      headerOfStack(headerFrom(TiffFile(run.first()), run.first(), SlicesIn::SeveralFiles), run),
      [](const VolumeHeader& header, int z, std::span<std::byte> out) {
        readPlane({header.files[z], std::nullopt}, 0, header, z, out);
      });
}

}  // namespace

std::shared_ptr<VolumeReader> openAllTiffPages(const Path& path) {
  TiffFile file(path);
  const Pages pages = pagesOf(file, path);
  return volumesOfPages(headerFrom(file, path, SlicesIn::OneFile), pages, 1,
                        {{AxisRole::Z, std::ssize(pages)}}, {})
      .front();
}

bool isTiffName(const Path& path) { return hasSuffix(path, ".tif") || hasSuffix(path, ".tiff"); }

Format tiffFormat() {
  return {.name = "TIFF",
          .suffixes = {".tif", ".tiff", ".ome.tif", ".ome.tiff", ".btf", ".tf8"},
          .open = byPath<openTiffPages>,
          .openStack = openTiffStack,
          .reads =
              "Multi-page TIFF and BigTIFF files and [stacks](#stacks-of-slices) of numbered "
              "slices, of 1 to 64 bits. Each channel and time point of an ImageJ, OME or tifffile "
              "hyperstack is a volume, and so is each image of an OME-TIFF, which may be spread "
              "over the files of one folder. RGB with three equal channels is read as grey.",
          .refuses =
              "Colour, tiles that are several slices deep, and hyperstacks that do not name the "
              "depth axis.",
          .outputs = {{"TIFF", ".tif", makeTiffWriter},
                      {"TIFF, long ending", ".tiff", makeTiffWriter}}};
}

}  // namespace vxs
