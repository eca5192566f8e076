#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <set>

#include "volume/core/text.hpp"
#include "volume/io/common/folder.hpp"
#include "volume/io/files/numbered_name.hpp"
#include "volume/io/tiff/description.hpp"
#include "volume/io/tiff/tiff.hpp"

namespace vxs {
namespace {

struct PageAddress {
  Path file;
  std::optional<std::uint64_t> directoryOffset;  ///< None for a file of one slice.
};

class PagesReader final : public VolumeReader {
 public:
  PagesReader(VolumeHeader header, std::vector<PageAddress> pages)
      : VolumeReader(std::move(header)), pages_(std::move(pages)) {}

  void read(Slices slices, std::span<std::byte> out) override {
    const std::size_t bytes = header().sliceBytes();
    const Int3 size = header().grid.size;
    tbb::parallel_for(0, slices.count, [&](int i) {
      const auto& [path, directoryOffset] = pages_[slices.first + i];
      TiffFile file(path);
      if (directoryOffset) file.goTo(*directoryOffset);
      if (const auto page = file.page();
          page.width != size.x || page.height != size.y || page.type != header().type) {
        throw FileError(
            path, fmt::format("slice {} is {}x{} {}, unlike the first, which is {}x{} {}",
                              slices.first + i + 1, page.width, page.height, nameOf(page.type),
                              size.x, size.y, nameOf(header().type)));
      }
      file.read(out.subspan(bytes * i, bytes));
      if (!directoryOffset && file.nextPage())
        throw FileError(path, "it has several pages, unlike the first slice of its stack");
    });
  }

 private:
  std::vector<PageAddress> pages_;
};

/// Files whose names differ in only one number, sorted by that number.
struct NumberedRun {
  std::multimap<std::uint64_t, Path> files;
  bool hasSiblings = false;  ///< Whether other channels or time points are named like it.
};

/// Which of a name's numbers counts the slices: the one after a `z`, or else the one with the most
/// values. A number after `t` or `c` counts time points or channels, unless it starts the name.
std::optional<std::size_t> sliceCounterOf(const std::vector<NumberedName>& names) {
  const NumberedName& first = names.front();
  std::optional<std::size_t> best;
  std::size_t mostValues = 1;
  for (std::size_t i = 0; i < first.numbers.size(); ++i) {
    std::set<std::uint64_t> values;
    for (const NumberedName& name : names) values.insert(name.numbers[i]);
    const std::string word = first.wordBefore(i);
    if (values.size() > 1 && isAmong(word, "z,z_,z-,slice,slice_,slice-")) return i;
    const bool isWholeName =
        first.numbers.size() == 1 && word.size() == 1 && first.pattern.find('#') == 1;
    constexpr std::size_t kMaxChannels = 16;
    const bool isOtherAxis =
        isAmong(word, "t,tp,time,time_,timepoint,timepoint_") ||
        (isAmong(word, "c,ch,channel,channel_") && values.size() <= kMaxChannels);
    if (values.size() <= mostValues || (isOtherAxis && !isWholeName)) continue;
    std::tie(best, mostValues) = std::pair(i, values.size());
  }
  return best;
}

/// Groups the TIFF files among `paths` into numbered sequences.
std::vector<NumberedRun> numberedRuns(const std::vector<Path>& paths) {
  std::map<Path, std::vector<Path>> alike;
  for (const Path& path : paths) {
    const NumberedName name(path);
    if (isTiffName(path) && !name.pattern.starts_with('.'))
      alike[path.parent_path() / name.pattern].push_back(path);
  }
  std::vector<NumberedRun> runs;
  for (const auto& [pattern, files] : alike) {
    std::vector<NumberedName> names(files.begin(), files.end());
    const auto counter = sliceCounterOf(names);
    std::map<std::vector<std::uint64_t>, NumberedRun> byOtherNumbers;
    for (std::size_t i = 0; i < files.size(); ++i) {
      std::vector<std::uint64_t>& numbers = names[i].numbers;
      const std::uint64_t slice = counter ? std::exchange(numbers[*counter], 0) : 0;
      byOtherNumbers[numbers].files.emplace(slice, files[i]);
    }
    for (auto& [others, run] : byOtherNumbers)
      runs.push_back({std::move(run.files), !counter && files.size() > 1});
  }
  return runs;
}

/// Positions slices by their file numbers, so that a skipped number leaves a gap.
void placeByNumbers(const NumberedRun& run, VolumeHeader& header) {
  const std::uint64_t first = run.files.begin()->first;
  const std::uint64_t span = run.files.rbegin()->first - first;
  std::uint64_t stride = span;
  for (auto next = std::next(run.files.begin()); next != run.files.end(); ++next) {
    stride = std::min(stride, next->first - std::prev(next)->first);
    if (stride > 0) continue;
    header.defect = {next->second,
                     fmt::format("it has the same slice number as {}",
                                 displayName(std::prev(next)->second.filename())),
                     voxelCount(header.grid.size)};
    return;
  }
  if (span == stride * (run.files.size() - 1)) return;
  const double distance = header.grid.spacing.z / static_cast<double>(stride);
  for (const auto& [number, file] : run.files)
    header.slicePositions.emplace_back(0, 0, distance * static_cast<double>(number - first));
  header.grid.spacing.z = header.slicePositions.back().z / (header.grid.size.z - 1);
}

std::shared_ptr<VolumeReader> openStack(const NumberedRun& run) {
  const Path& first = run.files.begin()->second;
  const TiffFile opened(first);
  pageOrderOf(opened, first, 1);  // throws for a hyperstack that is spread over files
  VolumeHeader header = headerFrom(opened, first, std::ssize(run.files), SlicesIn::SeveralFiles);
  header.info.description = displayName(first.filename());
  header.files.clear();
  std::vector<PageAddress> pages;
  for (const auto& [number, file] : run.files) {
    header.files.push_back(file);
    pages.push_back({file, std::nullopt});
  }
  placeByNumbers(run, header);
  return std::make_shared<PagesReader>(std::move(header), std::move(pages));
}

/// Lists the pages of `file`, and leaves it on its first page.
std::vector<PageAddress> pagesOf(TiffFile& file, const Path& path) {
  constexpr std::size_t kMaxPages = 1'000'000;
  const std::uint64_t first = file.directoryOffset();
  std::vector<PageAddress> pages{{path, first}};
  while (pages.size() <= kMaxPages && file.nextPage())
    pages.push_back({path, file.directoryOffset()});
  file.goTo(first);
  return pages;
}

VolumeReaders splitPages(const TiffFile& file, const Path& path,
                         const std::vector<PageAddress>& pages, const PageOrder& order) {
  const auto& [depth, channel, time] = order;
  const VolumeHeader shared = headerFrom(file, path, depth.count, SlicesIn::OneFile);
  VolumeReaders volumes;
  const std::optional<double> interval = frameIntervalOf(file);
  for (std::int64_t t = 0; t < time.count; ++t) {
    for (std::int64_t c = 0; c < channel.count; ++c) {
      VolumeHeader header = shared;
      // The time points of one channel differ only in the last word of their identity.
      if (channel.count * time.count > 1)
        header.identity = fmt::format("{}:{} {}", path.string(), c, t);
      if (time.count > 1) header.info.description = fmt::format("(time {})", t + 1);
      if (channel.count > 1)
        header.info.description =
            trim(fmt::format("{} (channel {})", header.info.description, c + 1));
      if (interval) header.seconds = *interval * static_cast<double>(t);
      if (channel.count > 1) header.channelGroup = fmt::format("{} {}", path.string(), t);
      std::vector<PageAddress> own;
      own.reserve(depth.count);
      for (std::int64_t z = 0; z < depth.count; ++z)
        own.push_back(pages.at(t * time.stride + c * channel.stride + z * depth.stride));
      volumes.push_back(std::make_shared<PagesReader>(std::move(header), std::move(own)));
    }
  }
  return volumes;
}

}  // namespace

VolumeReaders openTiffPages(const Path& path) {
  TiffFile file(path);
  const std::vector<PageAddress> pages = pagesOf(file, path);
  const std::int64_t promised = declaredPageCount(file);
  if (promised <= std::ssize(pages)) {
    if (pages.size() == 1) return {};
    return splitPages(file, path, pages, pageOrderOf(file, path, std::ssize(pages)));
  }
  // Past 4 GB, ImageJ describes only the first page, and the others follow its samples.
  const auto start = file.uncompressedStart();
  if (!start || pages.size() > 1 || file.page().channels > 1) {
    throw FileError(path, fmt::format("the file is truncated: it has {} of its {} pages",
                                      pages.size(), promised));
  }
  if (pageOrderOf(file, path, promised).depth.count < promised)
    throw FileError(
        path, "a hyperstack of over 4 GB; save each channel and time point as a stack of its own");
  return {makePackedReader(headerFrom(file, path, promised, SlicesIn::OneFile),
                           std::make_shared<InputFile>(path), *start, file.order(),
                           DataEnd::MoreFollows)};
}

std::shared_ptr<VolumeReader> openAllTiffPages(const Path& path) {
  TiffFile file(path);
  const std::vector<PageAddress> pages = pagesOf(file, path);
  return splitPages(file, path, pages, {.depth = {std::ssize(pages), 1}}).front();
}

bool isTiffName(const Path& path) { return hasSuffix(path, ".tif") || hasSuffix(path, ".tiff"); }

VolumeReaders openTiff(const Path& path) {
  if (VolumeReaders volumes = openTiffPages(path); !volumes.empty()) return volumes;
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  for (const NumberedRun& run :
       numberedRuns(listFolder(folder, Depth::FolderAlone, Progress()).files)) {
    if (std::ranges::any_of(
            run.files, [&](const auto& file) { return file.second.filename() == path.filename(); }))
      return {openStack(run)};
  }
  return {openStack({{{0, path}}})};
}

VolumeReaders openTiffStacks(const std::vector<Path>& files) {
  VolumeReaders volumes;
  for (const NumberedRun& run : numberedRuns(files)) {
    const Path& first = run.files.begin()->second;
    try {
      if ((run.files.size() < 2 && !run.hasSiblings) || !openTiffPages(first).empty()) continue;
      volumes.push_back(openStack(run));
    } catch (const FileError& error) {
      volumes.push_back(makeUnreadable(error));
    }
  }
  return volumes;
}

}  // namespace vxs
