// Reads and writes presets, views and key frames as JSON, in one file because the library is slow
// to compile.

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "gl/scene/picture_limits.hpp"
#include "gl/scene/presets.hpp"
#include "gl/scene/views.hpp"
#include "volume/core/text.hpp"
#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {

template <>
struct CheckedConversion<gl::Annotation> : EnumByName<gl::kAnnotationNames> {};
template <>
struct CheckedConversion<gl::Background> : EnumByName<gl::kBackgroundNames> {};
template <>
struct CheckedConversion<gl::ColourMap> : EnumByName<gl::kColourMapNames> {};
template <>
struct CheckedConversion<gl::LabelPlacement> : EnumByName<gl::kLabelPlacementNames> {};
template <>
struct CheckedConversion<gl::OverlayMode> : EnumByName<gl::kOverlayModeNames> {};
template <>
struct CheckedConversion<gl::Projection> : EnumByName<gl::kProjectionNames> {};
template <>
struct CheckedConversion<gl::RenderMode> : EnumByName<gl::kRenderModeNames> {};
template <>
struct CheckedConversion<gl::SlabMode> : EnumByName<gl::kSlabModeNames> {};

}  // namespace vxs

namespace vxs::gl {
namespace {

using Json = OrderedJson;

constexpr int kPresetVersion = 1;
constexpr int kViewsVersion = 1;
constexpr int kKeyFramesVersion = 1;

void require(bool condition, std::string_view rule) {
  if (!condition) throw Error(std::string(rule));
}

/// Parses `text`, checks its version and calls `read`. Errors are prefixed with `errorPrefix`.
template <typename Read>
auto parsed(std::string_view text, int version, std::string_view errorPrefix, const Read& read) {
  try {
    const Json root = Json::parse(limits::depthLimitedJson(text));
    require(root.at("version") == version, fmt::format("this release reads version {}", version));
    return read(root);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // starts with the library's error code
    throw Error(fmt::format("{}: {}", errorPrefix, printable(cause.substr(cause.find(' ') + 1))));
  } catch (const std::invalid_argument& error) {
    throw Error(fmt::format("{}: {}", errorPrefix, error.what()));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", errorPrefix, error.what()));
  }
}

// Each reader below leaves its `target` unchanged if `object` has no such key.

void readWindow(const Json& object, const char* key, ValueRange& target) {
  if (!object.contains(key)) return;
  object.at(key).get_to(target);
  require(target.low < target.high, fmt::format("{} needs a low and a higher value", key));
}

template <typename Number>
void readWithin(const Json& object, const char* key, Number& target, double least, double most) {
  readIfPresent(object, key, target);
  require(target >= least && target <= most,
          fmt::format("{} runs from {:g} to {:g}", key, least, most));
}

void readFraction(const Json& object, const char* key, double& target) {
  readWithin(object, key, target, 0, 1);
}

void requireMedium(const glm::dvec3& colour, double opacity) {
  const auto [least, most] = std::minmax({colour.x, colour.y, colour.z, opacity});
  require(least >= 0 && most <= 1, "color and opacity run from 0 to 1");
}

void readPositive(const Json& object, const char* key, double& target) {
  readIfPresent(object, key, target);
  require(target > 0, fmt::format("{} must be above 0", key));
}

void readDirection(const Json& object, const char* key, glm::dvec3& target) {
  readIfPresent(object, key, target);
  require(std::abs(glm::length(target) - 1) < 1e-6, fmt::format("{} must be a unit vector", key));
}

void readAxes(const Json& object, ViewAxes& axes) {
  readDirection(object, "right", axes.right);
  readDirection(object, "up", axes.up);
  require(std::abs(glm::dot(axes.right, axes.up)) < 1e-6, "right and up must be at right angles");
}

}  // namespace

// The library finds these by argument-dependent lookup, which skips unnamed namespaces.
// NOLINTBEGIN(readability-identifier-naming, misc-use-anonymous-namespace)
static void to_json(Json& json, const TransferFunction::Point& point) {
  json = {{"value", point.value}, {"color", point.colour}, {"opacity", point.opacity}};
}

static void from_json(const Json& json, TransferFunction::Point& point) {
  point = {json.at("value"), json.at("color").get<glm::dvec3>(), json.at("opacity")};
  requireMedium(point.colour, point.opacity);
}

static void to_json(Json& json, const TransferFunction::Region& region) {
  json = {{"values", region.values},
          {"gradients", region.gradients},
          {"color", region.colour},
          {"opacity", region.opacity}};
}

static void from_json(const Json& json, TransferFunction::Region& region) {
  region = {json.at("values").get<ValueRange>(), json.at("gradients").get<ValueRange>(),
            glm::dvec3(1), json.at("opacity")};
  readIfPresent(json, "color", region.colour);
  require(region.values.width() > 0 && region.gradients.width() > 0 && region.gradients.low >= 0,
          "a region needs a low and a higher value, and likewise gradients from 0 upward");
  requireMedium(region.colour, region.opacity);
}

static void to_json(Json& json, const TransferFunction& function) {
  json = {{"layer_mm", function.layerMm}, {"points", function.points}};
  if (!function.regions.empty()) json["regions"] = function.regions;
}

static void from_json(const Json& json, TransferFunction& function) {
  readPositive(json, "layer_mm", function.layerMm);
  const auto& points = json.at("points").get_to(function.points);
  require(points.size() >= 2 &&
              std::ranges::adjacent_find(points, std::greater_equal{},
                                         &TransferFunction::Point::value) == points.end(),
          "it needs two or more points, in ascending order of value");
  readIfPresent(json, "regions", function.regions);
  require(function.regions.size() <= TransferFunction::kMaxRegions,
          fmt::format("it can have at most {} regions", TransferFunction::kMaxRegions));
}

static void to_json(Json& json, const Cinematic& settings) {
  json = {{"environment", settings.environment},
          {"environment_turn", settings.environmentDegrees},
          {"exposure", settings.exposure},
          {"surfaces", settings.surfaces},
          {"bounces", settings.bounces},
          {"aperture", settings.aperture},
          {"focus", settings.focus}};
}

static void from_json(const Json& object, Cinematic& settings) {
  readIfPresent(object, "environment", settings.environment);
  readIfPresent(object, "environment_turn", settings.environmentDegrees);
  readWithin(object, "exposure", settings.exposure, -Cinematic::kMostStops, Cinematic::kMostStops);
  readFraction(object, "surfaces", settings.surfaces);
  readWithin(object, "bounces", settings.bounces, 1, Cinematic::kMostBounces);
  readFraction(object, "aperture", settings.aperture);
  readIfPresent(object, "focus", settings.focus);
}

static void to_json(Json& json, const Clipping& clipping) {
  json = {{"low", clipping.cropLow}, {"high", clipping.cropHigh}, {"solid", clipping.solid}};
  if (const auto& plane = clipping.plane)
    json["plane"] = {{"point", plane->point}, {"normal", plane->normal}};
}

static void from_json(const Json& object, Clipping& clipping) {
  clipping = {};
  readIfPresent(object, "low", clipping.cropLow);
  readIfPresent(object, "high", clipping.cropHigh);
  for (int axis = 0; axis < 3; ++axis) {
    require(clipping.cropLow[axis] >= 0 && clipping.cropLow[axis] < clipping.cropHigh[axis] &&
                clipping.cropHigh[axis] <= 1,
            "the crop box must lie within the volume");
  }
  readIfPresent(object, "solid", clipping.solid);
  if (object.contains("plane")) {
    ClipPlane& plane = clipping.plane.emplace();
    readIfPresent(object.at("plane"), "point", plane.point);
    readDirection(object.at("plane"), "normal", plane.normal);
  }
}

static void to_json(Json& json, const ImageAppearance& image) {
  json = {{"visible", image.visible},
          {"window", image.window},
          {"colormap", image.colourMap},
          {"opacity", image.opacity},
          {"mode", image.mode}};
}
static void from_json(const Json& object, ImageAppearance& image) {
  readIfPresent(object, "visible", image.visible);
  readWindow(object, "window", image.window);
  readIfPresent(object, "colormap", image.colourMap);
  readFraction(object, "opacity", image.opacity);
  readIfPresent(object, "mode", image.mode);
}

static void to_json(Json& json, const Appearance& appearance) {
  Json labels = Json::array();
  for (const auto& [label, how] : appearance.labelAppearances) {
    labels.push_back({{"label", label}, {"visible", how.visible}, {"opacity", how.opacity}});
    if (how.transfer) labels.back()["transfer"] = *how.transfer;
  }
  json = {{"mode", appearance.mode},
          {"iso", appearance.isoValue},
          {"gloss", appearance.gloss},
          {"shadows", appearance.shadows},
          {"cinematic", appearance.cinematic},
          {"cuts", appearance.clipping},
          {"window", appearance.window},
          {"projection_window", appearance.projectionWindow},
          {"colormap", appearance.colourMap},
          {"inverted", appearance.inverted},
          {"nearest", appearance.nearest},
          {"slab_mm", appearance.slabMm},
          {"slab_mode", appearance.slabMode},
          {"show_labels", appearance.showLabels},
          {"label_placement", appearance.labelPlacement},
          {"labels", labels},
          {"background", appearance.background},
          {"show_scan", appearance.showsScan},
          {"scan_opacity", appearance.scanOpacity},
          {"images", appearance.images},
          {"side_by_side", appearance.sideBySide}};
  json.update(Json(appearance.transfer));
}

static void from_json(const Json& object, Appearance& appearance) {
  readIfPresent(object, "mode", appearance.mode);
  if (object.contains("points")) {
    appearance.transfer = object.get<TransferFunction>();
  } else if (object.contains("regions") || object.contains("layer_mm")) {
    Json changed = appearance.transfer;
    changed.update(object);
    appearance.transfer = changed.get<TransferFunction>();
  }
  readIfPresent(object, "iso", appearance.isoValue);
  readFraction(object, "gloss", appearance.gloss);
  readIfPresent(object, "shadows", appearance.shadows);
  readIfPresent(object, "cinematic", appearance.cinematic);
  readIfPresent(object, "cuts", appearance.clipping);
  readWindow(object, "window", appearance.window);
  readWindow(object, "projection_window", appearance.projectionWindow);
  readIfPresent(object, "colormap", appearance.colourMap);
  readIfPresent(object, "inverted", appearance.inverted);
  readIfPresent(object, "nearest", appearance.nearest);
  readIfPresent(object, "slab_mm", appearance.slabMm);
  readIfPresent(object, "slab_mode", appearance.slabMode);
  readIfPresent(object, "show_labels", appearance.showLabels);
  readIfPresent(object, "label_placement", appearance.labelPlacement);
  readIfPresent(object, "background", appearance.background);
  readIfPresent(object, "show_scan", appearance.showsScan);
  readFraction(object, "scan_opacity", appearance.scanOpacity);
  readIfPresent(object, "side_by_side", appearance.sideBySide);
  for (const auto& [name, image] : object.value("images", std::map<std::string, ImageAppearance>()))
    appearance.images[name] = image;
  if (!object.contains("labels")) return;
  appearance.labelAppearances.clear();
  for (const Json& entry : object.at("labels")) {
    LabelAppearance& how = appearance.labelAppearances[entry.at("label").get<Level>()];
    readIfPresent(entry, "visible", how.visible);
    readFraction(entry, "opacity", how.opacity);
    readIfPresent(entry, "transfer", how.transfer);
  }
  checkLabelFunctions(appearance.labelAppearances);
}

static void to_json(Json& json, const Camera& camera) {
  json = {{"right", camera.axes.right},  {"up", camera.axes.up},
          {"target", camera.target},     {"radius", camera.radius},
          {"spread", camera.tanHalfFov}, {"projection", camera.projection}};
}

static void from_json(const Json& object, Camera& camera) {
  readAxes(object, camera.axes);
  readIfPresent(object, "target", camera.target);
  readPositive(object, "radius", camera.radius);
  readPositive(object, "spread", camera.tanHalfFov);
  readIfPresent(object, "projection", camera.projection);
}

static void to_json(Json& json, const SliceCamera& camera) {
  json = {{"right", camera.axes().right},
          {"up", camera.axes().up},
          {"shift", camera.shift},
          {"zoom", camera.zoom}};
}

static void from_json(const Json& object, SliceCamera& camera) {
  ViewAxes axes = camera.axes();
  readAxes(object, axes);
  camera.obliqueAxes = axes;
  readIfPresent(object, "shift", camera.shift);
  readPositive(object, "zoom", camera.zoom);
}

static void to_json(Json& json, const CurveCamera& camera) {
  json = {{"name", camera.curve},
          {"angle", camera.degrees},
          {"place", camera.place},
          {"width_mm", camera.widthMm}};
}

static void from_json(const Json& object, CurveCamera& camera) {
  readIfPresent(object, "name", camera.curve);
  readIfPresent(object, "angle", camera.degrees);
  readFraction(object, "place", camera.place);
  readWithin(object, "width_mm", camera.widthMm, 0, limits::kMillimetres);
}

static void to_json(Json& json, const Figure& figure) {
  json = {{"layout", figure.layout},
          {"size", figure.size},
          {"dpi", figure.dpi},
          {"annotations", figure.annotations},
          {"transparent", figure.transparent}};
}

static void from_json(const Json& object, Figure& figure) {
  readIfPresent(object, "layout", figure.layout);
  parseLayout(figure.layout);
  readIfPresent(object, "size", figure.size);
  require(isPictureSize(figure.size), "the figure's size is impossible");
  if (!object.value("dpi", Json()).is_null())
    readWithin(object, "dpi", figure.dpi.emplace(), Figure::kLeastDpi, Figure::kMostDpi);
  readIfPresent(object, "annotations", figure.annotations);
  readIfPresent(object, "transparent", figure.transparent);
}
// NOLINTEND(readability-identifier-naming, misc-use-anonymous-namespace)

namespace {

Json jsonOf(const Shot& shot) {
  return {{"appearance", shot.appearance},
          {"camera", shot.camera},
          {"slices", shot.slices},
          {"cursor", shot.cursor},
          {"curve", shot.curve}};
}

void readShot(const Json& object, Shot& shot) {
  readIfPresent(object, "appearance", shot.appearance);
  readIfPresent(object, "camera", shot.camera);
  for (std::size_t i = 0; object.contains("slices") && i < shot.slices.size(); ++i)
    object.at("slices").at(i).get_to(shot.slices.at(i));
  readIfPresent(object, "cursor", shot.cursor);
  readIfPresent(object, "curve", shot.curve);
}

/// Throws for a key of `given`, or of an object in it, that `known` lacks.
void requireKeysOf(const Json& known, const Json& given) {  // NOLINT(misc-no-recursion)
  if (!given.is_object()) return;
  for (const auto& [key, value] : given.items()) {
    require(known.contains(key) || value.empty(), fmt::format("unknown key '{}'", printable(key)));
    if (known.contains(key)) requireKeysOf(known.at(key), value);
  }
}

std::vector<KeyFrame> keyFramesIn(const Json& list, Shot shot) {
  require(list.is_array(), "key_frames is a list");
  std::vector<KeyFrame> keys;
  for (const Json& entry : list) {
    readShot(entry, shot);
    Json known = jsonOf(shot);
    known.update({{"seconds", 0}, {"turn", 0}, {"zoom", 0}});
    requireKeysOf(known, entry);
    if (entry.contains("turn")) {
      const glm::dvec2 radians = glm::radians(entry.at("turn").get<glm::dvec2>());
      shot.camera.turn(radians.x, radians.y);
    }
    double zoom = 1;
    readWithin(entry, "zoom", zoom, 1e-3, 1e3);
    shot.camera.radius /= zoom;
    readWithin(entry, "seconds", keys.emplace_back(KeyFrame{shot}).seconds, 0,
               KeyFrame::kMostSeconds);
  }
  return keys;
}

}  // namespace

Preset parsePreset(std::string_view json, std::string_view name) {
  return parsed(
      json, kPresetVersion, fmt::format("{}: not a valid preset", name), [&](const Json& root) {
        Preset preset;
        preset.name = name;
        preset.title = printable(root.value("title", preset.name));
        if (const Json relative = root.value("relative", Json(false)); relative == "classes") {
          preset.scale = Preset::Scale::Classes;
        } else {
          require(relative.is_boolean(), "relative is true, false or \"classes\"");
          if (relative == true) preset.scale = Preset::Scale::Typical;
        }
        preset.function = root.get<TransferFunction>();
        readFraction(root, "gloss", preset.gloss);
        if (root.contains("window")) readWindow(root, "window", preset.window.emplace());
        readIfPresent(root, "colormap", preset.colourMap);
        return preset;
      });
}

std::string formatPreset(const Preset& preset) {
  Json root{{"version", kPresetVersion}, {"title", preset.title}};
  if (preset.scale == Preset::Scale::Typical) root["relative"] = true;
  if (preset.scale == Preset::Scale::Classes) root["relative"] = "classes";
  root["gloss"] = preset.gloss;
  if (preset.window) root["window"] = *preset.window;
  if (preset.colourMap) root["colormap"] = *preset.colourMap;
  root.update(Json(preset.function));
  return root.dump(2) + '\n';
}

std::string formatViews(const Views& views) {
  Json root{{"version", kViewsVersion},
            {"annotated", views.annotated},
            {"measured_image", views.measuredImage}};
  root.update(jsonOf(views));
  if (views.figure) root["figure"] = *views.figure;
  if (views.derivation) root["derivation"] = *views.derivation;
  for (const auto& [shot, seconds] : views.keyFrames) {
    root["key_frames"].push_back(jsonOf(shot));
    root["key_frames"].back()["seconds"] = seconds;
  }
  return root.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Views parseViews(std::string_view json, const Views& defaults) {
  return parsed(json, kViewsVersion, "the stored views are not valid", [&](const Json& root) {
    Views views = defaults;
    readShot(root, views);
    readIfPresent(root, "annotated", views.annotated);
    readIfPresent(root, "measured_image", views.measuredImage);
    readIfPresent(root, "figure", views.figure);
    readIfPresent(root, "derivation", views.derivation);
    if (root.contains("key_frames")) views.keyFrames = keyFramesIn(root.at("key_frames"), views);
    return views;
  });
}

std::vector<KeyFrame> parseKeyFrames(std::string_view json, const Shot& start,
                                     std::string_view name) {
  return parsed(json, kKeyFramesVersion, fmt::format("{}: not valid key frames", name),
                [&](const Json& root) { return keyFramesIn(root.at("key_frames"), start); });
}

}  // namespace vxs::gl
