#include "ui/panels/steps/fields.hpp"

#include <QCheckBox>

#include "ui/panels/steps/text_fields.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

bool hasDefault(const Parameter& parameter) {
  return !std::holds_alternative<std::monostate>(parameter.defaultValue);
}

/// A slider with a choice of unit. Changing the unit converts the number.
class QuantityField : public Field {
 protected:
  QuantityField(const Parameter& parameter, const QStringList& units)
      : Field(parameter, !hasDefault(parameter)),
        number_(new NumberSlider(toQt(parameter.name))),
        units_(makeComboBox(toQt(parameter.name + "-unit"), units)) {
    addControl(number_, 1);
    addControl(units_);
    connect(number_, &NumberSlider::edited, this, &Field::edited);
    connect(units_, &QComboBox::activated, this, [this](int unit) {
      const double converted = number_->value() * sizeOf(unit_) / sizeOf(unit);
      present(converted, unit);
      number_->setValue(converted);
      Q_EMIT edited();
    });
  }

  virtual double sizeOf(int unit) const = 0;
  virtual void setRangeFor(int unit, NumberSlider& number) const = 0;

  void addUnit(const QString& name) { units_->addItem(name); }
  double amount() const { return number_->value(); }
  int unit() const { return unit_; }
  void present(double amount, int unit) {
    unit_ = unit;
    units_->setCurrentIndex(unit);
    setRangeFor(unit, *number_);
    number_->setExactValue(amount);
  }

 private:
  NumberSlider* number_;
  QComboBox* units_;
  int unit_ = 0;
};

class LengthField final : public QuantityField {
 public:
  LengthField(const Parameter& parameter, const Grid& grid)
      : QuantityField(parameter, {}), grid_(grid) {
    if (grid.spacingKnown) {
      for (const LengthUnit unit : kLengthUnits) offer(unit);
    }
    present(std::round(sliderEnd() / 4), offer(LengthUnit::Voxels));
  }

 protected:
  /// The size of a unit, in voxels along the grid's finest axis.
  double sizeOf(int unit) const override {
    const glm::dvec3 voxels = Length{1, offered_.at(unit)}.inVoxels(grid_);
    return largestOf(voxels);
  }
  void setRangeFor(int unit, NumberSlider& number) const override {
    const bool own = offered_.at(unit) == LengthUnit::Voxels && parameter().sliderStep > 0;
    number.setRange({0, sliderEnd() / sizeOf(unit)},
                    own ? parameter().sliderStep : roundStep({}, 1 / sizeOf(unit) / 20), 0);
  }
  Argument read() const override { return Length{amount(), offered_.at(unit())}; }
  void write(const Argument& argument) override {
    const auto& length = std::get<Length>(argument);
    present(length.amount, offer(length.unit));  // a stored step may use a unit not yet listed
  }

 private:
  /// Returns the unit's index in the list of units, adding the unit if it is missing.
  int offer(LengthUnit unit) {
    const auto place = static_cast<int>(std::ranges::find(offered_, unit) - offered_.begin());
    if (place == std::ssize(offered_)) {
      offered_.push_back(unit);
      addUnit(toQt(titleOf(unit)));
    }
    return place;
  }

  double sliderEnd() const {
    if (parameter().sliderEnd > 0) return parameter().sliderEnd;
    const glm::dvec3 extent = grid_.extent();
    return largestOf(extent) / grid_.finestSpacing();
  }

  Grid grid_;
  std::vector<LengthUnit> offered_;
};

class IntensityField final : public QuantityField {
 public:
  IntensityField(const Parameter& parameter, const IntensitySummary& values)
      : QuantityField(parameter,
                      {values.info.unit.empty() ? tr("value") : toQt(values.info.unit), "%"}),
        // A parameter that allows `auto` is a noise-sized difference, so it gets a small range.
        usual_(parameter.mayBeAuto ? ValueRange{0, values.typical.width() / 5} : values.range),
        level_(values.step),
        percent_(values.range.high > 0 ? values.range.high / 100 : 1) {
    const double first = parameter.mayBeAuto ? usual_.high / 5
                                             : (parameter.name == "max" ? usual_.high : usual_.low);
    present(shortNumber(first, 3).toDouble(), 0);
  }

 protected:
  double sizeOf(int unit) const override { return unit == 0 ? 1 : percent_; }
  void setRangeFor(int unit, NumberSlider& number) const override {
    const ValueRange range = unit == 0 ? usual_ : ValueRange{0, 100};
    number.setRange(range, roundStep(range, unit == 0 ? level_ : 0),
                    parameter().mayBeAuto ? 0 : -HUGE_VAL);
  }
  Argument read() const override { return Intensity{amount(), unit() == 1}; }
  void write(const Argument& argument) override {
    const auto& intensity = std::get<Intensity>(argument);
    present(intensity.amount, intensity.percent ? 1 : 0);
  }

 private:
  ValueRange usual_;
  double level_;
  double percent_;
};

class NumberField final : public Field {
 public:
  explicit NumberField(const Parameter& parameter)
      : Field(parameter, false), number_(new NumberSlider(toQt(parameter.name))) {
    const ValueRange limits = parameter.limits.value();
    // A count's limit may lie far beyond the values that its slider should cover.
    const ValueRange usual{
        limits.low,
        std::min(limits.high, std::max(100.0, 6 * std::get<double>(parameter.defaultValue)))};
    isCount() ? number_->setRange(usual, 1, limits.low)
              : number_->setRange(limits, roundStep(limits, 0), limits.low);
    addControl(number_, 1);
    connect(number_, &NumberSlider::edited, this, &Field::edited);
  }

 protected:
  Argument read() const override {
    return std::min(isCount() ? std::round(number_->value()) : number_->value(),
                    parameter().limits.value().high);
  }
  void write(const Argument& argument) override {
    number_->setExactValue(std::get<double>(argument));
  }

 private:
  bool isCount() const { return parameter().type == ParameterType::Count; }

  NumberSlider* number_;
};

class ChoiceField final : public Field {
 public:
  ChoiceField(const Parameter& parameter, const std::vector<std::string>& choices)
      : Field(parameter, !hasDefault(parameter)), box_(new QComboBox) {
    for (const std::string& choice : choices) offer(choice);
    box_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    addControl(box_, 1);
    connect(box_, &QComboBox::currentIndexChanged, this, &Field::edited);
  }

 protected:
  Argument read() const override { return box_->currentData().toString().toStdString(); }
  void write(const Argument& argument) override {
    const auto& choice = std::get<std::string>(argument);
    // A step that is switched off may name a lost image.
    if (box_->findData(toQt(choice)) < 0) offer(choice);
    box_->setCurrentIndex(box_->findData(toQt(choice)));
  }

 private:
  void offer(const std::string& choice) {
    box_->addItem(toQt(titleOfChoice(parameter(), choice)), toQt(choice));
  }

  QComboBox* box_;
};

/// A check box, for a flag or for whether the step makes an image.
class FlagField final : public Field {
 public:
  explicit FlagField(const Parameter& parameter) : Field(parameter, false), box_(new QCheckBox) {
    addControl(box_);
    layout()->setAlignment(box_, Qt::AlignLeft);
    connect(box_, &QCheckBox::toggled, this, &Field::edited);
  }

 protected:
  Argument read() const override {
    if (parameter().type == ParameterType::Flag) return box_->isChecked();
    return box_->isChecked() ? Argument(image_) : Argument();
  }
  void write(const Argument& argument) override {
    if (const auto* name = std::get_if<std::string>(&argument)) image_ = *name;
    box_->setChecked(argument != Argument() && argument != Argument(false));
  }

 private:
  std::string image_ = parameter().name;
  QCheckBox* box_;
};

Field* fieldFor(const Parameter& parameter, const StepInput& input) {
  using enum ParameterType;
  if (parameter.type == Intensity) return new IntensityField(parameter, input.values);
  if (parameter.type == Length) return new LengthField(parameter, input.grid);
  if (parameter.type == Choice) return new ChoiceField(parameter, parameter.choices);
  if (parameter.type == Image && parameter.name != "out")
    return new ChoiceField(parameter, input.images);
  if (parameter.type == NewImage || (parameter.type == Flag && hasDefault(parameter)))
    return new FlagField(parameter);
  if ((parameter.type == Number || parameter.type == Count) && hasDefault(parameter))
    return new NumberField(parameter);
  return makeTextField(parameter, input);
}

}  // namespace

Field* Field::make(const Step& step, const Parameter& parameter, const StepInput& input) {
  Field* field = fieldFor(parameter, input);
  const Term term = termFor(step.operation(), parameter);
  field->caption_->setProperty("text", toQt(term.title));
  for (QWidget* control : field->findChildren<QWidget*>())
    control->setAccessibleName(toQt(term.title));
  field->setPlaceholder(toQt(term.unset));
  field->display(step.argument(parameter.name));
  return field;
}

Field::Field(const Parameter& parameter, bool switchable) : parameter_(parameter) {
  setLayout(hbox({}, kNoMargins, 4));
  const QString name = toQt(parameter.name);
  if (switchable) {
    used_ = named(name + "-used", new QCheckBox);
    connect(used_, &QCheckBox::clicked, this, [this](bool on) {
      setEnabled(on);
      Q_EMIT edited();
    });
  }
  caption_ = switchable ? static_cast<QWidget*>(used_) : plainLabel();
  for (QWidget* widget : {caption_, static_cast<QWidget*>(this)})
    widget->setToolTip(
        plainTip(tr("%1 In a recipe, this is %2.").arg(toQt(parameter.help).remove('`'), name)));
}

void Field::addControl(QWidget* control, int stretch) {
  if (control->objectName().isEmpty()) control->setObjectName(toQt(parameter_.name + "-field"));
  qobject_cast<QHBoxLayout*>(layout())->addWidget(control, stretch);
}

Argument Field::argument() const {
  return used_ == nullptr || used_->isChecked() ? read() : Argument();
}

void Field::display(const Argument& argument) {
  const QSignalBlocker quiet(this);
  const bool absent = used_ != nullptr && std::holds_alternative<std::monostate>(argument);
  if (used_ != nullptr) used_->setChecked(!absent);
  setEnabled(!absent);
  if (!absent) write(argument);
}

}  // namespace vxs::ui
