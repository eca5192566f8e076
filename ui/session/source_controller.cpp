#include "ui/session/source_controller.hpp"

#include "ui/session/document_host.hpp"

#include "ui/widgets/text.hpp"
#include "volume/io/linked_images.hpp"
#include "volume/model/phantom.hpp"
#include "volume/pipeline/input_source.hpp"
#include "volume/pipeline/pet.hpp"

namespace vxs::ui {

namespace {

Scan withVolumes(Scan scan, const VolumeCatalogue& catalogue, std::span<const std::size_t> volumes,
                 bool fillGaps, std::vector<std::string> taken, const MemoryPolicy& policy,
                 Progress& progress) {
  for (const std::size_t volume : volumes) {
    for (const auto& [name, image] : scan.images) taken.push_back(name);
    scan = DocumentSource::withImages(std::move(scan), catalogue, volume, fillGaps, policy, taken,
                                      progress);
  }
  return scan;
}

Scan withInputs(Scan scan, const std::vector<ImageInput>& inputs, Progress& progress) {
  for (const ImageInput& input : inputs) {
    const InputSource source(input, true, progress);
    linkImage(scan, input.name, std::make_shared<const Scan>(source.load(progress)),
              std::make_shared<const SourceLink>(source.link()));
  }
  return scan;
}

bool isReadBy(const Steps& steps, const std::string& image) {
  return std::ranges::any_of(
      steps, [&](const Step& step) { return std::ranges::count(step.inputs(), image) > 0; });
}

/// The images that `steps` read, but that are neither `known` nor made by an earlier one of them.
std::vector<std::string> imagesLacking(const Steps& steps, std::vector<std::string> known) {
  std::vector<std::string> lacking;
  for (const Step& step : activeSteps(steps)) {
    for (const std::string& name : step.inputs()) {
      if (std::ranges::count(known, name) == 0) lacking.push_back(known.emplace_back(name));
    }
    if (const auto written = step.writtenImage()) known.push_back(*written);
  }
  return lacking;
}

DocumentSource withLabelsOfImages(DocumentSource source, const std::vector<ImageInput>& inputs,
                                  Progress& progress) {
  for (const auto& [name, path, options] : inputs) {
    if (!options.labels.empty())
      source.setFirstScan(source.withLabels(source.firstScan(), options.labels, progress, name));
  }
  return source;
}

}  // namespace

void SourceController::open(const OpenRequest& request) {
  if (request.addsImages) Q_EMIT session_.aboutToChange();
  session_.post(tr("Opening"), [this, request](DocumentHost& host, Progress& progress) {
    if (request.path.empty()) {
      const Scan sample =
          withInputs(makePhantom(kDefaultPhantomSize, progress), request.images, progress);
      host.adopt(withLabelsOfImages(DocumentSource(sample), request.images, progress));
      return start(host, request.steps, progress);
    }
    const auto catalogue = std::make_shared<VolumeCatalogue>(request);
    try {
      if (const auto reader = catalogue->search(progress, publisherFor(catalogue)))
        load(host, catalogue, {catalogue->indexOf(*reader)}, false, progress);
    } catch (const UnknownFormat&) {
      session_.onGuiThread([this, request, guesses = guessRawLayouts(request.path, progress)] {
        Q_EMIT needsRawLayout(request, guesses);
      });
    }
  });
}

void SourceController::open(const std::shared_ptr<VolumeCatalogue>& catalogue,
                            const std::vector<std::string>& identities, bool fillGaps) {
  session_.post(tr("Opening"), [=, this](DocumentHost& host, Progress& progress) {
    std::vector<std::size_t> volumes;
    for (const std::string& identity : identities) {
      if (const auto reader = catalogue->find(identity))
        volumes.push_back(catalogue->indexOf(*reader));
    }
    if (!volumes.empty()) load(host, catalogue, volumes, fillGaps, progress);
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
                            std::vector<std::size_t> volumes, bool fillGaps, Progress& progress) {
  const OpenRequest& request = catalogue->request();
  std::ranges::stable_partition(volumes, [&](std::size_t volume) {
    return catalogue->volume(volume).header().info.modality != "PT";
  });
  try {
    if (request.addsImages) return addTo(host, *catalogue, volumes, fillGaps, progress);
    DocumentSource source = DocumentSource::open(catalogue, catalogue->volume(volumes.front()),
                                                 fillGaps, host.memoryPolicy(), progress);
    source.setFirstScan(withVolumes(withInputs(source.firstScan(), request.images, progress),
                                    *catalogue, std::span(volumes).subspan(1), fillGaps,
                                    {kScanName}, host.memoryPolicy(), progress));
    host.adopt(withLabelsOfImages(std::move(source), request.images, progress));
  } catch (const LongGap& gap) {
    std::vector<std::string> identities;
    identities.reserve(volumes.size());
    for (const std::size_t volume : volumes) identities.push_back(catalogue->identityOf(volume));
    return askAbout(gap, [this, catalogue, identities] { open(catalogue, identities, true); });
  }
  // Steps that were given expect the file's own values, as they do on the command line.
  if (request.steps.empty())
    host.document().replace(suvStepsFor(*host.document().scan()), "SUV", progress);
  start(host, request.steps, progress);
}

void SourceController::addTo(DocumentHost& host, const VolumeCatalogue& catalogue,
                             const std::vector<std::size_t>& volumes, bool fillGaps,
                             Progress& progress) {
  if (!host.hasDocument()) return;
  Document& document = host.document();
  const std::shared_ptr<const Scan> before = document.scan();
  const auto scan = std::make_shared<const Scan>(withVolumes(
      *before, catalogue, volumes, fillGaps, predictSteps(document.steps(), *before).imageNames(),
      host.memoryPolicy(), progress));
  const auto isNew = [&](const std::string& name) {
    return name != kScanName && !before->images.contains(name);
  };
  Steps steps = document.steps();
  std::ranges::copy_if(suvStepsFor(*scan), std::back_inserter(steps),
                       [&](const Step& step) { return isNew(step.input()); });
  document.replace(scan, std::move(steps), "Add an image", progress);
  session_.publish(host);
  const std::string added = std::ranges::find_if(scan->images, [&](const auto& image) {
                              return isNew(image.first);
                            })->first;
  session_.onGuiThread([this, added] { session_.chooseImage(added); });
}

void SourceController::removeImage(const std::string& name) {
  session_.commit(tr("Removing"), [name](DocumentHost& host, Progress& progress) {
    const auto scan = std::make_shared<Scan>(*host.document().scan());
    scan->images.erase(name);
    // Its own filters and moves go with it. Any other step that reads it makes the removal fail.
    Steps steps = host.document().steps();
    std::erase_if(steps, [&](const Step& step) {
      return (step.isFilter() || step.operation().move != nullptr) && step.input() == name &&
             step.output() == name;
    });
    host.document().replace(scan, std::move(steps), "Remove an image", progress);
  });
}

void SourceController::runRecipe(const std::function<Steps()>& read, const QString& title) {
  session_.commit(
      title, [=, chosen = session_.chosenImage()](DocumentHost& host, Progress& progress) {
        Document& document = host.document();
        const Steps more = read();
        std::shared_ptr<const Scan> scan = document.scan();
        const std::vector<std::string> lacking =
            imagesLacking(more, predictSteps(document.steps(), *scan).imageNames());
        const std::string spare = scan->images.size() == 1 ? scan->images.begin()->first : chosen;
        if (lacking.size() == 1 && scan->images.contains(spare) &&
            !isReadBy(document.steps(), spare) && !isReadBy(more, spare)) {
          const auto renamed = std::make_shared<Scan>(*scan);
          renamed->images[lacking.front()] = scan->images.at(spare);
          renamed->images.erase(spare);
          scan = renamed;
        }
        Steps steps = document.steps();
        steps.insert(steps.end(), more.begin(), more.end());
        if (!more.empty()) document.replace(scan, std::move(steps), title.toStdString(), progress);
      });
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

void SourceController::importLabels(const Path& path, const std::string& image) {
  session_.commit(tr("Importing"), [path, image](DocumentHost& host, Progress& progress) {
    host.replaceScan(host.source().withLabels(*host.document().scan(), {path}, progress, image),
                     "Import labels", progress);
  });
}

void SourceController::setGeometry(const std::optional<glm::dvec3>& spacing,
                                   const std::optional<glm::dmat3>& direction) {
  if (!spacing && !direction) return;
  session_.commit(
      tr("Setting the geometry"), [spacing, direction](DocumentHost& host, Progress& progress) {
        host.replaceScan(host.source().withGeometry(*host.document().scan(), spacing, direction),
                         "Spacing and orientation", progress);
      });
}

void SourceController::showTimePoint(std::size_t number, bool playing, bool fillGaps) {
  session_.commit(
      tr("Opening"), [this, number, playing, fillGaps](DocumentHost& host, Progress& progress) {
        DocumentSource& source = host.source();
        const Scan& present = *host.document().scan();
        if (fillGaps) source.allowLongGaps();
        if (number >= source.timePoints().size() ||
            source.timePoints()[number] == source.volumeOf(present))
          return;
        try {
          const std::string name = "Time point ";
          const auto scan = std::make_shared<const Scan>(
              source.withVoxels(present, source.timePoints()[number], present.roi, progress));
          Document& document = host.document();
          playing&& document.undoName().starts_with(name)
              ? document.amendScan(scan, progress, name + std::to_string(number + 1))
              : document.replaceScan(scan, progress, name + std::to_string(number + 1));
        } catch (const LongGap& gap) {
          askAbout(gap, [this, number] { showTimePoint(number, false, true); });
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
