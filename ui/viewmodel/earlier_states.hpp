#pragma once

#include "ui/viewmodel/scene.hpp"

namespace vxs::ui {

class StepDraft;

/// Gives the scene the results of earlier steps, for the comparison view and the colour overlay.
class EarlierStates : public QObject {
  Q_OBJECT

 public:
  EarlierStates(Session& session, Scene& scene, const StepDraft& draft);

  /// Splits the views to compare with the edited step's input, or with the scan if none is edited.
  void setComparing(bool on);
  /// Shows distances and thicknesses in colour, over the scan that they were derived from.
  void setOverlaying(bool on);

 private:
  /// Identifies a state by its scan and the steps that were run on it.
  using Origin = std::optional<std::pair<const Scan*, Steps>>;

  void compare();
  void overlay();

  Session& session_;
  Scene& scene_;
  const StepDraft& draft_;
  bool comparing_ = false;
  bool overlaying_ = true;
  Origin compared_;
  Origin overlaid_;
  Grid overlaidGrid_;
  QObject overlayRequester_;
};

}  // namespace vxs::ui
