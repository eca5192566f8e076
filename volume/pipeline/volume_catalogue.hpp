#pragma once

#include <atomic>
#include <map>

#include "volume/io/common/thumbnail.hpp"
#include "volume/io/open.hpp"
#include "volume/ops/step.hpp"

namespace vxs {

struct OpenRequest {
  Path path;  ///< The input's path; empty for the built-in sample.
  InputOptions options = {};
  Steps steps = {};  ///< The steps to run once the scan is open.
  std::vector<ImageInput> images = {};
  bool addsImages =
      false;  ///< Whether the input joins the open document, in place of replacing it.
};

/// A copy of the list of an input's volumes, for use on the GUI thread.
struct VolumeListing {
  /// A volume, with its other time points and channels.
  struct Entry {
    std::size_t number = 0;  ///< As `--volume` takes it.
    std::string identity;
    std::string title;
    std::string details;
    /// Null until the thumbnail is made, or if that fails.
    std::shared_ptr<const Thumbnail> thumbnail;
    std::string defect;  ///< Why the volume cannot be opened, or empty.
  };

  std::vector<Entry> entries;
  bool complete = false;  ///< Whether all files have been read.
};

/// The volumes found in one file or folder. Worker thread only, except for `unwatched`.
class VolumeCatalogue {
 public:
  using Publisher = std::function<void(const VolumeListing&)>;
  static constexpr int kThumbnailSide = 128;

  explicit VolumeCatalogue(OpenRequest request) : request_(std::move(request)) {}

  const OpenRequest& request() const { return request_; }
  std::size_t size() const { return volumes_.size(); }

  /// Finds the volumes, and returns the first of the only series, or the one that the request
  /// names. If the user must choose, it returns null, and calls `publish` as soon as a second
  /// volume is found.
  std::shared_ptr<VolumeReader> search(Progress& progress, const Publisher& publish);
  /// Finds the volumes without choosing one or making thumbnails.
  void readHeaders(Progress& progress, const PartialResultsCallback& soFar = {});
  /// Makes the missing thumbnails, and calls `publish` before, during and after that.
  void makeThumbnails(Progress& progress, const Publisher& publish);
  /// Returns the volume with this `Entry::identity`, or null if there is none.
  std::shared_ptr<VolumeReader> find(const std::string& identity) const;
  VolumeReader& volume(std::size_t index) const { return *volumes_.at(index); }
  /// Throws if the volume's files have changed since their headers were read.
  void requireUnchanged(std::size_t index) const;
  std::string identityOf(std::size_t index) const;
  std::size_t indexOf(const VolumeReader& reader) const;
  /// Returns the indices of all time points of this volume's acquisition, in order.
  std::vector<std::size_t> timePointsOf(std::size_t index) const {
    return timePointsAmong(volumes_, index);
  }
  std::vector<std::size_t> channelsOf(std::size_t index) const {
    return channelsAmong(volumes_, index);
  }

  /// Any thread may set this to stop the making of thumbnails, when the list is no longer shown.
  std::atomic<bool> unwatched{false};

 private:
  struct CachedThumbnail {
    int slices = 0;  ///< The volume's slice count when the thumbnail was made.
    std::shared_ptr<const Thumbnail> image;
  };

  VolumeListing listing() const;

  OpenRequest request_;
  VolumeReaders volumes_;
  std::vector<std::string> fingerprints_;  ///< A fingerprint of each volume's files.
  bool complete_ = false;
  bool wasListed_ = false;  ///< Whether the user has been asked to choose.
  std::map<std::string, CachedThumbnail> thumbnails_;
};

}  // namespace vxs
