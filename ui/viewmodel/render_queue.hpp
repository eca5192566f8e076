#pragma once

#include "gl/pictures/offscreen_renderer.hpp"

#include "ui/viewmodel/scene.hpp"

namespace vxs::ui {

/// A copy of what the views show, so that a render job is unaffected by later changes to the scene.
struct SceneSnapshot {
  explicit SceneSnapshot(const Scene& scene);

  gl::ShownState state;
  gl::Appearance appearance;
  gl::Camera camera;
};

/// Renders pictures on its own thread and OpenGL context, so that neither the views nor the steps
/// wait for them. It must be destroyed before the session.
class RenderQueue : public QObject {
  Q_OBJECT

 public:
  /// A job runs on the render thread, and may throw.
  using Job = std::function<void(gl::OffscreenRenderer&)>;
  /// Receives the error message, or an empty string on success. Not called for a cancelled job.
  using Done = std::function<void(const QString& failure)>;

  explicit RenderQueue(const Scene& scene);
  ~RenderQueue() override;

  /// `done` runs on the GUI thread, if `client` still exists. Cancelling `progress` stops the job.
  void post(const std::shared_ptr<Progress>& progress, const Job& job, const QObject* client,
            const Done& done);

 private:
  struct GlResources;

  const Scene& scene_;
  std::shared_ptr<QOffscreenSurface> surface_;
  std::unique_ptr<GlResources> resources_;  ///< Only the worker creates, uses and destroys it.
  std::vector<std::weak_ptr<Progress>> posted_;
  std::atomic<int> waiting_ = 0;
  std::optional<Worker> worker_;
};

}  // namespace vxs::ui
