#pragma once

#include "ui/viewmodel/render_queue.hpp"

#include <QImage>

#include "gl/pictures/picture_output.hpp"

namespace vxs::ui {

class ExportController;
class Measurements;

QImage toQt(const gl::Picture& picture);

/// Renders figures and movies of the scene in the background, as `voxelsmith-cli render` does.
/// Cancelling a job's `progress` stops it. Its callback runs on the GUI thread, if `client` still
/// exists, with an error message or an empty string.
class PictureExporter : public QObject {
 public:
  PictureExporter(Session& session, ExportController& exports, const Scene& scene,
                  const Measurements& measurements, RenderQueue& queue);

  void render(const gl::Figure& figure, const gl::PictureOptions& quality,
              const std::shared_ptr<Progress>& progress, const QObject* client,
              const std::function<void(const QImage&, const QString& failure)>& done);
  void save(const Path& path, const gl::Figure& figure, const gl::Animation& animation,
            const std::shared_ptr<Progress>& progress, const QObject* client,
            const RenderQueue::Done& done);
  /// Puts the figure on the clipboard.
  void copy(const gl::Figure& figure, const std::shared_ptr<Progress>& progress,
            const QObject* client, const RenderQueue::Done& done);
  /// Throws a `UsageError` if the scene lacks what the animation needs.
  int frameCount(const gl::Animation& animation) const;

 private:
  gl::FigureContents contents() const;
  /// Calls `start` as soon as the statistics of all drawn regions are known.
  void whenMeasured(const QObject* client, const std::function<void()>& start);
  /// A time series reruns steps, so it is rendered on the session's thread.
  void saveTimeSeries(const gl::PictureJob& job, const std::shared_ptr<Progress>& progress,
                      const QObject* client, const RenderQueue::Done& done);

  Session& session_;
  ExportController& exports_;
  const Scene& scene_;
  const Measurements& measurements_;
  RenderQueue& queue_;
};

}  // namespace vxs::ui
