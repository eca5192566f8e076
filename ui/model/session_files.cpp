// The part of `Session` that reads and writes files.

#include "ui/model/workshop.hpp"

#include "ui/text.hpp"
#include "volume/core/phantom.hpp"
#include "volume/io/excerpts.hpp"

namespace vxs::ui {

void Session::open(const OpenRequest& request) {
  post(tr("Opening"), [this, request](Workshop& workshop, Progress& progress) {
    if (request.path.empty()) {
      workshop.adopt(makePhantom(kDefaultPhantomSize, progress), {});
      return start(workshop, request.steps, progress);
    }
    const auto catalogue = std::make_shared<Catalogue>(request);
    try {
      if (const auto reader = catalogue->search(progress, publisherFor(catalogue)))
        load(workshop, catalogue, *reader, false, progress);
    } catch (const UnknownFormat&) {
      onGuiThread([this, request, guesses = guessRawLayouts(request.path, progress)] {
        Q_EMIT needsRawLayout(request, guesses);
      });
    }
  });
}

void Session::open(const std::shared_ptr<Catalogue>& catalogue, const std::string& identity,
                   bool fillGaps) {
  post(tr("Opening"), [=, this](Workshop& workshop, Progress& progress) {
    if (const auto reader = catalogue->find(identity))
      load(workshop, catalogue, *reader, fillGaps, progress);
  });
}

void Session::listVolumes() {
  if (!snapshot_.catalogue) return;
  snapshot_.catalogue->unwatched = false;
  post(tr("Listing"),
       [this, catalogue = snapshot_.catalogue](Workshop& /*workshop*/, Progress& progress) {
         catalogue->illustrate(progress, publisherFor(catalogue));
       });
}

Catalogue::Publisher Session::publisherFor(const std::shared_ptr<Catalogue>& catalogue) {
  return [this, catalogue, asked = false](const Listing& listing) mutable {
    onGuiThread([this, catalogue, listing, first = !std::exchange(asked, true)] {
      if (first) Q_EMIT needsVolumeChoice(catalogue);
      Q_EMIT listed(catalogue.get(), listing);
    });
  };
}

void Session::load(Workshop& workshop, const std::shared_ptr<Catalogue>& catalogue,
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
  const auto overview = room_->overviewOf(gridAsLoaded(reader.header()), !options.labels.empty());
  Scan scan = overview ? loadExcerpt(reader, *overview, options, progress)
                       : loadScan(reader, options, progress);
  Input input{{path, options, identity, reader.header().files}, catalogue, volume};
  if (!options.labels.empty()) addLabels(scan, options.labels, input.link.files, progress);
  workshop.adopt(std::move(scan), std::move(input));
  start(workshop, steps, progress);
}

void Session::askAbout(const LongGap& gap, const std::function<void()>& fill) {
  // The second line of the error is advice for the command line.
  onGuiThread([this, fill, text = toQt(gap.what()).section('\n', 0, 0)] {
    Q_EMIT needsGapFilled(text, fill);
  });
}

void Session::start(Workshop& workshop, const Steps& steps, Progress& progress) {
  publish(workshop);
  if (steps.empty()) return;
  workshop.document().replace(steps, "Run the steps", progress);
  publish(workshop);
}

void Session::importLabels(const Path& path) {
  commit(tr("Importing"),
         [path](Workshop& workshop, Progress& progress) { workshop.importLabels(path, progress); });
}

void Session::setGeometry(const std::optional<glm::dvec3>& spacing,
                          const std::optional<glm::dmat3>& direction) {
  if (!spacing && !direction) return;
  commit(tr("Setting the geometry"), [spacing, direction](Workshop& workshop, Progress& progress) {
    workshop.setGeometry(spacing, direction, progress);
  });
}

void Session::showTimePoint(std::size_t number, bool fillGaps) {
  commit(tr("Opening"), [this, number, fillGaps](Workshop& workshop, Progress& progress) {
    if (fillGaps) workshop.allowLongGaps();
    try {
      workshop.showTimePoint(number, progress);
    } catch (const LongGap& gap) {
      askAbout(gap, [this, number] { showTimePoint(number, true); });
    }
  });
}

void Session::showRegion(const std::optional<Box>& box) {
  commit(tr("Opening"),
         [box](Workshop& workshop, Progress& progress) { workshop.showRegion(box, progress); });
}

void Session::exportTo(const Path& path, Role role) {
  write(path, [path, role](Workshop& workshop, OutputFiles& files, Provenance& provenance,
                           Progress& progress) {
    return VolumeExport(path, role, files)
        .write(workshop.engine(), workshop.state(), provenance, std::nullopt, progress);
  });
}

void Session::write(const Path& path, const Writer& writer) {
  post(tr("Writing"), [this, path, writer, running = markExporting(), anonymize = anonymizing_](
                          Workshop& workshop, Progress& progress) {
    if (!workshop.hasDocument()) return;
    const std::scoped_lock lock(tagLock_);
    OutputFiles files(workshop.input().link.files);
    QStringList notices;
    Provenance provenance = workshop.provenance(anonymize);
    for (const std::string& notice : writer(workshop, files, provenance, progress))
      notices.push_back(toQt(notice));
    files.commit();
    workshop.rememberExport(provenance);
    if (const auto& excerpt = workshop.document().scan()->excerpt)
      notices.push_back(tr("The export holds only %1.").arg(toQt(excerpt->describe())));
    const Steps& shown = workshop.document().shownSteps();
    if (const auto unkept = std::ranges::mismatch(shown, workshop.document().steps()).in1;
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
