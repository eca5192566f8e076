#pragma once

#include <QWidget>
#include <map>

#include "volume/analysis/intensity_summary.hpp"
#include "volume/analysis/probes.hpp"
#include "volume/ops/step.hpp"

namespace vxs::ui {

class Field;
class RangePlot;
struct StepInput;

/// The controls of one step, derived from its operation's parameters.
class StepForm : public QWidget {
  Q_OBJECT

 public:
  StepForm(const Step& step, const StepInput& input);

  const Step& step() const { return step_; }
  /// The parse error in a field's text, if any. `step` then keeps that field's last valid value.
  QString errorMessage() const { return errors_.empty() ? QString() : errors_.begin()->second; }
  /// Updates the changed fields, and checks the pick button of the point parameter `picking`.
  void display(const Step& step, const std::string& picking);
  /// Hides the help text and all parameters except `names`.
  void showOnly(const std::vector<std::string>& names);
  /// Whether the form has an intensity range to show over a histogram.
  bool wantsHistogram() const { return range_ != nullptr; }
  void setHistogram(const BinnedHistogram& distribution);
  /// Commits numbers that were typed but not yet confirmed.
  void takeTypedText();

 Q_SIGNALS:
  void edited();
  /// The user wants to set a point parameter by a click. An empty name ends the picking.
  void pickingAsked(const std::string& parameter);

 private:
  void take(const std::string& name);
  void addHistogram();
  void showRange();

  Step step_;
  IntensitySummary values_;
  std::map<std::string, Field*> fields_;
  std::map<std::string, QString> errors_;  ///< Parse errors, keyed by parameter name.
  RangePlot* range_ = nullptr;
};

}  // namespace vxs::ui
