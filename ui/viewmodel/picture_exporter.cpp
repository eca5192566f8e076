#include "ui/viewmodel/picture_exporter.hpp"

#include <QClipboard>
#include <QGuiApplication>

#include "ui/session/document_host.hpp"
#include "ui/session/export_controller.hpp"
#include "ui/viewmodel/measurements.hpp"
#include "ui/widgets/text.hpp"
#include "volume/pipeline/time_curves.hpp"

namespace vxs::ui {
namespace {

void writeTimeSeries(DocumentHost& host, gl::PictureJob job, const std::vector<Markup>& markups,
                     Progress& progress, const Progress& running) {
  Document& document = host.document();
  const Snapshot now = host.snapshot();
  const TimeSeries series = findTimeSeries(*now.link, *now.scan, kScanName, progress);
  const StateAtTime stateAt = replayInTime(
      host.engine(), series, now.shownSteps,
      [&](std::size_t count) { return document.stateBefore(count, progress); }, now.imageNames());
  const auto contentsAt = [&](int point) {
    running.throwIfCancelled();
    Progress ofPoint(&progress);
    gl::FigureContents contents = gl::figureContentsOf(host.backend(), stateAt(point, ofPoint),
                                                       markups, job.views.measuredImage, ofPoint);
    if (!job.figure.annotations.empty()) contents.caption = captionOfTimePoint(series, point);
    return contents;
  };
  job.animation.frames = static_cast<int>(series.points.size());
  gl::OffscreenRenderer renderer(host.backend().makeFrameFilter);
  OutputFiles files(sourceFilesOf(*now.link, *now.scan));
  gl::writePictures(renderer, job, {now.shown, now.labels, markups}, contentsAt, files, progress);
  files.commit();
}

}  // namespace

QImage toQt(const gl::Picture& picture) {
  QImage image = QImage(reinterpret_cast<const uchar*>(picture.pixels.data()), picture.width,
                        picture.height, QImage::Format_RGBA8888)
                     .copy();
  if (picture.dpi) {
    image.setDotsPerMeterX(qRound(*picture.dpi / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
  }
  return image;
}

PictureExporter::PictureExporter(Session& session, ExportController& exports, const Scene& scene,
                                 const Measurements& measurements, RenderQueue& queue)
    : session_(session),
      exports_(exports),
      scene_(scene),
      measurements_(measurements),
      queue_(queue) {}

void PictureExporter::render(const gl::Figure& figure, const gl::PictureOptions& quality,
                             const std::shared_ptr<Progress>& progress, const QObject* client,
                             const std::function<void(const QImage&, const QString&)>& done) {
  whenMeasured(client, [=, this] {
    const auto image = std::make_shared<QImage>();
    queue_.post(
        progress,
        [=, shown = contents(), views = scene_.views()](gl::OffscreenRenderer& renderer) {
          *image = toQt(gl::renderFigure(renderer, shown, views, figure, quality, *progress));
        },
        client, [=](const QString& failure) { done(*image, failure); });
  });
}

void PictureExporter::copy(const gl::Figure& figure, const std::shared_ptr<Progress>& progress,
                           const QObject* client, const RenderQueue::Done& done) {
  render(figure, {}, progress, client, [done](const QImage& image, const QString& failure) {
    if (failure.isEmpty()) QGuiApplication::clipboard()->setImage(image);
    done(failure);
  });
}

void PictureExporter::save(const Path& path, const gl::Figure& figure,
                           const gl::Animation& animation,
                           const std::shared_ptr<Progress>& progress, const QObject* client,
                           const RenderQueue::Done& done) {
  whenMeasured(client, [=, this] {
    gl::PictureJob job{path, scene_.views(), figure, animation};
    job.views.measuredImage = session_.chosenImage();
    if (animation.kind == gl::Animation::Kind::TimeSeries)
      return saveTimeSeries(job, progress, client, done);
    const Snapshot& document = session_.snapshot();
    queue_.post(
        progress,
        [=, shown = contents(),
         inputs = sourceFilesOf(*document.link, *document.scan)](gl::OffscreenRenderer& renderer) {
          OutputFiles files(inputs);
          gl::writePictures(renderer, job, shown, {}, files, *progress);
          files.commit();
        },
        client, done);
  });
}

int PictureExporter::frameCount(const gl::Animation& animation) const {
  if (animation.kind == gl::Animation::Kind::TimeSeries)
    return static_cast<int>(scene_.snapshot().timePoints);
  return animation.frameCount(scene_.views(), scene_.state().grid,
                              contents().curveFor(scene_.curveCamera()));
}

gl::FigureContents PictureExporter::contents() const {
  gl::FigureContents contents{scene_.state(), scene_.snapshot().labels, measurements_.all()};
  for (std::size_t i = 0; i < contents.markups.size(); ++i)
    contents.captions.push_back(measurements_.result(i).toStdString());
  return contents;
}

void PictureExporter::whenMeasured(const QObject* client, const std::function<void()>& start) {
  if (measurements_.isMeasured()) return start();
  connect(
      &measurements_, &Measurements::changed, client, [=, this] { whenMeasured(client, start); },
      Qt::SingleShotConnection);
}

void PictureExporter::saveTimeSeries(const gl::PictureJob& job,
                                     const std::shared_ptr<Progress>& progress,
                                     const QObject* client, const RenderQueue::Done& done) {
  const auto failure = std::make_shared<QString>(tr("The movie was cancelled."));
  connect(
      &session_, &Session::finished, client, [=] { done(*failure); }, Qt::SingleShotConnection);
  session_.post(tr("Rendering the time series"),
                [=, markups = measurements_.all(), token = exports_.markExporting()](
                    DocumentHost& host, Progress& running) {
                  try {
                    writeTimeSeries(host, job, markups, *progress, running);
                    failure->clear();
                  } catch (const Cancelled&) {
                    throw;
                  } catch (const Error& error) {
                    *failure = toQt(error.what());
                  }
                });
}

}  // namespace vxs::ui
