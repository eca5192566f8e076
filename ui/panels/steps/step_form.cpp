#include "ui/panels/steps/step_form.hpp"

#include <QAbstractButton>
#include <QAbstractSpinBox>
#include <QFormLayout>

#include "ui/panels/steps/fields.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

StepForm::StepForm(const Step& step, const StepInput& input) : step_(step), values_(input.values) {
  auto* rows = new QFormLayout(this);
  rows->setContentsMargins(0, 0, 0, 0);
  rows->setVerticalSpacing(4);
  QLabel* help = wrappedLabel(toQt(step.operation().help).remove('`'));
  help->setForegroundRole(QPalette::PlaceholderText);
  rows->addRow(help);
  for (const Parameter& parameter : step.operation().parameters) {
    if (parameter.name == "min" && parameter.type == ParameterType::Intensity && step.has("max"))
      addHistogram();
    Field* field = fields_[parameter.name] = Field::make(step, parameter, input);
    rows->addRow(field->caption(), field);
    const bool choosesImages = parameter.name == "in" || (parameter.type == ParameterType::Images &&
                                                          step.inputs().size() == 1);
    if (choosesImages && input.images.size() < 2) rows->setRowVisible(field, false);
    connect(field, &Field::edited, this, [this, &parameter] { take(parameter.name); });
    if (field->picker() == nullptr) continue;
    connect(field->picker(), &QAbstractButton::clicked, this,
            [this, &parameter](bool on) { Q_EMIT pickingAsked(on ? parameter.name : ""); });
  }
  showRange();
}

void StepForm::showOnly(const std::vector<std::string>& names) {
  auto* rows = qobject_cast<QFormLayout*>(layout());
  rows->setRowVisible(0, false);
  for (const auto& [name, field] : fields_)
    rows->setRowVisible(field, std::ranges::count(names, name) > 0);
}

void StepForm::addHistogram() {
  range_ = new RangePlot;
  range_->setObjectName("range");
  range_->setUnits(toQt(values_.info.unit), tr("voxels"));
  qobject_cast<QFormLayout*>(layout())->addRow(range_);
  connect(range_, &RangePlot::endDragged, this, [this](bool upper, double value) {
    const double stop = roundStep(values_.range, values_.step);
    const std::string name = upper ? "max" : "min";
    // An end that is dragged off the histogram sets no limit.
    const bool open = upper ? value >= values_.range.high : value <= values_.range.low;
    const double rounded = QString::number(std::round(value / stop) * stop, 'g', 12).toDouble();
    fields_.at(name)->display(open ? Argument() : Intensity{rounded});
    take(name);
  });
}

void StepForm::setHistogram(const BinnedHistogram& distribution) {
  range_->setBars(distribution.range, distribution.counts, true);
}

void StepForm::showRange() {
  if (range_ == nullptr) return;
  const auto end = [&](const char* name, double absent) {
    const Intensity given = step_.find<Intensity>(name).value_or(Intensity{absent});
    return given.percent ? given.amount / 100 * values_.range.high : given.amount;
  };
  range_->setSelection({end("min", -HUGE_VAL), end("max", HUGE_VAL)});
}

void StepForm::display(const Step& step, const std::string& picking) {
  for (const auto& [name, field] : fields_) {
    if (field->picker() != nullptr) field->picker()->setChecked(name == picking);
    if (step.argument(name) == step_.argument(name)) continue;
    field->display(step.argument(name));
    errors_.erase(name);
  }
  step_ = step;
  showRange();
}

void StepForm::takeTypedText() {
  for (QAbstractSpinBox* box : findChildren<QAbstractSpinBox*>()) box->interpretText();
}

void StepForm::take(const std::string& name) {
  try {
    errors_.erase(name);
    step_.set(name, fields_.at(name)->argument());
  } catch (const UsageError& error) {
    errors_[name] = toQt(error.what());
  }
  showRange();
  Q_EMIT edited();
}

}  // namespace vxs::ui
