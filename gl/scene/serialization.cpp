// Reads and writes presets and views as JSON, in one file because the library is slow to compile.

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "gl/scene/presets.hpp"
#include "gl/scene/views.hpp"
#include "volume/core/text.hpp"
#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {

template <>
struct CheckedConversion<gl::Background> : EnumByName<gl::kBackgroundNames> {};
template <>
struct CheckedConversion<gl::ColourMap> : EnumByName<gl::kColourMapNames> {};
template <>
struct CheckedConversion<gl::LabelPlacement> : EnumByName<gl::kLabelPlacementNames> {};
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

void readFraction(const Json& object, const char* key, double& target) {
  readIfPresent(object, key, target);
  require(target >= 0 && target <= 1, fmt::format("{} runs from 0 to 1", key));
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
  const auto [least, most] =
      std::minmax({point.colour.x, point.colour.y, point.colour.z, point.opacity});
  require(least >= 0 && most <= 1, "color and opacity run from 0 to 1");
}

static void from_json(const Json& json, TransferFunction& function) {
  readPositive(json, "layer_mm", function.layerMm);
  const auto& points = json.at("points").get_to(function.points);
  require(points.size() >= 2 &&
              std::ranges::adjacent_find(points, std::greater_equal{},
                                         &TransferFunction::Point::value) == points.end(),
          "it needs two or more points, in ascending order of value");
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
          {"opacity", image.opacity}};
}
static void from_json(const Json& object, ImageAppearance& image) {
  readIfPresent(object, "visible", image.visible);
  readWindow(object, "window", image.window);
  readIfPresent(object, "colormap", image.colourMap);
  readFraction(object, "opacity", image.opacity);
}

static void to_json(Json& json, const Appearance& appearance) {
  Json labels = Json::array();
  for (const auto& [label, how] : appearance.labelAppearances)
    labels.push_back({{"label", label}, {"visible", how.visible}, {"opacity", how.opacity}});
  json = {{"mode", appearance.mode},
          {"points", appearance.transfer.points},
          {"layer_mm", appearance.transfer.layerMm},
          {"iso", appearance.isoValue},
          {"gloss", appearance.gloss},
          {"shadows", appearance.shadows},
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
}

static void from_json(const Json& object, Appearance& appearance) {
  readIfPresent(object, "mode", appearance.mode);
  if (object.contains("points")) appearance.transfer = object.get<TransferFunction>();
  readIfPresent(object, "iso", appearance.isoValue);
  readFraction(object, "gloss", appearance.gloss);
  readIfPresent(object, "shadows", appearance.shadows);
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
  }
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
// NOLINTEND(readability-identifier-naming, misc-use-anonymous-namespace)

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
  root["layer_mm"] = preset.function.layerMm;
  root["points"] = preset.function.points;
  return root.dump(2) + '\n';
}

std::string formatViews(const Views& views) {
  return Json{{"version", kViewsVersion}, {"appearance", views.appearance},
              {"camera", views.camera},   {"slices", views.slices},
              {"cursor", views.cursor},   {"annotated", views.annotated}}
      .dump();
}

Views parseViews(std::string_view json, const Views& defaults) {
  return parsed(json, kViewsVersion, "the stored views are not valid", [&](const Json& root) {
    Views views = defaults;
    readIfPresent(root, "appearance", views.appearance);
    readIfPresent(root, "camera", views.camera);
    for (std::size_t i = 0; root.contains("slices") && i < views.slices.size(); ++i)
      root.at("slices").at(i).get_to(views.slices.at(i));
    readIfPresent(root, "cursor", views.cursor);
    readIfPresent(root, "annotated", views.annotated);
    return views;
  });
}

}  // namespace vxs::gl
