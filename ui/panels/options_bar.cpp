#include "ui/panels/bars.hpp"

#include "ui/context/app_context.hpp"

#include <QCheckBox>

#include "ui/viewmodel/lengths.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/number_box.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

using enum ToolKind;

QString hintFor(ToolKind tool) {
  constexpr std::array kHints{
      "Drag in a slice to move the other two, or in 3D to turn. The wheel steps through slices.",
      "Drag sideways to change the window's width, and up or down to change its level.",
      "Drag in a slice. [ and ] change the size.",
      "Drag in a slice. [ and ] change the size.",
      "Draw round a part, in a slice or in 3D.",
      "Region growing: click in a slice to add the connected voxels of similar value.",
      "Click on a hot spot in a slice. Each lesion gets a label of its own.",
      "Click on a connected component, in a slice or in 3D. The rest of its label is erased.",
      "Click on a connected component, in a slice or in 3D, to erase it.",
      "Drag in a slice, or click on both ends. The Measure panel plots the values along it.",
      "Click on one end, on the vertex, and on the other end.",
      "Drag from the centre outwards, in a slice.",
      "Click along a vessel in any slices, and step through them with the wheel. Esc ends the "
      "curve.",
      "Drag in a slice, towards what the arrow shall point at.",
      "Click in a slice where the text shall start."};
  return tr(kHints.at(static_cast<std::size_t>(tool)));
}

NumberBox* valueBox(const char* name) {
  constexpr double kLargest = 1e15;
  auto* box = named(name, new NumberBox);
  box->setRange(-kLargest, kLargest);
  box->setFixedWidth(box->fontMetrics().horizontalAdvance("-888888") + 28);
  return box;
}

class OptionsBar final : public QWidget {
 public:
  explicit OptionsBar(AppContext& app) : app_(app) {
    for (const auto& [action, text] : {std::pair{"erase-inside", tr("Erase inside")},
                                       {"erase-outside", tr("Erase outside")},
                                       {"fill-inside", tr("Fill inside")},
                                       {"fill-outside", tr("Fill outside")}})
      cutAction_->addItem(text, action);
    for (const auto& [rule, text] : {std::pair{"share", tr("Share with other labels")},
                                     {"yes", tr("Take from other labels")},
                                     {"no", tr("Avoid other labels")}})
      overwrite_->addItem(text, rule);
    percent_->setRange(0, 100);
    diameter_->setFixedWidth(11 * fontMetrics().height());
    tolerance_->setMinimum(0);
    within_->setFixedWidth(8 * fontMetrics().height());
    within_->setToolTip(tr("Where the brush may paint"));
    label_->setMaximumWidth(10 * fontMetrics().height());
    hint_->setForegroundRole(QPalette::PlaceholderText);
    hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    setLayout(hbox({groupFor({Brush, Eraser, Scissors, Grow, Lesion}, {swatch_, label_}),
                    groupFor({Brush, Eraser}, {plainLabel(tr("Diameter")), diameter_}),
                    groupFor({Brush, Eraser, Statistics}, {shape_}),
                    groupFor({Scissors}, {cutAction_, cutDepth_}),
                    groupFor({Grow}, {plainLabel(tr("Clicked value \u00B1")), tolerance_}),
                    groupFor({Brush, Eraser, Grow}, {limited_, low_, plainLabel(tr("to")), high_}),
                    groupFor({Lesion}, {percent_, plainLabel(tr("% of its maximum"))}),
                    groupFor({Brush, Eraser}, {within_}),
                    groupFor({Brush, Scissors, Grow, Lesion}, {overwrite_}),
                    {hint_, 1}},
                   {6, 0, 6, 0}, 14));
    setFixedHeight(low_->sizeHint().height() + 2);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    display();

    connect(diameter_, &NumberSlider::edited, this, &OptionsBar::take);
    for (QComboBox* box : {shape_, cutAction_, cutDepth_, within_, overwrite_})
      connect(box, &QComboBox::activated, this, &OptionsBar::take);
    connect(limited_, &QCheckBox::clicked, this, &OptionsBar::take);
    for (NumberBox* box : {low_, high_, tolerance_, percent_})
      connect(box, &NumberBox::valueChanged, this, &OptionsBar::take);
    for (const auto signal : {&Session::opened, &Session::sourceChanged})
      connect(&app.session, signal, this, &OptionsBar::adaptToGrid);
    for (const auto signal : {&Session::opened, &Session::quantityChanged, &Session::imageChosen})
      connect(&app.session, signal, this, &OptionsBar::adaptToValues);
    connect(&app.draft, &StepDraft::changed, this, &OptionsBar::showHint);
    connect(&app.session, &Session::changed, this, &OptionsBar::showLabel);
    connect(&app.tools, &ToolManager::optionsChanged, this, &OptionsBar::display);
  }

 private:
  QWidget* groupFor(std::vector<ToolKind> tools, BoxItems widgets) {
    return groups_.emplace_back(rowOf(widgets, 5), std::move(tools)).first;
  }

  void adaptToGrid() {
    const Grid& grid = app_.session.snapshot().scan->grid;
    unit_ = sizeOfUnit(app_.session.snapshot().scan->wholeGrid());
    const glm::dvec3 extent = grid.extent() / unit_;
    const double stop = roundStep({}, grid.finestSpacing() / unit_);
    diameter_->setSuffix(grid.lengthUnit());
    diameter_->setRange({stop, largestOf(extent) / 4 + stop}, stop, stop);
    display();
  }

  void adaptToValues() {
    const IntensitySummary& values = app_.session.chosenValues();
    displaying_ = true;
    low_->setValue(shortNumber(values.typical.middle(), 3).toDouble());
    high_->setValue(shortNumber(values.range.high, 6).toDouble());
    for (NumberBox* box : {low_, high_, tolerance_})
      box->setSingleStep(10 * roundStep(values.typical, values.step));
    display();
  }

  void display() {
    const ToolOptions& options = app_.tools.options();
    displaying_ = true;
    for (const auto& [group, tools] : groups_)
      group->setVisible(std::ranges::count(tools, options.tool) > 0);
    showHint();
    if (diameter_->value() * unit_ != options.diameterMm)
      diameter_->setExactValue(options.diameterMm / unit_);
    tolerance_->setValue(options.tolerance);
    limited_->setChecked(options.range.has_value());
    tolerance_->setEnabled(!options.range);
    for (NumberBox* box : {low_, high_}) box->setEnabled(options.range.has_value());
    overwrite_->setCurrentIndex(overwrite_->findData(toQt(options.overwrite)));
    percent_->setValue(options.lesionPercent);
    displaying_ = false;
    showLabel();
  }

  void showHint() {
    const ToolKind tool = app_.tools.options().tool;
    const StepDraft& draft = app_.draft;
    const bool editing = tool == Navigate && draft.isOpen();
    if (editing && draft.step().operation().editor == Editor::RegionHandles) {
      hint_->setText(
          tr("Drag the handles, then Apply. The region replaces all that its label holds: to spare "
             "that, set another label."));
    } else if (editing && isCropBox(draft.step())) {
      hint_->setText(tr("Drag the box by its handles, in a slice or in 3D."));
    } else if (draft.takesStrokes() && (tool == Brush || tool == Eraser)) {
      hint_->setText(tr("Each stroke corrects the result."));
    } else {
      hint_->setText(hintFor(tool));
    }
  }

  void showLabel() {
    const Level label = app_.tools.options().label;
    const LabelStyles& styles = app_.session.snapshot().shown.labelStyles;
    swatch_->setPixmap(swatchOf(colourOf(label, styles)).pixmap(fontMetrics().ascent()));
    label_->setText(toQt(nameOf(label, styles)));
    listEnclosingLabels();
  }

  void listEnclosingLabels() {
    constexpr std::size_t kLongestList = 200;
    const Snapshot& document = app_.session.snapshot();
    const std::optional<Level> chosen = app_.tools.options().within;
    LabelList labels = document.labels;
    labels.resize(std::min(labels.size(), kLongestList));
    if (chosen) labels = unionOf(labels, {*chosen});
    if (std::tie(labels, document.shown.labelStyles) != listed_ || within_->count() == 0) {
      listed_ = {labels, document.shown.labelStyles};
      within_->clear();
      within_->addItem(tr("Anywhere"), 0);
      for (const Level label : labels)
        within_->addItem(tr("Inside %1").arg(toQt(nameOf(label, document.shown.labelStyles))),
                         int{label});
    }
    within_->setCurrentIndex(within_->findData(int{chosen.value_or(0)}));
  }

  void take() {
    if (displaying_) return;
    ToolOptions options = app_.tools.options();
    options.diameterMm = diameter_->value() * unit_;
    options.ball = shape_->currentIndex() == 1;
    options.range.reset();
    if (limited_->isChecked()) options.range = ValueRange{low_->value(), high_->value()};
    options.within.reset();
    if (within_->currentIndex() > 0)
      options.within = static_cast<Level>(within_->currentData().toInt());
    options.tolerance = tolerance_->value();
    options.overwrite = overwrite_->currentData().toString().toStdString();
    options.lesionPercent = percent_->value();
    options.cutAction = cutAction_->currentData().toString().toStdString();
    options.cutOneSlice = cutDepth_->currentIndex() == 1;
    app_.tools.setOptions(options);
  }

  AppContext& app_;
  QLabel* swatch_ = new QLabel;
  QLabel* label_ = named("tool-label", plainLabel());
  NumberSlider* diameter_ = new NumberSlider("diameter");
  QComboBox* shape_ = makeComboBox("tool-shape", {tr("Disc"), tr("Ball")});
  QComboBox* cutAction_ = named("cut-action", new QComboBox);
  QComboBox* cutDepth_ =
      makeComboBox("cut-depth", {tr("Through all slices"), tr("In one slice only")});
  NumberBox* tolerance_ = valueBox("tool-tolerance");
  QCheckBox* limited_ = named("tool-limited", new QCheckBox(tr("Only values from")));
  NumberBox* low_ = valueBox("tool-low");
  NumberBox* high_ = valueBox("tool-high");
  NumberBox* percent_ = valueBox("tool-percent");
  QComboBox* within_ = named("tool-within", new QComboBox);
  std::tuple<LabelList, LabelStyles> listed_;  ///< What `within_` was filled from.
  QComboBox* overwrite_ = named("tool-overwrite", new QComboBox);
  QLabel* hint_ = plainLabel();
  /// Each group of widgets, and the tools that show it.
  std::vector<std::pair<QWidget*, std::vector<ToolKind>>> groups_;
  double unit_ = 1;  ///< The size of the diameter's displayed unit, in view coordinates.
  bool displaying_ = false;
};

}  // namespace

QWidget* makeOptionsBar(AppContext& app) { return new OptionsBar(app); }

}  // namespace vxs::ui
