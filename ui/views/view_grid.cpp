#include "ui/views/view_grid.hpp"

#include <QGridLayout>
#include <QSlider>
#include <QToolButton>
#include <glm/geometric.hpp>

#include "ui/viewmodel/directions.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

using Layout = ViewGrid::Layout;

/// For each pane, the layout that shows only that pane.
constexpr std::array kSinglePaneLayouts{Layout::Axial, Layout::Volume, Layout::Coronal,
                                        Layout::Sagittal};

/// The cells of the grid that a pane covers; none if it is hidden.
QRect cellsOf(int pane, Layout layout) {
  const bool isVolume = kSinglePaneLayouts.at(pane) == Layout::Volume;
  const int slice = std::max(pane - 1, 0);
  switch (layout) {
    case Layout::FourUp:
      return {pane % 2, pane / 2, 1, 1};
    case Layout::Conventional:
      return isVolume ? QRect(0, 0, 3, 1) : QRect(slice, 1, 1, 1);
    case Layout::Slices:
      return isVolume ? QRect() : QRect(slice, 0, 1, 1);
    default:
      return layout == kSinglePaneLayouts.at(pane) ? QRect(0, 0, 1, 1) : QRect();
  }
}

/// A slice's caption: its voxel index in the source scan, or its number if the slice is oblique.
QString sliceCaption(const SliceView& view, const Scene& scene) {
  const Grid source = scene.snapshot().scan->wholeGrid();
  const glm::dvec3 normal = view.sliceGeometry().axes.towardsViewer();
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(glm::dot(source.direction[axis], normal)) < 1 - 1e-6) continue;
    return QString("%1 = %2")
        .arg(QChar('i' + axis))
        .arg(static_cast<int>(source.voxelAt(scene.cursor())[axis]));
  }
  return QString("%1 / %2").arg(view.slice() + 1).arg(view.sliceCount());
}

/// Where the slices meet, along the coordinate axis that is nearest to the slice's normal.
QString slicePosition(const SliceView& view, const Scene& scene) {
  const Grid& grid = scene.state().grid;
  if (!grid.spacingKnown) return {};
  const glm::dvec3 normal = glm::abs(view.sliceGeometry().axes.towardsViewer());
  int axis = 0;
  while (normal[axis] < largestOf(normal)) ++axis;
  return coordinateText(scene.cursor(), axis, grid) + " mm";
}

}  // namespace

ViewGrid::ViewGrid(Scene& scene) : grid_(new QGridLayout(this)) {
  grid_->setContentsMargins(0, 0, 0, 0);
  grid_->setSpacing(2);
  addSlicePane(scene, gl::Plane::Axial);
  addVolumePane(scene);
  addSlicePane(scene, gl::Plane::Coronal);
  addSlicePane(scene, gl::Plane::Sagittal);
  arrange(layout_);
}

void ViewGrid::addVolumePane(Scene& scene) {
  auto* view = new VolumeView(scene);
  QHBoxLayout* bar = addPane(view, plainLabel(tr("3D")), palette().color(QPalette::Highlight));
  bar->addStretch();
  auto* fit = named("frame-visible", new QToolButton);
  fit->setText(tr("Fit"));
  fit->setToolTip(tr("Fill the view with what is visible"));
  fit->setAutoRaise(true);
  bar->addWidget(fit);
  connect(fit, &QToolButton::clicked, &scene, &Scene::frameVisible);
  const QStringList sides{tr("Anterior"), tr("Posterior"), tr("Left"),
                          tr("Right"),    tr("Superior"),  tr("Inferior")};
  for (int side = 0; side < sides.size(); ++side) {
    auto* button = new QToolButton;
    button->setText(sides[side].left(1));
    button->setToolTip(tr("Look from: %1").arg(sides[side]));
    button->setAutoRaise(true);
    bar->addWidget(button);
    connect(button, &QToolButton::clicked, view,
            [view, side] { view->lookFrom(static_cast<gl::Side>(side)); });
    connect(&scene, &Scene::viewsReset, button,
            [&scene, button] { button->setVisible(scene.state().grid.oriented); });
  }
}

void ViewGrid::addSlicePane(Scene& scene, gl::Plane plane) {
  const QString name = planeTitle(plane, {.size = {}, .oriented = true});
  auto* view = named("view-" + name.toLower(), new SliceView(scene, plane));
  QLabel* title = plainLabel(name);
  const glm::vec3 colour = gl::colourOf(plane);
  QHBoxLayout* bar = addPane(view, title, QColor::fromRgbF(colour.r, colour.g, colour.b));
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setAccessibleName(tr("%1 slice").arg(name));
  slider->setEnabled(false);
  QLabel* number = named("place-" + name.toLower(), plainLabel());
  number->setMinimumWidth(number->fontMetrics().horizontalAdvance("k = 888"));
  number->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  bar->addWidget(slider, 1);
  bar->addWidget(number);
  QLabel* position = named("position-" + name.toLower(), plainLabel());
  position->setMinimumWidth(position->fontMetrics().horizontalAdvance("S 888.8 mm"));
  position->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  bar->addWidget(position);

  connect(slider, &QSlider::valueChanged, view, &SliceView::setSlice);
  connect(&scene, &Scene::cursorMoved, view, [=, &scene] {
    const QSignalBlocker quiet(slider);
    slider->setEnabled(true);
    slider->setRange(0, view->sliceCount() - 1);
    slider->setValue(view->slice());
    number->setText(sliceCaption(*view, scene));
    position->setText(slicePosition(*view, scene));
    title->setText(planeTitle(plane, scene.state().grid));
  });
}

QHBoxLayout* ViewGrid::addPane(View* view, QWidget* title, const QColor& colour) {
  title->setStyleSheet(QString("color: %1; font-weight: bold").arg(colour.lighter(115).name()));
  QHBoxLayout* bar = hbox({title}, {8, 0, 8, 0});
  QWidget* header = widgetOf(bar);
  header->setFixedHeight(fontMetrics().height() + 10);

  auto* pane = new QWidget(this);
  pane->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);  // keeps all panes equal in size
  pane->setLayout(vbox({header, {view, 1}}, kNoMargins, 0));

  connect(view, &View::doubleClicked, this,
          [this, alone = kSinglePaneLayouts.at(panes_.size())] { toggleEnlarged(alone); });
  panes_.push_back(pane);
  connect(view, &View::failed, this, &ViewGrid::failed, Qt::QueuedConnection);
  return bar;
}

void ViewGrid::chooseLayout(Layout layout) {
  layout_ = layout;
  arrange(layout);
}

void ViewGrid::toggleEnlarged(Layout alone) {
  arrange(arranged_ != alone ? alone : (layout_ != alone ? layout_ : Layout::FourUp));
}

void ViewGrid::arrange(Layout layout) {
  arranged_ = layout;
  QRect used;
  for (int pane = 0; pane < panes_.size(); ++pane) {
    const QRect cells = cellsOf(pane, layout);
    grid_->removeWidget(panes_[pane]);
    if (!cells.isEmpty())
      grid_->addWidget(panes_[pane], cells.y(), cells.x(), cells.height(), cells.width());
    panes_[pane]->setVisible(!cells.isEmpty());
    used |= cells;
  }
  for (int line = 0; line < 3; ++line) {
    grid_->setColumnStretch(line, line < used.width() ? 1 : 0);
    grid_->setRowStretch(line, line < used.height() ? 1 : 0);
  }
}

}  // namespace vxs::ui
