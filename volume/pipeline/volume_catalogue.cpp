#include "volume/pipeline/volume_catalogue.hpp"

#include <fmt/core.h>
#include "volume/core/text.hpp"
#include "volume/document/source.hpp"
#include "volume/io/files/file_fingerprint.hpp"

namespace vxs {
namespace {

std::string detailsOf(const VolumeHeader& header) {
  if (isUnreadable(header)) return {};
  const Grid& grid = header.grid;
  std::string details(trim(header.info.modality + " " + formatSize(grid.size)));
  if (!grid.spacingKnown) return details;
  return fmt::format("{}\n{:.3g} x {:.3g} x {:.3g} mm", details, grid.spacing.x, grid.spacing.y,
                     grid.spacing.z);
}

/// Hashes the files' sizes and modification times. A new owner or link does not change the hash.
std::string hashFileMetadata(const VolumeHeader& header) {
  std::string text;
  for (const Path& file : header.files) {
    if (std::error_code ignored; !std::filesystem::is_directory(file, ignored))
      text += describeFile(file, false);
  }
  return digestOf(text);
}

}  // namespace

std::shared_ptr<VolumeReader> VolumeCatalogue::search(Progress& progress,
                                                      const Publisher& publish) {
  const InputOptions& options = request_.options;
  PartialResultsCallback soFar;
  if (std::holds_alternative<std::monostate>(options.volume)) {
    soFar = [&](const VolumeReaders& found) {
      volumes_ = found;
      if (firstOfEachSeries(found).size() > 1) makeThumbnails(progress, publish);
    };
  }
  readHeaders(progress, soFar);
  auto chosen = chooseVolume(volumes_, options.volume, request_.path);
  if (!chosen && !wasListed_ && firstOfEachSeries(volumes_).size() == 1) chosen = volumes_.front();
  if (!chosen) makeThumbnails(progress, publish);
  return chosen;
}

void VolumeCatalogue::readHeaders(Progress& progress, const PartialResultsCallback& soFar) {
  InputOptions options = request_.options;
  options.trustRawName = options.spacing.has_value();
  volumes_ = findVolumes(request_.path, options, progress, soFar);
  fingerprints_.clear();
  for (const auto& volume : volumes_) fingerprints_.push_back(hashFileMetadata(volume->header()));
  complete_ = true;
}

void VolumeCatalogue::requireUnchanged(std::size_t index) const {
  if (hashFileMetadata(volume(index).header()) == fingerprints_.at(index)) return;
  throw FileError(request_.path,
                  "it has changed since it was opened, so no more can be read from it. Save the "
                  "workspace, which keeps what is shown, or open it again.");
}

void VolumeCatalogue::makeThumbnails(Progress& progress, const Publisher& publish) {
  constexpr std::chrono::milliseconds kBetweenUpdates{100};
  wasListed_ = true;
  publish(listing());
  if (complete_) progress.restart();
  const std::vector<std::size_t> listed = firstOfEachSeries(volumes_);
  auto published = Progress::Clock::now();
  for (const std::size_t i : listed) {
    if (unwatched) break;
    progress.advance(complete_ ? 1.0 / static_cast<double>(listed.size()) : 0);
    CachedThumbnail& picture = thumbnails_[identityOf(i)];
    const int slices = volumes_[i]->header().grid.size.z;
    if (picture.slices == slices || (picture.slices > 0 && !complete_)) continue;
    try {
      picture = {slices, std::make_shared<Thumbnail>(makeThumbnail(*volumes_[i], kThumbnailSide))};
    } catch (const Error&) {
      picture = {slices, {}};  // the error is reported if the user opens the volume
    }
    if (Progress::Clock::now() - published > kBetweenUpdates) {
      publish(listing());
      published = Progress::Clock::now();
    }
  }
  publish(listing());
}

std::shared_ptr<VolumeReader> VolumeCatalogue::find(const std::string& identity) const {
  for (std::size_t i = 0; i < volumes_.size() && complete_; ++i) {
    if (identityOf(i) == identity) return volumes_[i];
  }
  return nullptr;
}

std::size_t VolumeCatalogue::indexOf(const VolumeReader& reader) const {
  return std::ranges::find(volumes_, &reader, [](const auto& one) { return one.get(); }) -
         volumes_.begin();
}

std::string VolumeCatalogue::identityOf(std::size_t index) const {
  return vxs::identityOf(volumes_, index);
}

VolumeListing VolumeCatalogue::listing() const {
  VolumeListing listing{{}, complete_};
  const std::vector<std::size_t> listed = firstOfEachSeries(volumes_);
  for (const std::size_t i : listed) {
    const VolumeHeader& header = volumes_[i]->header();
    std::string details = detailsOf(header);
    if (listed.size() < volumes_.size() && !header.defect) {
      for (const auto& [count, what] :
           {std::pair{timePointsOf(i).size(), "time points"}, {channelsOf(i).size(), "channels"}})
        details += count > 1 ? fmt::format("\n{} {}", count, what) : "";
    }
    const auto picture = thumbnails_.find(identityOf(i));
    // Missing slices count as damage only after all files have been read.
    const bool isDamaged = header.defect && (complete_ || isUnreadable(header));
    listing.entries.push_back(
        {i + 1, identityOf(i), header.info.description, details,
         picture != thumbnails_.end() ? picture->second.image : nullptr,
         isDamaged ? FileError(header.defect->file, header.defect->reason).what() : std::string()});
  }
  return listing;
}

}  // namespace vxs
