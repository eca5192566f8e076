#pragma once

#include "ui/viewmodel/scene.hpp"

namespace vxs::ui {

class StepDraft;

/// Gives the scene the result of earlier steps, for the view of before and after.
class Comparison : public QObject {
  Q_OBJECT

 public:
  Comparison(Session& session, Scene& scene, const StepDraft& draft);

  /// Splits the views to compare with the edited step's input, or with the scan if none is edited.
  void setComparing(bool on);

 private:
  /// Identifies a state by its scan and the steps that were run on it.
  using Origin = std::optional<std::pair<const Scan*, Steps>>;

  void compare();

  Session& session_;
  Scene& scene_;
  const StepDraft& draft_;
  bool comparing_ = false;

  Origin compared_;
};

}  // namespace vxs::ui
