#include "ui/panels/steps/fields.hpp"

#include <QAction>
#include <QCheckBox>
#include <QColorDialog>
#include <QLineEdit>
#include <QSpinBox>
#include <QStyle>
#include <QToolButton>

#include "ui/widgets/icons.hpp"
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
      addUnit(toQt(nameOf(unit)));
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
    number_->setRange(limits, roundStep(limits, 0), limits.low);
    addControl(number_, 1);
    connect(number_, &NumberSlider::edited, this, &Field::edited);
  }

 protected:
  Argument read() const override {
    return std::min(number_->value(), parameter().limits.value().high);
  }
  void write(const Argument& argument) override {
    number_->setExactValue(std::get<double>(argument));
  }

 private:
  NumberSlider* number_;
};

class LabelField final : public Field {
 public:
  explicit LabelField(const Parameter& parameter) : Field(parameter, false), box_(new QSpinBox) {
    box_->setRange(parameter.limits ? 0 : 1, kMaxLevel);
    addControl(box_, 1);
    connect(box_, &QSpinBox::valueChanged, this, &Field::edited);
  }

 protected:
  Argument read() const override { return static_cast<Level>(box_->value()); }
  void write(const Argument& argument) override { box_->setValue(std::get<Level>(argument)); }

 private:
  QSpinBox* box_;
};

class ChoiceField final : public Field {
 public:
  ChoiceField(const Parameter& parameter, const std::vector<std::string>& choices)
      : Field(parameter, !hasDefault(parameter)), box_(new QComboBox) {
    for (const std::string& choice : choices) box_->addItem(toQt(choice));
    addControl(box_, 1);
    connect(box_, &QComboBox::currentIndexChanged, this, &Field::edited);
  }

 protected:
  Argument read() const override { return box_->currentText().toStdString(); }
  void write(const Argument& argument) override {
    const QString text = toQt(std::get<std::string>(argument));
    if (box_->findText(text) < 0)
      box_->addItem(text);  // a step that is switched off may name a lost image
    box_->setCurrentText(text);
  }

 private:
  QComboBox* box_;
};

class FlagField final : public Field {
 public:
  explicit FlagField(const Parameter& parameter) : Field(parameter, false), box_(new QCheckBox) {
    addControl(box_);
    layout()->setAlignment(box_, Qt::AlignLeft);
    connect(box_, &QCheckBox::toggled, this, &Field::edited);
  }

 protected:
  Argument read() const override { return box_->isChecked(); }
  void write(const Argument& argument) override { box_->setChecked(std::get<bool>(argument)); }

 private:
  QCheckBox* box_;
};

/// A text field that takes an argument in recipe syntax.
class TypedField final : public Field {
 public:
  explicit TypedField(const Parameter& parameter) : Field(parameter, false), line_(new QLineEdit) {
    line_->setMaxLength(std::numeric_limits<int>::max());  // a brush stroke's point list is long
    line_->setPlaceholderText(toQt(nameOf(parameter.type)));
    addControl(line_, 1);
    connect(line_, &QLineEdit::textChanged, this, &Field::edited);
    if (parameter.type == ParameterType::Rgb) offerColours();
    const bool isPlace = parameter.type == ParameterType::Seed ||
                         (parameter.type == ParameterType::Point && parameter.name != "normal");
    if (!isPlace) return;
    picker_ = named(toQt(parameter.name + "-pick"), new QToolButton);
    picker_->setIcon(iconNamed("pick"));
    picker_->setToolTip(tr("Set it by a click in a slice"));
    picker_->setCheckable(true);
    layout()->addWidget(picker_);
  }

  QAbstractButton* picker() const override { return picker_; }

 protected:
  Argument read() const override {
    const QString text = line_->text().trimmed();
    return text.isEmpty() ? parameter().defaultValue
                          : parseArgument(parameter(), text.toStdString());
  }
  void write(const Argument& argument) override {
    // Strings and names are shown without quotes.
    const auto* query = std::get_if<LabelQuery>(&argument);
    const auto* text = query != nullptr ? &query->text : std::get_if<std::string>(&argument);
    line_->setText(toQt(text != nullptr ? *text : formatArgument(argument)));
    line_->setCursorPosition(0);
  }

 private:
  void offerColours() {
    QAction* pick =
        line_->addAction(style()->standardIcon(QStyle::SP_ArrowDown), QLineEdit::TrailingPosition);
    pick->setToolTip(tr("Pick a colour"));
    connect(pick, &QAction::triggered, this, [this] {
      auto* dialog = new QColorDialog(this);
      dialog->setAttribute(Qt::WA_DeleteOnClose);
      connect(dialog, &QColorDialog::colorSelected, line_, [this](const QColor& colour) {
        line_->setText(toQt(
            formatArgument(colourFromUnitRgb(colour.redF(), colour.greenF(), colour.blueF()))));
      });
      dialog->open();
    });
  }

  QLineEdit* line_;
  QToolButton* picker_ = nullptr;
};

Field* fieldFor(const Parameter& parameter, const Argument& argument, const StepInput& input) {
  using enum ParameterType;
  if (parameter.type == Intensity) return new IntensityField(parameter, input.values);
  if (parameter.type == Length) return new LengthField(parameter, input.grid);
  if (parameter.type == Choice) return new ChoiceField(parameter, parameter.choices);
  if (parameter.type == Image && parameter.name != "out")
    return new ChoiceField(parameter, input.images);
  if (!hasDefault(parameter)) return new TypedField(parameter);
  if (parameter.type == Number) return new NumberField(parameter);
  if (parameter.type == Label && std::holds_alternative<Level>(argument))
    return new LabelField(parameter);
  if (parameter.type == Flag) return new FlagField(parameter);
  return new TypedField(parameter);
}

}  // namespace

Field* Field::make(const Parameter& parameter, const Argument& argument, const StepInput& input) {
  Field* field = fieldFor(parameter, argument, input);
  field->display(argument);
  return field;
}

Field::Field(const Parameter& parameter, bool switchable) : parameter_(parameter) {
  setLayout(hbox({}, kNoMargins, 4));
  const QString name = toQt(parameter.name);
  if (switchable) {
    used_ = named(name + "-used", new QCheckBox(name));
    connect(used_, &QCheckBox::clicked, this, [this](bool on) {
      setEnabled(on);
      Q_EMIT edited();
    });
  }
  caption_ = switchable ? static_cast<QWidget*>(used_) : plainLabel(name);
  for (QWidget* widget : {caption_, static_cast<QWidget*>(this)})
    widget->setToolTip(toQt(parameter.help));
}

void Field::addControl(QWidget* control, int stretch) {
  if (control->objectName().isEmpty()) control->setObjectName(toQt(parameter_.name + "-field"));
  control->setAccessibleName(toQt(parameter_.name));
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
