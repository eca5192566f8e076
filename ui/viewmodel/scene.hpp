#pragma once

#include "ui/session/session.hpp"

#include "gl/scene/overlays.hpp"
#include "gl/scene/views.hpp"

namespace vxs::ui {

/// The data that the 3D view and the three slice views share: the volumes, the display settings,
/// the cameras, and the cursor where the slices meet.
class Scene : public QObject {
  Q_OBJECT

 public:
  explicit Scene(const Session& session);

  bool isEmpty() const { return snapshot().scan == nullptr; }
  const Snapshot& snapshot() const { return session_.snapshot(); }
  const gl::ShownState& state() const { return snapshot().shown; }
  const std::string& chosenImage() const { return session_.chosenImage(); }
  const gl::FrameFilterFactory& frameFilter() const { return session_.frameFilter(); }

  /// The display settings for the document's current values, such as intensities or distances.
  const gl::Appearance& appearance() const { return views_.appearance; }
  void setAppearance(const gl::Appearance& appearance);
  /// Calls `change` on a copy of the appearance, and sets that.
  void changeAppearance(const std::function<void(gl::Appearance&)>& change);

  const glm::dvec3& cursor() const { return views_.cursor; }
  /// Moves the cursor to `position`, clamped to the volume.
  void moveCursor(const glm::dvec3& position);
  const gl::Camera& camera() const { return views_.camera; }
  void setCamera(const gl::Camera& camera);
  /// Asks the 3D view to fit the camera to what is visible, when it next draws. Setting the camera
  /// withdraws the request.
  void frameVisible();
  bool awaitsFraming() const { return awaitsFraming_; }
  const gl::CurveCamera& curveCamera() const { return views_.curve; }
  void setCurveCamera(const gl::CurveCamera& camera);
  const gl::SliceCamera& sliceCamera(gl::Plane plane) const;
  void setSliceCamera(const gl::SliceCamera& camera);
  /// Rotates the other two slices about the normal of `plane`, anticlockwise on the screen.
  void turnSlicesAbout(gl::Plane plane, double radians);
  /// Aligns the slices with the volume's axes if `toVolume`, and otherwise with the patient's.
  void alignSlices(bool toVolume);
  /// Puts the cursor in the middle, and frames the volume in every view.
  void resetViews();

  bool isAnnotated() const { return views_.annotated; }
  void setAnnotated(bool on);
  /// Whether the idle 3D view refines progressively, adding shadows and antialiasing.
  bool refines() const { return refines_; }
  void setRefining(bool on);
  bool showsClipHandles() const { return clipHandles_; }
  void showClipHandles(bool on);

  const gl::Views& views() const { return views_; }
  /// Sets the appearance, the cameras and the cursor.
  void setShot(const gl::Shot& shot);
  void setKeyFrames(std::vector<gl::KeyFrame> keys) { views_.keyFrames = std::move(keys); }
  /// The figure that was last made, or else a first one.
  gl::Figure figure() const;
  void setFigure(const gl::Figure& figure) { views_.figure = figure; }

  /// Serializes the cameras, the cursor and the appearance as JSON, for a workspace.
  std::string saveViews() const;
  /// Restores JSON from `saveViews`; a scan must be open. Invalid JSON throws an `Error` and
  /// changes nothing.
  void restoreViews(std::string_view json);

  /// Shows `before` on the left of a divider in every view.
  void setComparison(std::optional<gl::ShownState> before);
  const std::optional<gl::ShownState>& comparison() const { return before_; }
  /// The position of the comparison divider, as a fraction of each view's width.
  double divider() const { return divider_; }
  void moveDivider(double share);

  /// Shows a mesh in place of the volume in the 3D view. Null brings the volume back.
  void setMesh(std::shared_ptr<const gl::ShownMesh> mesh);
  const std::shared_ptr<const gl::ShownMesh>& mesh() const { return mesh_; }

 Q_SIGNALS:
  /// Another scan or derived map (such as distances) is shown, or stored views were restored.
  void valuesChanged();
  void viewsReset();
  /// The voxels or their appearance changed.
  void pictureChanged();
  /// The 3D view must be redrawn, because its voxels, appearance or camera changed.
  void volumePictureChanged();
  /// The cursor or a slice's camera has changed.
  void cursorMoved();
  /// The annotations or handles drawn over the views have changed.
  void marksChanged();
  void curveCameraChanged();
  /// A display setting was refused.
  void failed(const QString& message);

 private:
  void takeQuantity();
  void changePictures();
  /// Gives each image that is new, or holds another quantity, its first appearance.
  void takeImages();

  const Session& session_;
  gl::Views views_;
  Grid framed_;  ///< The grid for which the views were last reset.
  bool awaitsFraming_ = false;
  bool refines_ = true;
  bool clipHandles_ = false;

  /// The opened scan's intensities, and its appearance before a step made a derived map of them.
  IntensitySummary scanValues_;
  gl::Appearance scanAppearance_;
  bool showsScanValues_ = true;
  std::map<std::string, IntensitySummary> imageValues_;  ///< What `takeImages` last saw.

  std::optional<gl::ShownState> before_;
  double divider_ = 0.5;

  std::shared_ptr<const gl::ShownMesh> mesh_;
};

}  // namespace vxs::ui
