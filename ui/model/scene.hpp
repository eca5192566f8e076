#pragma once

#include "ui/model/session.hpp"

#include "gl/scene/subject.hpp"
#include "gl/scene/views.hpp"

namespace vxs {
struct Mesh;
}

namespace vxs::ui {

/// What the four views share: the state to draw, how it looks, their cameras, and the point where
/// the slices meet.
class Scene : public QObject {
  Q_OBJECT

 public:
  explicit Scene(const Session& session);

  bool isEmpty() const { return snapshot().scan == nullptr; }
  const Snapshot& snapshot() const { return session_.snapshot(); }
  const gl::ShownState& state() const { return snapshot().shown; }
  const gl::FrameFilterFactory& frameFilter() const { return session_.frameFilter(); }

  /// Of the document's present values.
  const gl::Appearance& appearance() const { return views_.appearance; }
  void setAppearance(const gl::Appearance& appearance);
  /// Calls `change` on a copy of the appearance, and sets that.
  void changeAppearance(const std::function<void(gl::Appearance&)>& change);

  const glm::dvec3& cursor() const { return views_.cursor; }
  /// Keeps the cursor inside the volume.
  void moveCursor(const glm::dvec3& position);
  const gl::Camera& camera() const { return views_.camera; }
  void setCamera(const gl::Camera& camera);
  const gl::SliceCamera& sliceCamera(gl::Plane plane) const;
  void setSliceCamera(const gl::SliceCamera& camera);
  /// Turns the other two slices about the normal of this one, anticlockwise as it is seen.
  void turnSlicesAbout(gl::Plane plane, double radians);
  /// Along the volume's own axes, or else along the patient's.
  void alignSlices(bool toVolume);
  /// Puts the cursor in the middle, and frames the volume in every view.
  void resetViews();

  bool isAnnotated() const { return views_.annotated; }
  void setAnnotated(bool on);
  /// Whether the 3D view goes on to shadows and smooth edges while it rests.
  bool refines() const { return refines_; }
  void setRefining(bool on);
  bool showsCutHandles() const { return cutHandles_; }
  void showCutHandles(bool on);

  /// All of the above that a workspace keeps, as JSON.
  std::string saveViews() const;
  /// Only while a scan is open. Throws an `Error` that says what is wrong, and then changes
  /// nothing.
  void restoreViews(std::string_view json);

  /// Shows `before` on the left of a divider in every view.
  void setComparison(std::optional<gl::ShownState> before);
  const std::optional<gl::ShownState>& comparison() const { return before_; }
  /// As a share of each view's width.
  double divider() const { return divider_; }
  void moveDivider(double share);
  /// Shows the document's values in colour over `scan`, for as long as that is on their grid.
  void setOverlay(std::optional<gl::ShownState> scan);
  /// Takes the volume's place in the 3D view, unless it is null.
  void setMesh(std::shared_ptr<const Mesh> mesh);
  const std::shared_ptr<const Mesh>& mesh() const { return mesh_; }

  /// What the views draw. It holds until the scene or the document changes.
  gl::Subject subject() const;
  /// How they draw it: under an overlay, the scan looks as it last did by itself.
  gl::Appearance drawnAppearance() const;

 Q_SIGNALS:
  /// Another scan or quantity is shown, or stored views were restored.
  void valuesChanged();
  void viewsReset();
  /// The voxels or their appearance changed.
  void pictureChanged();
  /// The same, or the camera moved, if it shows in the 3D view.
  void volumePictureChanged();
  /// Also when a slice's camera has changed.
  void cursorMoved();
  /// What is drawn over the pictures has changed.
  void marksChanged();

 private:
  void takeQuantity();
  void changePictures();
  bool hasOverlay() const { return underlay_ && underlay_->grid == state().grid; }

  const Session& session_;
  gl::Views views_;
  Grid framed_;  ///< What the views were last reset for.
  bool refines_ = true;
  bool cutHandles_ = false;

  /// The scan as opened, and how it looked when a step last made another quantity of it.
  Overview scanValues_;
  gl::Appearance scanLook_;
  bool showsScanValues_ = true;

  std::optional<gl::ShownState> before_;
  double divider_ = 0.5;
  std::optional<gl::ShownState> underlay_;
  std::shared_ptr<const Mesh> mesh_;
};

}  // namespace vxs::ui
