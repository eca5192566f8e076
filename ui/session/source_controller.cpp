// The part of `Session` that reads and writes files.

#include "ui/session/document_host.hpp"

#include "ui/widgets/text.hpp"
#include "volume/io/region_reader.hpp"
#include "volume/model/phantom.hpp"

namespace vxs::ui {

void Session::open(const OpenRequest& request) {
  post(tr("Opening"), [this, request](DocumentHost& host, Progress& progress) {
    if (request.path.empty()) {
      host.adopt(makePhantom(kDefaultPhantomSize, progress), {});
      return start(host, request.steps, progress);
    }
    const auto catalogue = std::make_shared<VolumeCatalogue>(request);
    try {
      if (const auto reader = catalogue->search(progress, publisherFor(catalogue)))
        load(host, catalogue, *reader, false, progress);
    } catch (const UnknownFormat&) {
      onGuiThread([this, request, guesses = guessRawLayouts(request.path, progress)] {
        Q_EMIT needsRawLayout(request, guesses);
      });
    }
  });
}

void Session::open(const std::shared_ptr<VolumeCatalogue>& catalogue, const std::string& identity,
                   bool fillGaps) {
  post(tr("Opening"), [=, this](DocumentHost& host, Progress& progress) {
    if (const auto reader = catalogue->find(identity))
      load(host, catalogue, *reader, fillGaps, progress);
  });
}

void Session::listVolumes() {
  if (!snapshot_.catalogue) return;
  snapshot_.catalogue->unwatched = false;
  post(tr("Listing"),
       [this, catalogue = snapshot_.catalogue](DocumentHost& /*host*/, Progress& progress) {
         catalogue->makeThumbnails(progress, publisherFor(catalogue));
       });
}

VolumeCatalogue::Publisher Session::publisherFor(
    const std::shared_ptr<VolumeCatalogue>& catalogue) {
  return [this, catalogue, asked = false](const VolumeListing& listing) mutable {
    onGuiThread([this, catalogue, listing, first = !std::exchange(asked, true)] {
      if (first) Q_EMIT needsVolumeChoice(catalogue);
      Q_EMIT listed(catalogue.get(), listing);
    });
  };
}

void Session::load(DocumentHost& host, const std::shared_ptr<VolumeCatalogue>& catalogue,
                   VolumeReader& reader, bool fillGaps, Progress& progress) {
  auto [path, options, steps] = catalogue->request();
  options.fillGaps = options.fillGaps || fillGaps;
  const std::size_t volume = catalogue->indexOf(reader);
  const std::string identity = catalogue->identityOf(volume);
  catalogue->requireUnchanged(volume);
  try {
    requireLoadable(reader.header(), options);
  } catch (const LongGap& gap) {
    return askAbout(gap, [this, catalogue, identity] { open(catalogue, identity, true); });
  }
  const auto overview =
      memoryPolicy_->overviewFor(gridAsLoaded(reader.header()), !options.labels.empty());
  Scan scan = overview ? loadRegionOfInterest(reader, *overview, options, progress)
                       : loadScan(reader, options, progress);
  Input input{{path, options, identity, reader.header().files}, catalogue, volume};
  if (!options.labels.empty()) addLabels(scan, options.labels, input.link.files, progress);
  host.adopt(std::move(scan), std::move(input));
  start(host, steps, progress);
}

void Session::askAbout(const LongGap& gap, const std::function<void()>& fill) {
  // The second line of the error is advice for the command line.
  onGuiThread([this, fill, text = toQt(gap.what()).section('\n', 0, 0)] {
    Q_EMIT needsGapFilled(text, fill);
  });
}

void Session::start(DocumentHost& host, const Steps& steps, Progress& progress) {
  publish(host);
  if (steps.empty()) return;
  host.document().replace(steps, "Run the steps", progress);
  publish(host);
}

void Session::importLabels(const Path& path) {
  commit(tr("Importing"),
         [path](DocumentHost& host, Progress& progress) { host.importLabels(path, progress); });
}

void Session::setGeometry(const std::optional<glm::dvec3>& spacing,
                          const std::optional<glm::dmat3>& direction) {
  if (!spacing && !direction) return;
  commit(tr("Setting the geometry"), [spacing, direction](DocumentHost& host, Progress& progress) {
    host.setGeometry(spacing, direction, progress);
  });
}

void Session::showTimePoint(std::size_t number, bool fillGaps) {
  commit(tr("Opening"), [this, number, fillGaps](DocumentHost& host, Progress& progress) {
    if (fillGaps) host.allowLongGaps();
    try {
      host.showTimePoint(number, progress);
    } catch (const LongGap& gap) {
      askAbout(gap, [this, number] { showTimePoint(number, true); });
    }
  });
}

void Session::showRegion(const std::optional<Box>& box) {
  commit(tr("Opening"),
         [box](DocumentHost& host, Progress& progress) { host.showRegion(box, progress); });
}

void Session::exportTo(const Path& path, Role role) {
  write(path, [path, role](DocumentHost& host, OutputFiles& files, Provenance& provenance,
                           Progress& progress) {
    return VolumeExport(path, role, files)
        .write(host.engine(), host.state(), provenance, std::nullopt, progress);
  });
}

void Session::write(const Path& path, const Writer& writer) {
  post(tr("Writing"), [this, path, writer, running = markExporting(), anonymize = anonymizing_](
                          DocumentHost& host, Progress& progress) {
    if (!host.hasDocument()) return;
    const std::scoped_lock lock(tagLock_);
    OutputFiles files(host.input().link.files);
    QStringList notices;
    Provenance provenance = host.provenance(anonymize);
    for (const std::string& notice : writer(host, files, provenance, progress))
      notices.push_back(toQt(notice));
    files.commit();
    host.rememberExport(provenance);
    if (const auto& roi = host.document().scan()->roi)
      notices.push_back(tr("The export holds only %1.").arg(toQt(roi->describe())));
    const Steps& shown = host.document().shownSteps();
    if (const auto unkept = std::ranges::mismatch(shown, host.document().steps()).in1;
        unkept != shown.end()) {
      notices.push_back(tr("The export includes '%1', which is shown but not yet kept.")
                            .arg(toQt(unkept->text())));
    }
    onGuiThread([this, path, notices] {
      Q_EMIT exported(tr("Wrote %1").arg(toQt(displayName(path))), notices);
    });
  });
}

}  // namespace vxs::ui
