#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "volume/core/text.hpp"
#include "volume/io/files/new_file.hpp"
#include "volume/io/zarr/image.hpp"
#include "volume/io/zarr/zarr.hpp"

namespace vxs::zarr {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxVolumes = 100'000;

/// The groups and arrays in a group, with `2` before `10`.
std::vector<Path> childrenOf(const Path& group) {
  std::vector<Path> children;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(group, error)) {
    if (!isHiddenName(entry.path()) && isStore(entry.path())) children.push_back(entry.path());
  }
  if (error) throw FileError(group, "cannot list", error.value());
  std::ranges::sort(children, {}, [](const Path& child) {
    return std::pair(parseInteger(child.filename().string()).value_or(INT64_MAX), child);
  });
  return children;
}

struct Contents {
  std::vector<std::shared_ptr<const Image>> images;  ///< The readable images; never empty.
  /// The errors of unreadable images, each keyed by the number of readable images before it.
  std::multimap<std::size_t, FileError> faults;
};

/// Walks the groups down to each image, which covers series, plates and wells alike. It throws if
/// no image can be read.
Contents contentsOf(const Path& store, const Progress& progress) {
  Contents contents;
  std::set<Path> seen;  // links may lead in a circle
  for (std::vector<Path> waiting{store}; !waiting.empty();) {
    progress.throwIfCancelled();
    const Path folder = std::move(waiting.back());
    waiting.pop_back();
    if (std::error_code ignored; !seen.insert(fs::canonical(folder, ignored)).second) continue;
    try {
      if (auto image = readImage(folder)) {
        contents.images.push_back(std::make_shared<const Image>(std::move(*image)));
      } else {
        const std::vector<Path> children = childrenOf(folder);
        waiting.insert(waiting.end(), children.rbegin(), children.rend());
      }
    } catch (const FileError& error) {
      contents.faults.emplace(contents.images.size(), error);
    }
  }
  if (!contents.images.empty()) return contents;
  if (!contents.faults.empty()) throw FileError(contents.faults.begin()->second);
  throw FileError(store, "there is no image or array in this Zarr group");
}

/// Each time point and channel of an image, the last axis counting fastest.
std::vector<Indices> volumesOf(const Image& image, std::size_t most) {
  std::vector<Indices> volumes{Indices(image.axes.size())};
  for (std::size_t axis = 0; axis < image.axes.size(); ++axis) {
    if (image.axes[axis].kind == Axis::Kind::Space) continue;
    const std::int64_t count = image.finest->shape[axis];
    if (count * volumes.size() > most) {
      throw FileError(image.folder,
                      fmt::format("it has more than {} time points and channels", kMaxVolumes));
    }
    for (Indices& at : std::exchange(volumes, {})) {
      for (; at[axis] < count; ++at[axis]) volumes.push_back(at);
    }
  }
  return volumes;
}

/// Adds time point and channel to a volume's description and identity. The time is the last word.
void setIdentityAndDescription(const Image& image, const Indices& at, VolumeHeader& header) {
  std::vector<std::string> words;
  std::string time = " ";
  std::size_t channel = 0;
  const std::string imageIdentity = header.identity;
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    const Axis::Kind kind = image.axes[axis].kind;
    if (kind == Axis::Kind::Space || image.finest->shape[axis] == 1) continue;
    (kind == Axis::Kind::Time ? time : header.identity) += fmt::format(":{}", at[axis]);
    if (kind == Axis::Kind::Time) {
      words.push_back(fmt::format("time {}", at[axis] + 1));
      const Dataset& finest = image.datasets.front();
      if (const auto unit = image.axes[axis].seconds; unit && !finest.scale.empty())
        header.seconds =
            (finest.translation[axis] + finest.scale[axis] * static_cast<double>(at[axis])) * *unit;
    } else {
      channel = at[axis];
      const bool named = channel < image.channels.size() && !image.channels[channel].name.empty();
      if (named) header.channelName = image.channels[channel].name;
      words.push_back(named ? image.channels[channel].name
                            : fmt::format("channel {}", channel + 1));
    }
  }
  if (header.identity != imageIdentity) header.channelGroup = image.folder.string() + time;
  header.identity += time;
  if (channel < image.channels.size()) header.info.window = image.channels[channel].window;
  std::string& description = header.info.description;
  if (!words.empty()) description += fmt::format(" ({})", fmt::join(words, ", "));
  description = std::string(trim(description));
}

VolumeReaders readersOf(const Contents& contents, const Path& store, const Path& root) {
  VolumeReaders readers;
  auto fault = contents.faults.begin();
  const auto addFaultsBefore = [&](std::size_t image) {
    for (; fault != contents.faults.end() && fault->first <= image; ++fault)
      readers.push_back(makeUnreadable(fault->second));
  };
  for (std::size_t count = 0; const auto& image : contents.images) {
    addFaultsBefore(count++);
    const std::vector<Indices> volumes =
        volumesOf(*image, kMaxVolumes - std::min(readers.size(), kMaxVolumes));
    VolumeHeader shared = headerOf(*image);
    constexpr std::size_t kMostLabelVolumes = 256;
    if (volumes.size() * contents.images.size() > kMostLabelVolumes) {
      // Drop these large fields: only label files need them, and a label file has few volumes.
      shared.slicePositions.clear();
      shared.labelStyles.clear();
    }
    shared.identity = displayName(image->folder.lexically_relative(root));
    const std::string place = displayName(image->folder.lexically_relative(store));
    shared.info.description =
        trim(contents.images.size() > 1 ? place + " " + image->name : image->name);
    for (const Indices& at : volumes) {
      VolumeHeader header = shared;
      setIdentityAndDescription(*image, at, header);
      readers.push_back(makeReader(image, at, std::move(header)));
    }
  }
  addFaultsBefore(SIZE_MAX);
  return readers;
}

}  // namespace

std::optional<Path> storeDescribedBy(const Path& file) {
  if (file.filename() != ".zattrs" &&
      std::ranges::count(kZarrMarkers, file.filename().string()) == 0)
    return std::nullopt;
  return file.has_parent_path() ? file.parent_path() : ".";
}

Path withoutSlash(const Path& path) {
  return !path.has_filename() && hasSuffix(path.parent_path(), kSuffix) ? path.parent_path() : path;
}

VolumeReaders openImages(const Path& store, const Progress& progress, const Path& input) {
  return readersOf(contentsOf(store, progress), store, input.empty() ? store : input);
}

VolumeReaders openLabels(const Path& store, const Progress& progress) {
  Contents contents = contentsOf(store, progress);
  if (const Path labels = contents.images.front()->folder / "labels";
      contents.images.size() == 1 && isStore(labels) && !childrenOf(labels).empty())
    contents = contentsOf(labels, progress);
  if (contents.images.size() > 1) {
    throw FileError(
        store, fmt::format("it holds {} images of labels; name one, such as {}",
                           contents.images.size(), displayName(contents.images.front()->folder)));
  }
  return readersOf(contents, store, store);
}

Format format() {
  return {
      .name = "OME-Zarr",
      .otherSuffixes = {kSuffix, ".zarr", "zarr.json", ".zattrs", ".zgroup", ".zarray"},
      .open =
          [](const Path& path, const Search& search) {
            const auto store = storeDescribedBy(path);
            return store ? openImages(*store, search.progress) : VolumeReaders{};
          },
      .reads =
          "[OME-NGFF](#ome-zarr) 0.1 to 0.5 and plain Zarr 2 and 3, including shards and CRC-32C. "
          "Chunks may be Blosc, Zstandard, gzip, zlib or uncompressed, in any byte and axis order.",
      .refuses =
          "Unlisted codecs, filters, `float16`, complex numbers, nested shards, chunks over 2 GB, "
          "transformations other than scale and translation, and remote stores.",
      .outputs = {{"OME-Zarr", kSuffix, makeWriter}}};
}

}  // namespace vxs::zarr
