#pragma once

#include "gl/pictures/photographer.hpp"

#include "ui/model/scene.hpp"

namespace vxs::ui {

/// A copy of what the views show, which holds while they go on.
struct Exposure {
  explicit Exposure(const Scene& scene);

  gl::Subject subject() const;
  gl::Shot shot() const { return {subject(), appearance, camera}; }

  gl::ShownState scan;
  std::optional<gl::ShownState> quantity;
  gl::Overlay overlay;
  gl::Appearance appearance;
  gl::Camera camera;
};

/// Makes pictures on a thread and in an OpenGL context of its own, so that neither the views nor
/// the steps wait for them. It must go before the session does.
class Darkroom : public QObject {
  Q_OBJECT

 public:
  /// Runs in the darkroom, and may throw.
  using Job = std::function<void(gl::Photographer&)>;
  /// Gets the message of a failure, or an empty one. It is not called for a cancelled job.
  using Done = std::function<void(const QString& failure)>;

  explicit Darkroom(const Scene& scene);
  ~Darkroom() override;

  /// `done` runs on the GUI thread, if `client` still exists. Cancelling `progress` stops the job.
  void post(const std::shared_ptr<Progress>& progress, const Job& job, const QObject* client,
            const Done& done);

 private:
  struct Equipment;

  const Scene& scene_;
  std::shared_ptr<QOffscreenSurface> surface_;
  std::unique_ptr<Equipment> equipment_;  ///< Made, used and destroyed on the worker alone.
  std::vector<std::weak_ptr<Progress>> posted_;
  std::atomic<int> waiting_ = 0;
  std::optional<Worker> worker_;
};

}  // namespace vxs::ui
