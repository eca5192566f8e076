#include "volume/io/dicom/series.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "volume/io/common/folder.hpp"
#include "volume/io/dicom/lost_slices.hpp"
#include "volume/io/dicom/mosaic.hpp"
#include "volume/io/dicom/origin.hpp"
#include "volume/io/dicom/pixels.hpp"
#include "volume/io/dicom/stacks.hpp"
#include "volume/io/dicom/value_mapping.hpp"

namespace vxs::dicom {
namespace {

class StackReader final : public VolumeReader {
 public:
  StackReader(VolumeHeader header, Stack stack)
      : VolumeReader(std::move(header)), stack_(std::move(stack)) {}

  void read(Slices slices, std::span<std::byte> out) override {
    const SampleType storedType = stack_.front().format.type;
    if (header().type == storedType && !stack_.front().table) return readStored(slices, out);

    const std::size_t area = header().sliceBytes() / sizeof(float);
    const std::size_t bytes = area * bytesOf(storedType);
    std::vector<std::byte> stored(bytes * slices.count);
    readStored(slices, stored);
    tbb::parallel_for(0, slices.count, [&](int i) {
      lookUpValues(stack_[slices.first + i], std::span(stored).subspan(bytes * i, bytes),
                   {reinterpret_cast<float*>(out.data()) + area * i, area});
    });
  }

  std::shared_ptr<const Origin> dicomOrigin() const override { return readOrigin(stack_); }

 private:
  void readStored(Slices slices, std::span<std::byte> out) {
    const std::size_t bytes = out.size() / slices.count;

    // Frames of one file are read together, as opening it costs as much as decoding many.
    const auto wanted = std::span(stack_).subspan(slices.first, slices.count);
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i <= wanted.size(); ++i) {
      if (i == 0 || i == wanted.size() || wanted[i].file != wanted[i - 1].file) starts.push_back(i);
    }
    const bool oneFile = starts.size() == 2 && wanted.front().frameCount > 1;
    if (oneFile && (!kept_ || kept_->path() != wanted.front().file))
      kept_.emplace(wanted.front().file);
    tbb::parallel_for(std::size_t{1}, starts.size(), [&](std::size_t run) {
      const std::size_t first = starts[run - 1];
      if (wanted[first].tile)
        return readTiles(wanted.subspan(first, starts[run] - first),
                         out.subspan(bytes * first, bytes * (starts[run] - first)));
      if (readFromEnd(wanted[first], out.subspan(bytes * first, bytes))) return;
      std::optional<PixelFile> own;
      PixelFile& file = oneFile ? *kept_ : own.emplace(wanted[first].file);
      for (std::size_t i = first; i < starts[run]; ++i)
        file.read(wanted[i], out.subspan(bytes * i, bytes));
    });
    if (slices.count == 1 || slices.end() == std::ssize(stack_)) kept_.reset();
  }

  Stack stack_;
  /// A multi-frame file stays open between slabs, or reading time would be quadratic in its frames.
  std::optional<PixelFile> kept_;
};

struct Contents {
  std::vector<Image> images;
  std::vector<Unusable> unusable;
  std::vector<Path> others;  ///< Files that are not DICOM, or cannot be opened.

  /// Records a file. If `like` is given, only slices that may share a stack with it are kept.
  void add(const Path& file, FileContents header, const Image* like) {
    if (auto* other = std::get_if<Unusable>(&header)) return unusable.push_back(std::move(*other));
    auto* frames = std::get_if<std::vector<Image>>(&header);
    if (frames == nullptr) return others.push_back(file);
    for (Image& image : *frames) {
      if (like != nullptr && file.filename() != like->file.filename() &&
          !mayShareAStack(image, *like))
        continue;
      if (!images.empty()) shareTable(image, images.back());
      images.push_back(std::move(image));
    }
  }
};

std::shared_ptr<VolumeReader> readerOf(FoundStack found, const LostSlices& losses,
                                       const std::vector<Unusable>& unusable) {
  VolumeHeader header = headerOf(found.slices);
  header.identity = std::move(found.identity);
  header.seconds = found.seconds;
  std::ranges::move(found.notices, std::back_inserter(header.info.notices));
  if (!unusable.empty()) {
    header.info.notices.push_back(
        skippedNotice("DICOM files", unusable.size(),
                      fmt::format("{}: {}", displayName(unusable.front().file.filename()),
                                  unusable.front().reason)));
  }
  const Int3 size = header.grid.size;
  if (found.isAmbiguous) {
    header.defect = {header.files.front(),
                     "some positions of its series have more slices than others, and the files do "
                     "not say which volume each belongs to; is a file missing, or there twice?",
                     voxelCount(size)};
  }
  if (const auto lost = losses.bySeries.find(found.slices.front().seriesUid);
      lost != losses.bySeries.end())
    header.defect = defectOf(lost->second, voxelCount(size), voxelCount({size.x, size.y, 1}));
  return std::make_shared<StackReader>(std::move(header), std::move(found.slices));
}

/// Forms volumes from the parsed files. If `own` is given, only its series is returned.
FoundSeries seriesIn(Contents contents, const Image* own) {
  FoundSeries found{{}, std::move(contents.unusable)};
  std::ranges::move(findSuspectedSlices(contents.others, contents.images),
                    std::back_inserter(found.unusable));
  std::vector<FoundStack> stacks = formStacks(std::move(contents.images));
  const LostSlices losses = assignLostSlices(found.unusable, stacks);

  // Joining files that each had their own series UID may have changed the series UID of `own`.
  const auto holdsOwn = [&](const FoundStack& stack) {
    return std::ranges::any_of(stack.slices, [&](const Image& image) {
      return image.file.filename() == own->file.filename();
    });
  };
  const auto holder = own != nullptr ? std::ranges::find_if(stacks, holdsOwn) : stacks.end();
  const std::string wanted = holder != stacks.end() ? holder->slices.front().seriesUid
                                                    : (own != nullptr ? own->seriesUid : "");
  // The doses of a plan's beams share a series, but each file is a volume in its own right.
  const bool isOneDose =
      holder != stacks.end() && own->info.modality == "RTDOSE" && own->frameCount > 1;
  for (FoundStack& stack : stacks) {
    if (own == nullptr || (isOneDose ? holdsOwn(stack) : stack.slices.front().seriesUid == wanted))
      found.volumes.push_back(readerOf(std::move(stack), losses, found.unusable));
  }

  for (const auto& [series, lost] : losses.ofWholeSeries) {
    if (own == nullptr) found.volumes.push_back(makeUnreadable(defectOf(lost, 0, std::nullopt)));
  }
  return found;
}

FileContents readHeaderIfOpenable(const Path& file) {
  try {
    return readHeader(file);
  } catch (const FileError&) {
    return {};  // `findSuspectedSlices` decides later whether the file is a lost slice
  }
}

}  // namespace

FoundSeries findSeries(const std::vector<Path>& files, Progress& progress,
                       const PartialResultsCallback& soFar, const Image* like) {
  using Clock = Progress::Clock;
  constexpr std::size_t kBatch = 64;
  constexpr std::chrono::milliseconds kMinReportInterval{100};
  Contents contents;
  Clock::time_point nextReport;
  for (std::size_t first = 0; first < files.size(); first += kBatch) {
    if (soFar && !contents.images.empty() && Clock::now() >= nextReport) {
      const Clock::time_point start = Clock::now();
      soFar(seriesIn(contents, like).volumes);
      nextReport = Clock::now() + kMinReportInterval + 4 * (Clock::now() - start);  // 20% overhead
    }
    std::vector<FileContents> headers(std::min(kBatch, files.size() - first));
    tbb::parallel_for(std::size_t{0}, headers.size(), [&](std::size_t i) {
      headers[i] = readHeaderIfOpenable(files[first + i]);
      progress.advance(1.0 / static_cast<double>(files.size()));
    });
    if (const auto* slices = std::get_if<std::vector<Image>>(&headers.front());
        slices != nullptr && first == 0) {
      // An `Image` is large, and the other files are likely to hold as many as the first.
      constexpr std::size_t kMostReserved = 20'000;
      contents.images.reserve(std::min(slices->size() * files.size(), kMostReserved));
    }
    for (std::size_t i = 0; i < headers.size(); ++i)
      contents.add(files[first + i], std::move(headers[i]), like);
  }

  return seriesIn(std::move(contents), like);
}

VolumeReaders stackIgnoringContrast(const std::set<Path>& files) {
  Contents contents;
  for (const Path& file : files) contents.add(file, readHeaderIfOpenable(file), nullptr);
  std::erase_if(contents.images,
                [](const Image& image) { return image.tile && image.tile->corner != Int3{}; });
  for (Image& image : contents.images) {
    if (image.tile) image = mosaicOf(image);
    image.contrast = {};
  }
  return seriesIn(std::move(contents), nullptr).volumes;
}

VolumeReaders openSeriesOf(const Path& file, Progress& progress,
                           const PartialResultsCallback& soFar) {
  const FileContents own = readHeader(file);
  if (const auto* other = std::get_if<Unusable>(&own)) throw FileError(file, other->reason);
  const auto* images = std::get_if<std::vector<Image>>(&own);
  const Path folder = file.has_parent_path() ? file.parent_path() : ".";
  const Depth depth = images != nullptr ? Depth::FolderAlone : Depth::WithSubfolders;
  const FolderListing listing = listFolder(folder, depth, progress);
  FoundSeries found =
      findSeries(listing.files, progress, soFar, images != nullptr ? &images->front() : nullptr);
  addUnreadableFolders(listing, found.volumes);

  if (!found.volumes.empty()) return found.volumes;
  if (found.unusable.empty())
    throw FileError(file, "none of the images that it lists is beside it");
  throw FileError(found.unusable.front().file, found.unusable.front().reason);
}

}  // namespace vxs::dicom
