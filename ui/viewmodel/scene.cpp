#include "ui/viewmodel/scene.hpp"

#include <algorithm>

#include "gl/scene/presets.hpp"
#include "volume/io/files/json.hpp"

namespace vxs::ui {
namespace {

/// An extra JSON key of stored views, with the settings for the scan's own intensities.
constexpr const char* kScanKey = "scan";

/// The hues of channels, in order. The first two suit readers who confuse red and green.
constexpr std::array kChannelMaps{gl::ColourMap::Green, gl::ColourMap::Magenta, gl::ColourMap::Blue,
                                  gl::ColourMap::Red, gl::ColourMap::Cyan};

/// A PET opens as its readers expect it: a maximum intensity projection, dark on white.
gl::Appearance openingAppearance(const Snapshot& document) {
  gl::Appearance appearance = gl::initialAppearance(document.shown.grid, document.values);
  if (!document.channels.empty()) appearance.colourMap = kChannelMaps.front();
  if (document.values.info.modality == "PT") appearance.inverted = true;
  if (appearance.inverted != document.values.info.inverted || !document.channels.empty())
    appearance.mode = gl::RenderMode::Mip;
  return appearance;
}

}  // namespace

Scene::Scene(const Session& session) : session_(session) {
  connect(&session, &Session::opened, this, [this] {
    views_.appearance = openingAppearance(snapshot());
    views_.curve = {};
    views_.keyFrames.clear();
    if (views_.figure) views_.figure->layout = gl::Figure().layout;
    imageValues_.clear();
    scanValues_ = snapshot().values;
    showsScanValues_ = true;
    before_.reset();

    mesh_.reset();
    resetViews();
    Q_EMIT valuesChanged();
  });
  connect(&session, &Session::quantityChanged, this, &Scene::takeQuantity);
  connect(&session, &Session::changed, this, [this] {
    if (state().grid != framed_) {
      views_.appearance.clipping = {};
      resetViews();
    }
    takeImages();
    changePictures();
  });
}

void Scene::setAppearance(const gl::Appearance& appearance) {
  if (appearance == views_.appearance) return;
  const gl::Appearance old = std::exchange(views_.appearance, appearance);
  Q_EMIT pictureChanged();
  if (!gl::rendersSameIn3d(old, appearance)) Q_EMIT volumePictureChanged();
}

void Scene::changeAppearance(const std::function<void(gl::Appearance&)>& change) {
  gl::Appearance changed = appearance();
  change(changed);
  setAppearance(changed);
}

void Scene::moveCursor(const glm::dvec3& position) {
  views_.cursor = gl::clampToVolume(state().grid, position);
  Q_EMIT cursorMoved();
}

void Scene::setCamera(const gl::Camera& camera) {
  views_.camera = camera;
  awaitsFraming_ = false;
  Q_EMIT volumePictureChanged();
}

void Scene::frameVisible() {
  awaitsFraming_ = true;
  Q_EMIT volumePictureChanged();
}

void Scene::setCurveCamera(const gl::CurveCamera& camera) {
  if (std::exchange(views_.curve, camera) != camera) Q_EMIT curveCameraChanged();
}

void Scene::setShot(const gl::Shot& shot) {
  static_cast<gl::Shot&>(views_) = shot;
  awaitsFraming_ = false;
  moveCursor(views_.cursor);
  Q_EMIT curveCameraChanged();
  changePictures();
}

gl::Figure Scene::figure() const {
  gl::Figure first{.size = {1920, 1080}};
  if (!isAnnotated()) first.annotations = {gl::Annotation::Markups};
  return views_.figure.value_or(first);
}

const gl::SliceCamera& Scene::sliceCamera(gl::Plane plane) const {
  return views_.slices.at(static_cast<std::size_t>(plane));
}

void Scene::setSliceCamera(const gl::SliceCamera& camera) {
  views_.slices.at(static_cast<std::size_t>(camera.plane)) = camera;
  Q_EMIT cursorMoved();
}

void Scene::turnSlicesAbout(gl::Plane plane, double radians) {
  const glm::dvec3 axis = sliceCamera(plane).axes().towardsViewer();
  for (gl::SliceCamera& other : views_.slices) {
    if (other.plane != plane) other.obliqueAxes = other.axes().rotated(axis, radians);
  }
  Q_EMIT cursorMoved();
}

void Scene::alignSlices(bool toVolume) {
  for (gl::SliceCamera& slice : views_.slices) {
    slice = {slice.plane};
    if (toVolume) slice.alignTo(state().grid);
  }
  Q_EMIT cursorMoved();
}

void Scene::resetViews() {
  if (isEmpty()) return;
  framed_ = state().grid;
  views_.cursor = gl::middleVoxel(framed_);
  alignSlices(false);
  setCamera(gl::initialCamera(framed_, camera().projection));
  frameVisible();
  Q_EMIT viewsReset();
}

void Scene::setAnnotated(bool on) {
  views_.annotated = on;
  Q_EMIT marksChanged();
}

void Scene::setRefining(bool on) {
  refines_ = on;
  Q_EMIT volumePictureChanged();
}

void Scene::showClipHandles(bool on) {
  const bool hasCropped =
      std::exchange(clipHandles_, on) && !on && appearance().clipping.isActive();
  if (hasCropped) frameVisible();
  Q_EMIT marksChanged();
}

std::string Scene::saveViews() const {
  gl::Views views = views_;
  views.derivation = snapshot().derivation;
  views.measuredImage = chosenImage();
  SortedJson stored = SortedJson::parse(gl::formatViews(views));
  if (!showsScanValues_) {
    gl::Views ofScan{views_};
    ofScan.keyFrames.clear();
    gl::copyValueSettings(ofScan.appearance, scanAppearance_);
    stored[kScanKey] = SortedJson::parse(gl::formatViews(ofScan));
  }
  return toText(stored);
}

void Scene::restoreViews(std::string_view json) {
  gl::Views restored = gl::parseViews(json, views_);
  const SortedJson stored = SortedJson::parse(json);
  if (restored.derivation) {
    scanAppearance_ = stored.contains(kScanKey)
                          ? gl::parseViews(toText(stored.at(kScanKey)), restored).appearance
                          : restored.appearance;
    // The stored windows and colours may belong to a preview, or to steps that did not run now.
    if (restored.derivation != snapshot().derivation)
      gl::copyValueSettings(restored.appearance, showsScanValues_ ? scanAppearance_ : appearance());
  }
  restored.derivation.reset();
  views_ = restored;
  Q_EMIT valuesChanged();
  setShot(restored);
}

void Scene::setComparison(std::optional<gl::ShownState> before) {
  if (!before && !before_) return;
  before_ = std::move(before);
  changePictures();
}

void Scene::moveDivider(double share) {
  divider_ = std::clamp(share, 0.02, 0.98);
  Q_EMIT marksChanged();
}

void Scene::setMesh(std::shared_ptr<const gl::ShownMesh> mesh) {
  if (mesh == mesh_) return;
  mesh_ = std::move(mesh);
  Q_EMIT volumePictureChanged();
}

void Scene::takeImages() {
  const std::vector<std::string>& channels = snapshot().channels;
  for (const auto& [name, values] : snapshot().otherValues) {
    const auto seen = imageValues_.find(name);
    if (seen != imageValues_.end() && seen->second.histogram == values.histogram) continue;
    gl::ImageAppearance first = gl::initialImageAppearance(values);
    if (const auto channel = std::ranges::find(channels, name); channel != channels.end()) {
      first.colourMap = kChannelMaps.at((channel - channels.begin() + 1) % kChannelMaps.size());
      first.opacity = 1;
    }
    gl::ImageAppearance& look = views_.appearance.images[name];
    // Values of the same kind keep the user's colours, and a window that the user has set.
    if (seen == imageValues_.end() || seen->second.info.unit != values.info.unit) {
      look = first;
    } else if (look.window == gl::initialImageAppearance(seen->second).window) {
      look.window = first.window;
    }
  }
  imageValues_ = snapshot().otherValues;
}

void Scene::takeQuantity() {
  const IntensitySummary& values = snapshot().values;
  if (showsScanValues_) scanAppearance_ = appearance();
  showsScanValues_ = values.info.unit == scanValues_.info.unit && values.range == scanValues_.range;
  gl::copyValueSettings(views_.appearance,
                        showsScanValues_ ? scanAppearance_ : openingAppearance(snapshot()));
  Q_EMIT valuesChanged();
}

void Scene::changePictures() {
  Q_EMIT pictureChanged();
  Q_EMIT volumePictureChanged();
}

}  // namespace vxs::ui
