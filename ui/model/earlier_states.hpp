#pragma once

#include "ui/model/scene.hpp"

namespace vxs::ui {

class StepDraft;

/// Supplies the scene with the states that it draws beside or under the present one.
class EarlierStates : public QObject {
  Q_OBJECT

 public:
  EarlierStates(Session& session, Scene& scene, const StepDraft& draft);

  /// Splits the views, with the state before the edited step on one side; or else the source.
  void setComparing(bool on);
  /// Shows distances and thicknesses in colour, over the scan that they were derived from.
  void setOverlaying(bool on);

 private:
  /// A scan and the steps that were run on it.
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
  QObject overlayAsker_;
};

}  // namespace vxs::ui
