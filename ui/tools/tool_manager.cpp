#include "ui/tools/tool_manager.hpp"

#include "ui/views/view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <glm/geometric.hpp>

#include "ui/tools/region_shape.hpp"
#include "ui/viewmodel/lengths.hpp"
#include "ui/viewmodel/measurements.hpp"
#include "ui/viewmodel/step_draft.hpp"
#include "ui/widgets/text.hpp"
#include "volume/io/linked_images.hpp"
#include "volume/ops/label_query.hpp"

namespace vxs::ui {
namespace {

class OverlayWidget final : public QWidget {
 public:
  OverlayWidget(const ToolManager& tools, View& view) : QWidget(&view), tools_(tools), view_(view) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    resize(view.size());
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    tools_.paint(painter, view_);
  }

 private:
  const ToolManager& tools_;
  const View& view_;
};

double withTwoDigits(double value) { return QString::number(value, 'g', 2).toDouble(); }

/// Rounds a diameter to two significant digits in the unit that the options bar shows.
double roundDiameter(double diameter, const Grid& source) {
  return withTwoDigits(diameter / sizeOfUnit(source)) * sizeOfUnit(source);
}

/// A default threshold in the upper part of the typical range, where objects usually lie.
Intensity firstThreshold(const ValueRange& typical) {
  constexpr double kShare = 0.65;
  const double stops = std::pow(10.0, 2 - std::floor(std::log10(typical.width())));
  const double rounded = std::round((typical.low + kShare * typical.width()) * stops) / stops;
  return {QString::number(rounded, 'g', 12).toDouble()};
}

/// The scan itself does not move, so such a step starts on the first image that was added to it.
void startOnAnotherImage(Step& step, const Snapshot& document) {
  if (step.input() == kScanName && !document.scan->images.empty())
    step.set("in", document.scan->images.begin()->first);
  // An image whose centre is outside the scan could hardly be seen, and so not dragged.
  const Grid& scan = document.shown.grid;
  if (const glm::dvec3 centre = document.shown.imageNamed(step.input()).centre;
      step.operation().editor == Editor::MoveHandles && !scan.voxelInside(centre))
    step.set("translate", glm::round((scan.centre() - centre) * 1000.0) / 1000.0);
}

}  // namespace

ToolManager::ToolManager(Session& session, Scene& scene, StepDraft& draft,
                         Measurements& measurements)
    : context_{session, scene, draft, measurements, options_} {
  for (const auto make : {makeDraftHandles, makeMoveHandles, makeLandmarkTool, makeMeasuringTool,
                          makeBrush, makeScissors, makeComponentTool, makeLesionTool})
    tools_.push_back(make(context_));
  connect(&session, &Session::opened, this, &ToolManager::adaptToScan);
  for (const auto signal : {&Session::quantityChanged, &Session::imageChosen})
    connect(&session, signal, this, &ToolManager::adaptToValues);
  connect(&session, &Session::sourceChanged, this, [this] {
    if (context_.session.snapshot().scan->grid.spacing != brushSpacing_) adaptToGrid();
  });
  connect(&session, &Session::changed, this, &ToolManager::repaintOverlays);
  connect(&session, &Session::finished, this, [this] {
    for (const auto& tool : tools_) tool->settle();
    if (context_.draft.takesStrokes()) repaintOverlays();
  });
  // If a stroke's job is cancelled, clear its preview, which would otherwise stay on the screen.
  connect(&session, &Session::cancelled, this, [this, &session, &draft] {
    if (active_ == nullptr && !draft.isOpen() && session.snapshot().preview)
      session.preview(std::nullopt);
  });
  connect(&draft, &StepDraft::changed, this, &ToolManager::repaintOverlays);
  connect(&measurements, &Measurements::changed, this, &ToolManager::repaintOverlays);
}

void ToolManager::attach(View& view) {
  overlays_[&view].widget = new OverlayWidget(*this, view);
  view.setMouseTracking(true);
  view.setFocusPolicy(Qt::ClickFocus);  // so that tool shortcuts are not typed into a spin box
  view.installEventFilter(this);
  connect(this, &ToolManager::optionsChanged, &view,
          [this, &view] { view.setDragSetsWindow(options_.tool == ToolKind::WindowLevel); });
}

void ToolManager::adaptToScan() {
  abort();
  options_.label = 1;
  options_.within.reset();
  adaptToGrid();
  adaptToValues();
}

void ToolManager::adaptToGrid() {
  const Grid& source = context_.session.snapshot().scan->grid;
  const glm::dvec3 extent = source.extent();
  brushSpacing_ = source.spacing;
  options_.diameterMm = roundDiameter(std::max(largestOf(extent) / 25, 3 * source.finestSpacing()),
                                      context_.source());
  Q_EMIT optionsChanged();
}

void ToolManager::adaptToValues() {
  options_.range.reset();
  options_.tolerance = withTwoDigits(context_.session.chosenValues().typical.width() / 20);
  Q_EMIT optionsChanged();
}

void ToolManager::setOptions(const ToolOptions& options) {
  if (options.tool != options_.tool) abort();
  options_ = options;
  repaintOverlays();
  Q_EMIT optionsChanged();
}

void ToolManager::choose(ToolKind tool) {
  // Close an edited step that waits for a click, or it would take the new tool's first click.
  if (tool != ToolKind::Navigate && !context_.draft.picking().empty())
    context_.draft.finishEditing();
  ToolOptions next = options_;
  next.tool = tool;
  setOptions(next);
}

void ToolManager::chooseLabel(Level label) {
  ToolOptions next = options_;
  next.label = label;
  setOptions(next);
}

void ToolManager::scaleBrush(double factor) {
  if (context_.scene.isEmpty() || active_ != nullptr) return;
  const Grid& grid = context_.grid();
  ToolOptions next = options_;
  next.diameterMm = roundDiameter(
      std::clamp(next.diameterMm * factor, grid.finestSpacing(), glm::length(grid.extent())),
      context_.source());
  setOptions(next);
}

void ToolManager::addStep(const Operation& operation) {
  const Snapshot& document = context_.session.snapshot();
  Step step(operation);
  for (const Parameter& parameter : operation.parameters) {
    if (parameter.startsSet)
      step.set(parameter.name, firstThreshold(context_.session.chosenValues().typical));
    if (parameter.name == "label" &&
        !std::holds_alternative<std::monostate>(parameter.defaultValue))
      step.set("label", argumentFor({options_.label}, parameter.type, document.shown.labelStyles));
  }
  if (step.has("overwrite")) step.set("overwrite", std::string("share"));
  // A filter of components seldom reads values, and then runs in slabs only on the scan.
  const bool startsOnTheScan = operation.editor == Editor::CropBox || step.has("where");
  if (step.has("in") && !startsOnTheScan) step.set("in", context_.session.chosenImage());
  if (operation.category == "Registration") startOnAnotherImage(step, document);
  if (operation.makesQuantity)
    step.set("out", freeImageName(operation.name, document.imageNames()));
  if (operation.editor == Editor::RegionHandles) {
    RegionShape region(step, context_.grid(), context_.source());
    region.centre = context_.scene.cursor();
    region.halfSides /= 2;
    step = region.appliedTo(step, context_.source());
  }
  choose(operation.editor == Editor::Strokes ? ToolKind::Brush : ToolKind::Navigate);
  operation.editor == Editor::CropBox ? addCrop(step) : context_.draft.add(step);
}

void ToolManager::startStep(const Operation& operation) {
  StepDraft& draft = context_.draft;
  if (operation.editor != Editor::Strokes) return addStep(operation);
  choose(ToolKind::Brush);
  if (draft.isOpen() && &draft.step().operation() == &operation) return;
  const Steps& steps = context_.session.snapshot().steps;
  const auto last = std::ranges::find_if(steps.rbegin(), steps.rend(), [&](const Step& step) {
    return step.isOn() && &step.operation() == &operation;
  });
  if (last == steps.rend()) return addStep(operation);
  draft.edit(static_cast<std::size_t>(steps.rend() - last - 1));
}

void ToolManager::addCrop(const Step& crop) {
  constexpr double kInset = 0.125;  // keeps the handles clear of the views' edges
  Scene& scene = context_.scene;
  const Grid grid = context_.grid();
  const gl::Clipping clipping = scene.appearance().clipping;
  const bool given = clipping.cropLow != glm::dvec3(0) || clipping.cropHigh != glm::dvec3(1);
  const glm::dvec3 low = given ? clipping.cropLow : glm::dvec3(kInset);
  const glm::dvec3 high = given ? clipping.cropHigh : glm::dvec3(1 - kInset);
  RegionShape box(crop, grid, context_.source());
  box.centre = grid.position((low + high) / 2.0 * toVector(grid.size) - 0.5);
  box.halfSides = (high - low) * grid.extent() / 2.0;
  context_.draft.add(box.appliedTo(crop, context_.source()));

  // The step's box replaces the views' crop box, which is restored if nothing gets cropped.
  const auto cropViews = [&scene](const gl::Clipping& to) {
    scene.changeAppearance([&](gl::Appearance& appearance) {
      std::tie(appearance.clipping.cropLow, appearance.clipping.cropHigh) =
          std::tie(to.cropLow, to.cropHigh);
    });
  };
  cropViews({});
  scene.showClipHandles(false);
  if (!given) return;
  connect(
      &context_.draft, &StepDraft::closed, this,
      [=, &scene, opening = scene.snapshot().opening] {
        if (scene.snapshot().opening == opening && scene.state().grid == grid) cropViews(clipping);
      },
      Qt::SingleShotConnection);
}

bool ToolManager::abort() {
  bool any = false;
  for (const auto& tool : tools_) any = tool->abort() || any;
  active_ = nullptr;
  repaintOverlays();
  return any;
}

void ToolManager::paint(QPainter& painter, const View& view) const {
  if (context_.scene.isEmpty()) return;
  const ViewGeometry geometry = ViewGeometry::of(view);
  painter.setClipRect(view.pane());
  for (const auto& tool : tools_) tool->paint(painter, geometry);
}

bool ToolManager::eventFilter(QObject* watched, QEvent* event) {
  auto* view = qobject_cast<View*>(watched);
  if (view == nullptr) return false;  // the view is being destroyed
  Overlay& overlay = overlays_.at(watched);
  if (event->type() == QEvent::Resize) overlay.widget->resize(view->size());
  if (context_.scene.isEmpty()) return false;
  switch (event->type()) {
    case QEvent::Paint:
      // Repainting a view does not repaint its overlay, so update the overlay if the camera moved.
      if (const ViewGeometry now = ViewGeometry::of(*view); now != overlay.drawnFor) {
        overlay.drawnFor = now;
        overlay.widget->update();
      }
      return false;
    case QEvent::Leave:
      if (active_ == nullptr) hover(nullptr);
      return false;
    case QEvent::Wheel:
      return active_ != nullptr;  // no scrolling to another slice during a gesture
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseMove:
    case QEvent::MouseButtonRelease:
      try {
        return handle(*view, dynamic_cast<QMouseEvent&>(*event));
      } catch (const Error& error) {
        abort();
        Q_EMIT failed(toQt(error.what()));
        return true;
      }
    default:
      return false;
  }
}

bool ToolManager::handle(View& view, const QMouseEvent& event) {
  view.followPointer(event);
  const Pointer pointer{ViewGeometry::of(view), event.position()};
  const bool held =
      std::exchange(holdsButton_, holdsButton_ && event.buttons().testFlag(Qt::LeftButton));
  if (active_ == nullptr) {
    const bool pressesAnew =
        event.button() == Qt::LeftButton && event.type() != QEvent::MouseButtonRelease;
    if (held && !pressesAnew) return true;
    holdsButton_ = false;
    if (event.type() != QEvent::MouseMove) return press(pointer, event);
    hover(&pointer);
    return false;
  }
  if (event.type() == QEvent::MouseMove) {
    active_->drag(pointer);
    if (pointer.view.isSlice) Q_EMIT pointerMoved(pointer.position());
  } else if (event.type() == QEvent::MouseButtonRelease && event.button() == Qt::LeftButton) {
    std::exchange(active_, nullptr)->release(pointer);
  }
  repaintOverlays();
  return true;
}

bool ToolManager::press(const Pointer& pointer, const QMouseEvent& event) {
  if (event.type() == QEvent::MouseButtonRelease || event.button() != Qt::LeftButton ||
      event.modifiers().testFlag(Qt::ShiftModifier) ||
      event.modifiers().testFlag(Qt::ControlModifier))
    return false;
  holdsButton_ = true;  // stays set if a tool throws an error on the press
  for (const auto& tool : tools_) {
    if (!tool->press(pointer)) continue;
    active_ = tool.get();
    repaintOverlays();
    return true;
  }
  holdsButton_ = false;
  return false;
}

void ToolManager::hover(const Pointer* pointer) {
  for (const auto& tool : tools_) tool->hover(pointer);
  const bool inSlice = pointer != nullptr && pointer->view.isSlice;
  Q_EMIT pointerMoved(inSlice ? std::optional(pointer->position()) : std::nullopt);
  if (options_.tool != ToolKind::Navigate) repaintOverlays();
}

void ToolManager::repaintOverlays() {
  for (const auto& [view, overlay] : overlays_) {
    if (!overlay.widget.isNull()) overlay.widget->update();
  }
}

}  // namespace vxs::ui
