#pragma once

#include <QImage>
#include <QObject>
#include <QString>
#include <atomic>
#include <map>

#include "volume/io/open.hpp"
#include "volume/io/thumbnail.hpp"
#include "volume/ops/step.hpp"

namespace vxs::ui {

struct OpenRequest {
  Path path;  ///< Empty for the built-in sample.
  InputOptions options = {};
  Steps steps = {};  ///< To run once it is open.
};

QImage toImage(const Thumbnail& thumbnail);

/// What the GUI thread may know of an input's volumes.
struct Listing {
  struct Entry {
    std::string identity;
    QString title;
    QString details;
    QImage thumbnail;  ///< Null until it is made, or if it cannot be.
    QString defect;    ///< Why it cannot be opened; or empty.
  };

  std::vector<Entry> entries;
  bool complete = false;  ///< Whether all files have been read.
};

/// The volumes of one input. It belongs to the worker thread, but for `unwatched`.
class Catalogue {
 public:
  using Publisher = std::function<void(const Listing&)>;
  static constexpr int kThumbnailSide = 128;

  explicit Catalogue(OpenRequest request) : request_(std::move(request)) {}

  const OpenRequest& request() const { return request_; }
  std::size_t size() const { return volumes_.size(); }

  /// Finds the volumes, and returns the only one or the one that the request names. If the user
  /// must choose, it returns null, and publishes the list from the moment that this is clear.
  std::shared_ptr<VolumeReader> search(Progress& progress, const Publisher& publish);
  /// Only finds the volumes.
  void readHeaders(Progress& progress, const Findings& soFar = {});
  /// Publishes the list, and again as it gains the thumbnails that it lacks.
  void illustrate(Progress& progress, const Publisher& publish);
  /// Null if no volume has this `Entry::identity`.
  std::shared_ptr<VolumeReader> find(const std::string& identity) const;
  VolumeReader& volume(std::size_t index) const { return *volumes_.at(index); }
  /// Throws if its files were changed after their headers were read, which may no longer fit them.
  void requireUnchanged(std::size_t index) const;
  std::string identityOf(std::size_t index) const;
  std::size_t indexOf(const VolumeReader& reader) const;
  /// The volumes that repeat this one in its series or its file, with itself, in their order.
  std::vector<std::size_t> timePointsOf(std::size_t index) const;

  /// Set by any thread while nobody is looking at the list.
  std::atomic<bool> unwatched{false};

 private:
  struct Picture {
    int slices = 0;  ///< That the volume had when it was made.
    QImage image;
  };

  Listing listing() const;

  OpenRequest request_;
  VolumeReaders volumes_;
  std::vector<std::string> stamps_;  ///< Of each volume's files, once all have been found.
  bool complete_ = false;
  std::map<std::string, Picture> pictures_;
};

}  // namespace vxs::ui
