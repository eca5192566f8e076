#include "ui/session/source_controller.hpp"

#include "ui/session/document_host.hpp"

#include "ui/widgets/text.hpp"
#include "volume/model/phantom.hpp"

namespace vxs::ui {

void SourceController::open(const OpenRequest& request) {
  session_.post(tr("Opening"), [this, request](DocumentHost& host, Progress& progress) {
    if (request.path.empty()) {
      host.adopt(DocumentSource(makePhantom(kDefaultPhantomSize, progress)));
      return start(host, request.steps, progress);
    }
    const auto catalogue = std::make_shared<VolumeCatalogue>(request);
    try {
      if (const auto reader = catalogue->search(progress, publisherFor(catalogue)))
        load(host, catalogue, *reader, false, progress);
    } catch (const UnknownFormat&) {
      session_.onGuiThread([this, request, guesses = guessRawLayouts(request.path, progress)] {
        Q_EMIT needsRawLayout(request, guesses);
      });
    }
  });
}

void SourceController::open(const std::shared_ptr<VolumeCatalogue>& catalogue,
                            const std::string& identity, bool fillGaps) {
  session_.post(tr("Opening"), [=, this](DocumentHost& host, Progress& progress) {
    if (const auto reader = catalogue->find(identity))
      load(host, catalogue, *reader, fillGaps, progress);
  });
}

void SourceController::listVolumes() {
  if (!session_.snapshot().catalogue) return;
  session_.snapshot().catalogue->unwatched = false;
  session_.post(tr("Listing"), [this, catalogue = session_.snapshot().catalogue](
                                   DocumentHost& /*host*/, Progress& progress) {
    catalogue->makeThumbnails(progress, publisherFor(catalogue));
  });
}

VolumeCatalogue::Publisher SourceController::publisherFor(
    const std::shared_ptr<VolumeCatalogue>& catalogue) {
  return [this, catalogue, asked = false](const VolumeListing& listing) mutable {
    session_.onGuiThread([this, catalogue, listing, first = !std::exchange(asked, true)] {
      if (first) Q_EMIT needsVolumeChoice(catalogue);
      Q_EMIT listed(catalogue.get(), listing);
    });
  };
}

void SourceController::load(DocumentHost& host, const std::shared_ptr<VolumeCatalogue>& catalogue,
                            VolumeReader& reader, bool fillGaps, Progress& progress) {
  try {
    host.adopt(DocumentSource::open(catalogue, reader, fillGaps, host.memoryPolicy(), progress));
  } catch (const LongGap& gap) {
    return askAbout(
        gap, [this, catalogue, identity = catalogue->identityOf(catalogue->indexOf(reader))] {
          open(catalogue, identity, true);
        });
  }
  start(host, catalogue->request().steps, progress);
}

void SourceController::askAbout(const LongGap& gap, const std::function<void()>& fill) {
  // The second line of the error is advice for the command line.
  session_.onGuiThread([this, fill, text = toQt(gap.what()).section('\n', 0, 0)] {
    Q_EMIT needsGapFilled(text, fill);
  });
}

void SourceController::start(DocumentHost& host, const Steps& steps, Progress& progress) {
  session_.publish(host);
  if (steps.empty()) return;
  host.document().replace(steps, "Run the steps", progress);
  session_.publish(host);
}

void SourceController::importLabels(const Path& path) {
  session_.commit(tr("Importing"), [path](DocumentHost& host, Progress& progress) {
    host.replaceScan(host.source().withLabels(*host.document().scan(), path, progress),
                     "Import labels", progress);
  });
}

void SourceController::setGeometry(const std::optional<glm::dvec3>& spacing,
                                   const std::optional<glm::dmat3>& direction) {
  if (!spacing && !direction) return;
  session_.commit(tr("Setting the geometry"),
                  [spacing, direction](DocumentHost& host, Progress& progress) {
                    Scan scan = *host.document().scan();
                    vxs::setGeometry(scan, spacing, direction);
                    host.replaceScan(std::move(scan), "Spacing and orientation", progress);
                  });
}

void SourceController::showTimePoint(std::size_t number, bool fillGaps) {
  session_.commit(tr("Opening"), [this, number, fillGaps](DocumentHost& host, Progress& progress) {
    DocumentSource& source = host.source();
    const Scan& present = *host.document().scan();
    if (fillGaps) source.allowLongGaps();
    if (number >= source.timePoints().size() ||
        source.timePoints()[number] == source.volumeOf(present))
      return;
    try {
      host.replaceScan(
          source.withVoxels(present, source.timePoints()[number], present.roi, progress),
          "Time point " + std::to_string(number + 1), progress);
    } catch (const LongGap& gap) {
      askAbout(gap, [this, number] { showTimePoint(number, true); });
    }
  });
}

void SourceController::showRegion(const std::optional<Box>& box) {
  session_.commit(tr("Opening"), [box](DocumentHost& host, Progress& progress) {
    DocumentSource& source = host.source();
    const Scan& present = *host.document().scan();
    if (const auto roi = source.regionFor(present, box, host.memoryPolicy()); roi != present.roi) {
      host.replaceScan(source.withVoxels(present, source.volumeOf(present), roi, progress),
                       box ? "Open a region" : "Leave the region", progress);
    }
  });
}

}  // namespace vxs::ui
