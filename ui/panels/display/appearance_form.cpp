#include "ui/panels/display/appearance_form.hpp"

#include <QCheckBox>
#include <QFormLayout>

#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

AppearanceForm::AppearanceForm(Scene& scene, const QString& title)
    : QGroupBox(title), scene_(scene), rows_(new QFormLayout(this)) {
  rows_->setContentsMargins(6, 6, 6, 6);
  rows_->setVerticalSpacing(4);

  for (const auto signal : {&Scene::valuesChanged, &Scene::pictureChanged,
                            &Scene::volumePictureChanged, &Scene::marksChanged})
    connect(&scene, signal, this, &AppearanceForm::refresh);
}

void AppearanceForm::refresh() {
  if (scene_.isEmpty()) return;
  for (const auto& watcher : watchers_) watcher();
}

QStringList AppearanceForm::colourMapTitles() {
  QStringList titles;
  for (const std::string_view name : gl::kColourMapNames)
    titles << toQt(name.substr(0, 1)).toUpper() + toQt(name.substr(1));
  return titles;
}

AppearanceForm::Scale AppearanceForm::valueScale() const {
  return {values().range, roundStep(values().range, values().step), -HUGE_VAL,
          toQt(values().info.unit)};
}

QComboBox* AppearanceForm::addChoice(const QString& label, const QString& name,
                                     const QStringList& entries, const Binding<int>& binding) {
  QComboBox* box = makeComboBox(name, entries);
  box->setPlaceholderText(tr("Custom"));
  connect(box, &QComboBox::activated, this, binding.set);
  watch([box, get = binding.get] { box->setCurrentIndex(get()); });
  if (!label.isEmpty()) rows_->addRow(label, box);
  return box;
}

NumberSlider* AppearanceForm::addSlider(const QString& label, const QString& name,
                                        const std::function<Scale()>& scale,
                                        const Binding<double>& binding) {
  auto* slider = new NumberSlider(name);
  // The slider is not updated by its own edits, or it would jump while it is being dragged.
  const auto editing = std::make_shared<bool>(false);
  connect(slider, &NumberSlider::edited, this, [=, set = binding.set] {
    *editing = true;
    set(slider->value());
    *editing = false;
  });
  watch([=, get = binding.get,
         shown = std::optional<std::tuple<ValueRange, QString, double>>()]() mutable {
    const Scale now = scale();
    const std::tuple next{now.usual, now.unit, get()};
    if (std::exchange(shown, next) == next || *editing) return;
    slider->setRange(now.usual, now.step, now.least);
    slider->setSuffix(now.unit);
    slider->setValue(get());
  });
  rows_->addRow(label, slider);
  return slider;
}

std::array<NumberSlider*, 2> AppearanceForm::addWindow(const QString& prefix,
                                                       const Binding<ValueRange>& binding) {
  const auto widthScale = [this] {
    const Scale scale = valueScale();
    return Scale{{scale.step, std::max(scale.usual.width(), scale.step)},
                 scale.step,
                 scale.step,
                 scale.unit};
  };
  const auto set = [binding](double width, double level) {
    binding.set(ValueRange::about(level, width));
  };
  return {addSlider(tr("Width"), prefix + "width", widthScale,
                    {[binding] { return binding.get().width(); },
                     [=](double width) { set(width, binding.get().middle()); }}),
          addSlider(tr("Level"), prefix + "level", [this] { return valueScale(); },
                    {[binding] { return binding.get().middle(); },
                     [=](double level) { set(binding.get().width(), level); }})};
}

QCheckBox* AppearanceForm::makeSwitch(const QString& text, const QString& name,
                                      const Binding<bool>& binding) {
  auto* box = named(name, new QCheckBox(text));
  connect(box, &QCheckBox::clicked, this, binding.set);
  watch([box, get = binding.get] { box->setChecked(get()); });
  return box;
}

QWidget* AppearanceForm::addRow(const QString& label, const QList<QWidget*>& widgets) {
  QHBoxLayout* row = hbox({}, kNoMargins);
  QWidget* holder = widgetOf(row);
  for (QWidget* widget : widgets) {
    const bool isChoice = widget->inherits("QComboBox");
    // A combo box may be narrower than its longest item, so that its row fits the panel.
    if (isChoice) widget->setMinimumWidth(8 * fontMetrics().averageCharWidth());
    row->addWidget(widget, isChoice ? 1 : 0);
  }
  if (label.isEmpty()) {
    rows_->addRow(holder);
  } else {
    rows_->addRow(label, holder);
  }
  return holder;
}

void AppearanceForm::showOnlyIf(const QList<QWidget*>& fields,
                                const std::function<bool()>& condition) {
  for (QWidget* field : fields) {
    if (!condition()) rows_->setRowVisible(field, false);
  }
  watch([=, this] {
    for (QWidget* field : fields) {
      if (field->isHidden() == condition()) rows_->setRowVisible(field, condition());
    }
  });
}

}  // namespace vxs::ui
