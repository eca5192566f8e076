#include "ui/views/view.hpp"

#include <QMouseEvent>
#include <glm/geometric.hpp>

#include "gl/core/context.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// The mouse tolerance, in logical pixels, for a click and for grabbing the divider.
constexpr double kMouseTolerance = 4;

/// The scale of annotations, which shrink in a small view so that the bars still fit.
float annotationShrinkage(const QSize& view) {
  constexpr float kSideForFullSize = 204;
  constexpr float kMinLegibleScale = 0.7F;
  const auto side = static_cast<float>(std::min(view.width(), view.height()));
  return std::clamp(side / kSideForFullSize, kMinLegibleScale, 1.F);
}

}  // namespace

View::View(Scene& scene) : scene_(scene) {
  setMinimumSize(160, 120);
  setAttribute(Qt::WA_OpaquePaintEvent);  // stops Qt from filling the background on the CPU
  for (const auto signal : {&Scene::pictureChanged, &Scene::marksChanged})
    connect(&scene, signal, this, qOverload<>(&QWidget::update));
}

// The members own OpenGL objects, so the view's context must be current when they are destroyed.
View::~View() { makeCurrent(); }

glm::ivec2 View::pixelSize() const {
  const QSize pixels = pane().size() * devicePixelRatioF();
  return {pixels.width(), pixels.height()};
}

glm::dvec2 View::pixelAt(const QPointF& position) const {
  const QRectF own = pane();
  return glm::dvec2(position.x() - own.left(), own.bottom() - position.y()) * devicePixelRatioF();
}

QRect View::paneAt(int index) const {
  const int count = scene_.isEmpty() ? 1 : std::max(static_cast<int>(paneImages().size()), 1);
  const auto sizeFor = [&](int columns) {
    return QSize(width() / columns, height() / ceilDiv(count, columns));
  };
  const auto sideFor = [&](int columns) {
    return std::min(sizeFor(columns).width(), sizeFor(columns).height());
  };
  int columns = 1;
  for (int more = 2; more <= count; ++more)
    columns = sideFor(more) >= sideFor(columns) ? more : columns;
  const QSize own = sizeFor(columns);
  index = std::min(index, count - 1);
  return {QPoint(index % columns * own.width(), index / columns * own.height()), own};
}

void View::followPointer(const QMouseEvent& event) {
  if (event.type() == QEvent::MouseButtonRelease ||
      (event.type() == QEvent::MouseMove && event.buttons() != Qt::NoButton))
    return;
  for (int i = 0; i < std::ssize(paneImages()); ++i) {
    if (paneAt(i).contains(event.position().toPoint())) currentPane_ = i;
  }
}

void View::paintGL() {
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  if (scene_.isEmpty()) return;
  // Nothing may be thrown through Qt's event loop.
  try {
    gl::Appearance appearance = scene_.appearance();
    if (appearance.background == gl::Background::Transparent)
      appearance.background = gl::Background::Studio;
    const glm::ivec2 size = pixelSize();
    const std::vector<std::string> images = paneImages();
    if (images.empty()) paintPane(appearance, {}, {defaultFramebufferObject(), size});
    for (int i = 0; i < std::ssize(images); ++i) {
      paneCanvas_.resize(size);
      paintPane(gl::withImageAlone(appearance, images[i]), images[i], paneCanvas_.target());
      const QRectF own = paneAt(i);
      const QPoint corner =
          (QPointF(own.left(), height() - own.bottom()) * devicePixelRatioF()).toPoint();
      glBlitNamedFramebuffer(paneCanvas_.target().framebuffer, defaultFramebufferObject(), 0, 0,
                             size.x, size.y, corner.x(), corner.y(), corner.x() + size.x,
                             corner.y() + size.y, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    }
    gl::checkErrors("draw a view");
  } catch (const Error& error) {
    Q_EMIT failed(toQt(error.what()));
  }
}

void View::paintPane(const gl::Appearance& appearance, const std::string& caption,
                     const gl::Target& target) {
  draw(scene_.state(), appearance, Half::After, target);
  gl::Annotations annotations(target.size, pixelScale() * annotationShrinkage(pane().size()));
  if (const auto& before = scene_.comparison()) {
    drawBefore(*before, appearance, target);
    annotations.addDivider(static_cast<float>(dividerPixel()), "Before", "After");
  }
  if (scene_.isAnnotated()) annotate(scene_.state(), appearance, annotations);
  if (!caption.empty()) annotations.addCaption(caption);
  gl::StrokeRenderer& renderer = strokeRenderer_ ? *strokeRenderer_ : strokeRenderer_.emplace();
  renderer.draw(annotations.strokes(), target);
  if (scene_.showsClipHandles()) renderer.draw(clipHandles().strokes(), target);
}

void View::mousePressEvent(QMouseEvent* event) {
  if (scene_.isEmpty()) return;
  followPointer(*event);
  lastPosition_ = pixelAt(event->position());
  const bool plain = event->buttons() == Qt::LeftButton && event->modifiers() == Qt::NoModifier;
  heldHandle_ =
      plain && scene_.showsClipHandles() ? clipHandles().handleAt(lastPosition_) : std::nullopt;
  holdsDivider_ = plain && !heldHandle_ && scene_.comparison() &&
                  std::abs(lastPosition_.x - dividerPixel()) <= kMouseTolerance * pixelScale();
  clickStart_ =
      plain && !heldHandle_ && !holdsDivider_ ? std::optional(lastPosition_) : std::nullopt;
  mouseMoveEvent(event);
}

void View::mouseMoveEvent(QMouseEvent* event) {
  if (scene_.isEmpty()) return;
  const glm::dvec2 position = pixelAt(event->position());
  const glm::dvec2 movement = position - std::exchange(lastPosition_, position);
  if (clickStart_ && glm::distance(*clickStart_, position) > kMouseTolerance * pixelScale())
    clickStart_.reset();
  const bool left = event->buttons().testFlag(Qt::LeftButton);
  const bool right = event->buttons().testFlag(Qt::RightButton);
  const bool control = event->modifiers().testFlag(Qt::ControlModifier);
  if (left && heldHandle_) {
    const gl::Clipping clipping = clipHandles().dragged(*heldHandle_, position);
    scene_.changeAppearance([&](gl::Appearance& appearance) { appearance.clipping = clipping; });
  } else if (left && holdsDivider_) {
    scene_.moveDivider(position.x / pixelSize().x);
  } else if (event->buttons().testFlag(Qt::MiddleButton) ||
             (left && event->modifiers().testFlag(Qt::ShiftModifier))) {
    pan(movement);
  } else if (control ? right : left && dragSetsWindow_) {
    dragWindow(movement / double{pixelScale()});
  } else if (right) {
    constexpr double kPixelsToDouble = 150;
    zoom(std::exp2(movement.y / pixelScale() / kPixelsToDouble));
  } else if (left) {
    drag(position, movement, control);
  }
}

void View::mouseReleaseEvent(QMouseEvent* /*event*/) {
  heldHandle_.reset();
  holdsDivider_ = false;
  if (const auto start = std::exchange(clickStart_, std::nullopt)) click(*start);
}

void View::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return mousePressEvent(event);
  Q_EMIT doubleClicked();
}

void View::wheelEvent(QWheelEvent* event) {
  if (scene_.isEmpty()) return;
  // A touchpad sends fractions of a notch.
  wheelRemainder_ += event->angleDelta().y();
  const int notches = wheelRemainder_ / QWheelEvent::DefaultDeltasPerStep;
  wheelRemainder_ %= QWheelEvent::DefaultDeltasPerStep;
  if (notches == 0) return;
  constexpr double kZoomPerNotch = 1.15;
  if (event->modifiers().testFlag(Qt::ControlModifier) ||
      !scroll(notches, event->modifiers().testFlag(Qt::ShiftModifier)))
    zoom(std::pow(kZoomPerNotch, notches));
}

void View::drawBefore(const gl::ShownState& before, const gl::Appearance& appearance,
                      const gl::Target& target) {
  beforeCanvas_.resize(target.size);
  draw(before, appearance, Half::Before, beforeCanvas_.target());
  glScissor(0, 0, dividerPixel(), target.size.y);
  glEnable(GL_SCISSOR_TEST);
  beforeCanvas_.copyTo(target);
  glDisable(GL_SCISSOR_TEST);
}

gl::ClipHandles View::clipHandles() const {
  return {scene_.state().grid, scene_.appearance().clipping,
          [this](const glm::dvec3& point) { return pixelOf(point); }, pixelScale()};
}

int View::dividerPixel() const { return static_cast<int>(scene_.divider() * pixelSize().x); }

void View::dragWindow(glm::dvec2 movement) {
  constexpr double kPixelsAcrossWindow = 250;
  scene_.changeAppearance([&](gl::Appearance& appearance) {
    const std::string& image = scene_.chosenImage();
    ValueRange& window =
        image == kScanName ? windowIn(appearance) : appearance.images[image].window;
    const double level = window.middle() - movement.y * window.width() / kPixelsAcrossWindow;
    const double width = std::max(window.width() * std::exp(movement.x / kPixelsAcrossWindow),
                                  scene_.snapshot().valuesOf(image).step);
    window = ValueRange::about(level, width);
  });
}

}  // namespace vxs::ui
