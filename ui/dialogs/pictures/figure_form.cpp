#include "ui/dialogs/pictures/figure_form.hpp"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>

#include "gl/scene/picture_limits.hpp"
#include "ui/viewmodel/directions.hpp"
#include "ui/widgets/rows.hpp"

namespace vxs::ui {
namespace {

QComboBox* makeLayoutChoice(const Grid& grid) {
  QComboBox* box = makeComboBox("picture-view", {});
  box->addItem(tr("3D"), "3d");
  for (int plane = 0; plane < 3; ++plane)
    box->addItem(planeTitle(static_cast<gl::Plane>(plane), grid), toQt(gl::kPlaneNames.at(plane)));
  // The titles follow the order of `gl::kNamedLayouts`.
  const QStringList titles{tr("Four views"), tr("3D over the slices"), tr("Three slices"),
                           tr("Curved reformation")};
  for (int i = 0; i < titles.size(); ++i)
    box->addItem(titles[i], toQt(gl::kNamedLayouts.at(i).second));
  box->setPlaceholderText(tr("Custom"));
  return box;
}

}  // namespace

QSpinBox* countBox(const char* name, int value, int most, int least) {
  auto* box = named(name, new QSpinBox);
  box->setRange(least, most);
  box->setValue(value);
  return box;
}

FigureForm::FigureForm(const Scene& scene)
    : view_(makeLayoutChoice(scene.state().grid)),
      layout_(named("picture-layout", new QLineEdit)),
      width_(countBox("picture-width", scene.figure().size.x, gl::kMaxPictureSide)),
      height_(countBox("picture-height", scene.figure().size.y, gl::kMaxPictureSide)),
      dpi_(countBox("picture-dpi", scene.figure().dpi.value_or(0), gl::Figure::kMostDpi, 0)),
      transparent_(named("picture-transparent", new QCheckBox(tr("Transparent background")))) {
  const gl::Figure first = scene.figure();
  layout_->setToolTip(
      tr("Views with commas between them, and a slash between rows: 3d, axial, coronal, sagittal, "
         "curved and section.\nRepeat a view to enlarge it. axial:pet shows the image pet alone."));
  dpi_->setSpecialValueText(tr("Not set"));
  transparent_->setChecked(first.transparent);
  showLayout(first.layout);

  auto* marks = new QGridLayout;
  const QStringList titles{tr("Orientation"),      tr("Scale bar"), tr("Colour bar"),
                           tr("Rulers and notes"), tr("Legend"),    tr("Panel letters")};
  for (int i = 0; i < titles.size(); ++i) {
    annotations_ << named("picture-" + toQt(gl::kAnnotationNames.at(i)), new QCheckBox(titles[i]));
    annotations_[i]->setChecked(
        std::ranges::count(first.annotations, static_cast<gl::Annotation>(i)) > 0);
    marks->addWidget(annotations_[i], i % 3, i / 3);
  }
  QLabel* printed = plainLabel();
  auto* rows = new QFormLayout(this);
  rows->setContentsMargins(kNoMargins);
  rows->addRow(tr("View"), view_);
  rows->addRow(tr("Layout"), layout_);
  rows->addRow(tr("Pixels"), rowOf({{width_, 1}, plainLabel(tr("\u00D7")), {height_, 1}}));
  rows->addRow(tr("DPI"), rowOf({dpi_, {printed, 1}}));
  rows->addRow(tr("Show"), marks);
  rows->addRow({}, transparent_);

  const auto showPrinted = [=, this] {
    const auto mm = [this](const QSpinBox* side) {
      return qRound(25.4 * side->value() / dpi_->value());
    };
    printed->setText(
        dpi_->value() > 0 ? tr("%1 \u00D7 %2 mm in print").arg(mm(width_)).arg(mm(height_)) : "");
  };
  showPrinted();
  connect(this, &FigureForm::edited, printed, showPrinted);
  connect(view_, &QComboBox::activated, this,
          [this] { layout_->setText(view_->currentData().toString()); });
  connect(layout_, &QLineEdit::textChanged, this, [this](const QString& text) {
    view_->setCurrentIndex(view_->findData(text));
    Q_EMIT edited();
  });
  for (const QSpinBox* box : {width_, height_, dpi_})
    connect(box, &QSpinBox::valueChanged, this, &FigureForm::edited);
  for (const QCheckBox* box : findChildren<QCheckBox*>())
    connect(box, &QCheckBox::toggled, this, &FigureForm::edited);
}

gl::Figure FigureForm::figure() const {
  gl::Figure figure{layout_->text().toStdString(),
                    {width_->value(), height_->value()},
                    {},
                    {},
                    transparent_->isChecked()};
  gl::parseLayout(figure.layout);
  if (!gl::isPictureSize(figure.size))
    throw UsageError(tr("A picture can have at most %1 million pixels.")
                         .arg(gl::kMaxPicturePixels / 1'000'000)
                         .toStdString());
  if (dpi_->value() > 0) figure.dpi = std::max(dpi_->value(), gl::Figure::kLeastDpi);
  for (int i = 0; i < annotations_.size(); ++i) {
    if (annotations_[i]->isChecked()) figure.annotations.push_back(static_cast<gl::Annotation>(i));
  }
  return figure;
}

void FigureForm::include(gl::ViewKind kind) {
  const std::string name(gl::kViewKindNames.at(static_cast<std::size_t>(kind)));
  if (!layout_->text().contains(toQt(name))) showLayout(name);
}

void FigureForm::showLayout(const std::string& layout) {
  QString grid = toQt(layout);
  for (const auto& [name, cells] : gl::kNamedLayouts) {
    if (name == layout) grid = toQt(cells);
  }
  layout_->setText(grid);
  view_->setCurrentIndex(view_->findData(grid));
}

}  // namespace vxs::ui
