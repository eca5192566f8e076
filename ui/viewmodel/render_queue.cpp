#include "ui/viewmodel/render_queue.hpp"

#include <QPointer>

#include "ui/session/shared_context.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

SceneSnapshot::SceneSnapshot(const Scene& scene)
    : state(scene.state()), appearance(scene.appearance()), camera(scene.camera()) {}

struct RenderQueue::GlResources {
  GlResources(QOffscreenSurface& surface, const gl::FrameFilterFactory& makeFilter)
      : context(surface), renderer(makeFilter) {}

  SharedContext context;
  gl::OffscreenRenderer renderer;
};

RenderQueue::RenderQueue(const Scene& scene) : scene_(scene) {}

RenderQueue::~RenderQueue() {
  for (const auto& posted : posted_) {
    if (const auto progress = posted.lock()) progress->cancel();
  }
  worker_.reset();
}

void RenderQueue::post(const std::shared_ptr<Progress>& progress, const Job& job,
                       const QObject* client, const Done& done) {
  if (!worker_) {
    surface_ = SharedContext::makeSurface();
    worker_.emplace();
  }
  std::erase_if(posted_, [](const auto& posted) { return posted.expired(); });
  posted_.push_back(progress);
  ++waiting_;
  worker_->post(
      [=, this, asker = QPointer(client), makeFilter = scene_.frameFilter()](Progress& /*unused*/) {
        std::optional<QString> failure = QString();
        try {
          progress->throwIfCancelled();
          if (!resources_) resources_ = std::make_unique<GlResources>(*surface_, makeFilter);
          job(resources_->renderer);
        } catch (const Cancelled&) {
          failure.reset();
        } catch (const std::bad_alloc&) {
          failure = tr("Out of memory.");
        } catch (const std::exception& error) {
          failure = toQt(error.what());
        }
        if (--waiting_ == 0) resources_.reset();  // frees GPU memory while the queue is idle
        QMetaObject::invokeMethod(
            this,
            [=] {
              if (asker && failure) done(*failure);
            },
            Qt::QueuedConnection);
      });
}

}  // namespace vxs::ui
