#pragma once

#include "ui/viewmodel/scene.hpp"

#include <QGroupBox>

class QCheckBox;
class QComboBox;
class QFormLayout;

namespace vxs::ui {

class NumberSlider;

/// A group box of controls that are bound to the scene: each is refreshed when the scene changes,
/// and writes to the scene when the user edits it. Each `name` parameter is a Qt object name.
class AppearanceForm : public QGroupBox {
  Q_OBJECT

 public:
  template <typename Value>
  struct Binding {
    std::function<Value()> get;
    std::function<void(Value)> set;
  };

  /// The range, step, lower limit and unit of a slider.
  struct Scale {
    ValueRange usual;
    double step = 1;
    double least = -HUGE_VAL;
    QString unit = {};
  };

  AppearanceForm(Scene& scene, const QString& title);

 protected:
  Scene& scene() const { return scene_; }
  const gl::Appearance& appearance() const { return scene_.appearance(); }
  virtual const IntensitySummary& values() const { return scene_.snapshot().values; }
  /// A slider scale that spans the scan's values.
  Scale valueScale() const;

  /// Binds a member of the appearance. An enumeration is bound as an `int`.
  template <typename Value, typename Member>
  Binding<Value> member(Member gl::Appearance::*which) const {
    return {[=, this] { return static_cast<Value>(appearance().*which); },
            [=, this](Value value) {
              scene_.changeAppearance(
                  [&](gl::Appearance& changed) { changed.*which = static_cast<Member>(value); });
            }};
  }

  QComboBox* addChoice(const QString& label, const QString& name, const QStringList& entries,
                       const Binding<int>& binding);
  NumberSlider* addSlider(const QString& label, const QString& name,
                          const std::function<Scale()>& scale, const Binding<double>& binding);
  /// Adds window/level sliders for a range of values. Returns the width slider, then the level.
  std::array<NumberSlider*, 2> addWindow(const QString& prefix, const Binding<ValueRange>& binding);
  QCheckBox* makeSwitch(const QString& text, const QString& name, const Binding<bool>& binding);
  /// Adds `widgets` side by side in one row, and returns their container.
  QWidget* addRow(const QString& label, const QList<QWidget*>& widgets);
  /// Hides the rows of `fields` unless `condition` holds.
  void showOnlyIf(const QList<QWidget*>& fields, const std::function<bool()>& condition);
  /// Registers `show` to be called after every change to the scene, while a scan is open.
  void watch(const std::function<void()>& show) { watchers_.push_back(show); }
  /// Calls those functions now.
  void refresh();
  /// The titles of the colour maps, in the order of `gl::ColourMap`.
  static QStringList colourMapTitles();

 private:
  Scene& scene_;
  QFormLayout* rows_;
  std::vector<std::function<void()>> watchers_;
};

}  // namespace vxs::ui
