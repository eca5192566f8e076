#include "ui/display/darkroom.hpp"

#include <QPointer>

#include "ui/model/shared_context.hpp"
#include "ui/text.hpp"

namespace vxs::ui {

Exposure::Exposure(const Scene& scene)
    : scan(scene.subject().scan),
      overlay(scene.subject().overlay),
      appearance(scene.drawnAppearance()),
      camera(scene.camera()) {
  if (overlay.state != nullptr) quantity = *std::exchange(overlay.state, nullptr);
}

gl::Subject Exposure::subject() const {
  return {scan, {quantity ? &*quantity : nullptr, overlay.window, overlay.colourMap}};
}

struct Darkroom::Equipment {
  Equipment(QOffscreenSurface& surface, const gl::FrameFilterFactory& makeFilter)
      : context(surface), photographer(makeFilter) {}

  SharedContext context;
  gl::Photographer photographer;
};

Darkroom::Darkroom(const Scene& scene) : scene_(scene) {}

Darkroom::~Darkroom() {
  for (const auto& posted : posted_) {
    if (const auto progress = posted.lock()) progress->cancel();
  }
  worker_.reset();
}

void Darkroom::post(const std::shared_ptr<Progress>& progress, const Job& job,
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
          if (!equipment_) equipment_ = std::make_unique<Equipment>(*surface_, makeFilter);
          job(equipment_->photographer);
        } catch (const Cancelled&) {
          failure.reset();
        } catch (const std::bad_alloc&) {
          failure = tr("Out of memory.");
        } catch (const std::exception& error) {
          failure = toQt(error.what());
        }
        if (--waiting_ == 0) equipment_.reset();  // frees GPU memory while the queue is idle
        QMetaObject::invokeMethod(
            this,
            [=] {
              if (asker && failure) done(*failure);
            },
            Qt::QueuedConnection);
      });
}

}  // namespace vxs::ui
