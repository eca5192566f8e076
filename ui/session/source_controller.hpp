#pragma once

#include "ui/session/session.hpp"
#include "volume/io/raw/guess.hpp"
#include "volume/pipeline/volume_catalogue.hpp"

namespace vxs::ui {

/// Opens scans in a session, and changes which scan its document runs on. It emits a signal to ask
/// for any decision that only the user can make.
class SourceController : public QObject {
  Q_OBJECT

 public:
  explicit SourceController(Session& session) : session_(session) {}

  void open(const OpenRequest& request);
  /// Opens volumes of a `listed` input, as soon as all its files have been read. The first that is
  /// no PET becomes the scan, and the others its images. `fillGaps` answers `needsGapFilled`.
  void open(const std::shared_ptr<VolumeCatalogue>& catalogue,
            const std::vector<std::string>& identities, bool fillGaps = false);
  /// Emits `listed` again for the volumes of the open input.
  void listVolumes();
  // The following functions change the sources, and can be undone.
  void addImages(const Path& path) { open({.path = path, .addsImages = true}); }
  void removeImage(const std::string& name);
  /// Appends the steps that `read` gives. If they read one image that the document lacks, an added
  /// image that no step uses takes that name: the chosen one, or else the only one.
  void runRecipe(const std::function<Steps()>& read, const QString& title);
  /// Imports labels that belong to `image`, and so move with it.
  void importLabels(const Path& path, const std::string& image = kScanName);
  void setGeometry(const std::optional<glm::dvec3>& spacing,
                   const std::optional<glm::dmat3>& direction);
  /// While `playing`, consecutive time points share one undo entry.
  void showTimePoint(std::size_t number, bool playing = false, bool fillGaps = false);
  /// Loads a region of interest from the scan's files; with no box, the whole scan or its overview.
  void showRegion(const std::optional<Box>& box);

 Q_SIGNALS:
  /// The file's format is unknown, so `open` must be called again with a raw layout.
  void needsRawLayout(const vxs::OpenRequest& request, const std::vector<vxs::RawGuess>& guesses);
  /// Many consecutive slices are missing. Calling `fill` reopens the scan and interpolates them.
  void needsGapFilled(const QString& gap, const std::function<void()>& fill);
  /// The user should choose a volume. `listed` follows, as often as the list changes.
  void needsVolumeChoice(const std::shared_ptr<vxs::VolumeCatalogue>& catalogue);
  void listed(const vxs::VolumeCatalogue* catalogue, const vxs::VolumeListing& listing);

 private:
  void load(DocumentHost& host, const std::shared_ptr<VolumeCatalogue>& catalogue,
            std::vector<std::size_t> volumes, bool fillGaps, Progress& progress);
  void addTo(DocumentHost& host, const VolumeCatalogue& catalogue,
             const std::vector<std::size_t>& volumes, bool fillGaps, Progress& progress);
  void start(DocumentHost& host, const Steps& steps, Progress& progress);
  void askAbout(const LongGap& gap, const std::function<void()>& fill);
  VolumeCatalogue::Publisher publisherFor(const std::shared_ptr<VolumeCatalogue>& catalogue);

  Session& session_;
};

}  // namespace vxs::ui
