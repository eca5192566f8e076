#include "volume/io/common/slice_stack.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <set>
#include <utility>

#include "volume/io/common/array_axes.hpp"
#include "volume/io/common/skyscan_log.hpp"
#include "volume/io/files/numbered_name.hpp"

namespace vxs {
namespace {

class SliceReader final : public VolumeReader {
 public:
  using Decoder = std::function<void(const VolumeHeader&, int, std::span<std::byte>)>;

  SliceReader(VolumeHeader header, Decoder decode)
      : VolumeReader(std::move(header)), decode_(std::move(decode)) {}

  void read(Slices slices, std::span<std::byte> out) override {
    const std::size_t bytes = header().sliceBytes();
    tbb::parallel_for(0, slices.count, [&](int i) {
      decode_(header(), slices.first + i, out.subspan(bytes * i, bytes));
    });
  }

 private:
  Decoder decode_;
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

/// Positions slices by their file numbers, so that a skipped number leaves a gap.
void placeByNumbers(const NumberedRun& run, VolumeHeader& header) {
  const auto twin =
      std::ranges::adjacent_find(run.files, {}, [](const auto& file) { return file.first; });
  if (twin != run.files.end()) {
    header.defect = {
        std::next(twin)->second,
        fmt::format("it has the same slice number as {}", displayName(twin->second.filename())),
        voxelCount(header.grid.size)};
    return;
  }
  const std::uint64_t first = run.files.begin()->first;
  if (run.files.rbegin()->first - first == run.stride() * (run.files.size() - 1)) return;
  const double distance = header.grid.spacing.z / static_cast<double>(run.stride());
  for (const auto& [number, file] : run.files)
    header.slicePositions.emplace_back(0, 0, distance * static_cast<double>(number - first));
  header.grid.spacing.z = header.slicePositions.back().z / (header.grid.size.z - 1);
}

}  // namespace

std::uint64_t NumberedRun::stride() const {
  std::uint64_t least = files.rbegin()->first - files.begin()->first;
  for (auto next = std::next(files.begin()); next != files.end(); ++next)
    least = std::min(least, next->first - std::prev(next)->first);
  return least;
}

std::vector<NumberedRun> numberedRuns(const std::vector<Path>& paths) {
  std::map<Path, std::vector<Path>> alike;
  for (const Path& path : paths) {
    const NumberedName name(path);
    if (!name.pattern.starts_with('.')) alike[path.parent_path() / name.pattern].push_back(path);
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

VolumeHeader headerOfStack(VolumeHeader first, const NumberedRun& run) {
  VolumeHeader header = std::move(first);
  header.grid.size =
      checkedSize(header.grid.size.x, header.grid.size.y, std::ssize(run.files), run.first());
  header.info.description = displayName(run.first().filename());
  header.files.clear();
  for (const auto& [number, file] : run.files) header.files.push_back(file);
  if (!header.grid.spacingKnown) applySkyScanLog(header, run.stride());
  placeByNumbers(run, header);
  return header;
}

std::shared_ptr<VolumeReader> makeSliceReader(VolumeHeader header, SliceReader::Decoder decode) {
  return std::make_shared<SliceReader>(std::move(header), std::move(decode));
}

void requireLikeFirstSlice(const VolumeHeader& header, int z, const Path& file, Int3 size,
                           SampleType type) {
  const Int3 first = header.grid.size;
  if (size.x == first.x && size.y == first.y && type == header.type) return;
  throw FileError(
      file, fmt::format("slice {} is {}x{} {}, unlike the first, which is {}x{} {}", z + 1, size.x,
                        size.y, nameOf(type), first.x, first.y, nameOf(header.type)));
}

}  // namespace vxs
