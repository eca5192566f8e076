#include "volume/io/dicom/lost_slices.hpp"

#include <algorithm>
#include <set>

#include "volume/io/files/numbered_name.hpp"

namespace vxs::dicom {
namespace {

using Numbers = std::vector<std::uint64_t>;
using SeriesSet = std::set<std::string>;

Path patternOf(const Path& file) { return file.parent_path() / NumberedName(file).pattern; }
Path extensionPatternOf(const Path& file) {
  return (file.parent_path() / "*").concat(patternOf(file).extension().string());
}

/// Says why a non-DICOM file is unusable, and whether that proves damage regardless of its name.
std::pair<std::string, bool> faultOf(const Path& file) {
  try {
    const std::string head = InputFile(file).head(kSignatureBytes);
    if (head.empty()) return {"it is empty", false};
    if (head.find_first_not_of('\0') == std::string::npos)
      return {"it starts with zeros alone", true};
    return {"it is not DICOM", false};
  } catch (const FileError& error) {
    return {std::string(error.cause()), true};
  }
}

/// Guesses the series of a damaged file from the names and folders of the readable files.
class SeriesLocator {
 public:
  explicit SeriesLocator(const std::vector<FoundStack>& stacks) {
    for (const FoundStack& stack : stacks) {
      for (const Image& image : stack.slices) {
        byPattern_[patternOf(image.file)].files[NumberedName(image.file).numbers] = image.seriesUid;
        byFolder_[image.file.parent_path()].insert(image.seriesUid);
      }
    }
    for (auto& [pattern, alike] : byPattern_) {
      const std::string* before = nullptr;
      for (const auto& [numbers, series] : alike.files) {
        const bool isNew = alike.series.insert(series).second;
        alike.interleaved = alike.interleaved || (!isNew && series != *before);
        before = &series;
      }
    }
  }

  SeriesSet seriesAround(const Path& file) const {
    const auto alike = byPattern_.find(patternOf(file));
    if (alike == byPattern_.end()) {
      const auto beside = byFolder_.find(file.parent_path());
      return beside != byFolder_.end() ? beside->second : SeriesSet();
    }
    const auto& [files, series, interleaved] = alike->second;
    if (interleaved) return series;

    // Of the two neighbours in name order, prefer the one that shares more leading numbers.
    const Numbers own = NumberedName(file).numbers;
    const auto after = files.lower_bound(own);
    std::map<std::ptrdiff_t, SeriesSet> byLikeness;
    for (const auto& near : {after, after == files.begin() ? files.end() : std::prev(after)}) {
      if (near != files.end())
        byLikeness[std::ranges::mismatch(own, near->first).in1 - own.begin()].insert(near->second);
    }
    return byLikeness.rbegin()->second;
  }

 private:
  struct NameGroup {
    std::map<Numbers, std::string> files;
    SeriesSet series;
    bool interleaved = false;  ///< Whether series alternate in name order, as with random names.
  };

  std::map<Path, NameGroup> byPattern_;
  std::map<Path, SeriesSet> byFolder_;
};

}  // namespace

std::vector<Unusable> findSuspectedSlices(const std::vector<Path>& others,
                                          const std::vector<Image>& images) {
  std::vector<Unusable> found;
  if (others.empty()) return found;
  std::set<Path> patterns;
  std::set<Path> endings;
  for (const Image& image : images) {
    patterns.insert(patternOf(image.file));
    endings.insert(extensionPatternOf(image.file));
  }
  for (const Path& file : others) {
    if (file.filename().string().starts_with('.') || file.filename() == "DICOMDIR" ||
        !endings.contains(extensionPatternOf(file)))
      continue;
    const auto [fault, isBlank] = faultOf(file);
    const bool damaged = isBlank || patterns.contains(patternOf(file));
    // Ignore files such as VERSION, which discs keep among slices that have no extension either.
    if (damaged || file.has_extension() || fault == "it is empty")
      found.push_back(
          {file,
           fault + (damaged ? ", and seems to be a lost slice of the DICOM series beside it" : ""),
           damaged,
           {}});
  }
  return found;
}

LostSlices assignLostSlices(const std::vector<Unusable>& unusable,
                            const std::vector<FoundStack>& stacks) {
  LostSlices losses;
  if (std::ranges::none_of(unusable, &Unusable::damaged)) return losses;
  SeriesSet readableSeries;
  SeriesSet joined;  // series merged from files that each had a different series UID
  for (const FoundStack& stack : stacks) {
    const Image& first = stack.slices.front();
    (first.hasOwnSeriesUid ? joined : readableSeries).insert(first.seriesUid);
  }
  const SeriesLocator locator(stacks);
  for (const Unusable& file : unusable) {
    if (!file.damaged) continue;
    const bool isNamed = !file.seriesUid.empty();
    SeriesSet owners = locator.seriesAround(file.file);
    if (isNamed)
      std::erase_if(owners, [&](const std::string& series) { return !joined.contains(series); });
    if (isNamed && readableSeries.contains(file.seriesUid)) owners = {file.seriesUid};
    for (const std::string& series : owners) losses.bySeries[series].push_back(file);
    if (owners.empty())
      losses.ofWholeSeries[isNamed ? file.seriesUid : file.file.parent_path().string()].push_back(
          file);
  }
  return losses;
}

Defect defectOf(const std::vector<Unusable>& lost, std::int64_t readableVoxels,
                std::optional<std::int64_t> voxelsOfASlice) {
  Defect defect{lost.front().file, lost.front().reason, readableVoxels};
  for (const Unusable& file : lost) {
    const auto voxels = file.voxels ? file.voxels : voxelsOfASlice;
    defect.voxels =
        defect.voxels && voxels ? std::optional(*defect.voxels + *voxels) : std::nullopt;
  }
  return defect;
}

}  // namespace vxs::dicom
