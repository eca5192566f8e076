// Reads and writes presets and views as JSON, in one file because the library is slow to compile.

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/vector_relational.hpp>

#include "gl/scene/presets.hpp"
#include "gl/scene/views.hpp"
#include "volume/core/text.hpp"
#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"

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

Json jsonOf(const glm::dvec3& vector) { return Json::array({vector.x, vector.y, vector.z}); }
Json jsonOf(const ValueRange& range) { return Json::array({range.low, range.high}); }

template <typename Enum, std::size_t Count>
Json jsonOf(Enum value, const Names<Count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

Json jsonOf(const std::vector<TransferFunction::Point>& points) {
  Json list = Json::array();
  for (const auto& [value, colour, opacity] : points)
    list.push_back({{"value", value}, {"color", jsonOf(colour)}, {"opacity", opacity}});
  return list;
}

// Each `read` leaves its target alone if `object` has no such key.

template <typename Value>
void read(const Json& object, const char* key, Value& target) {
  target = object.value(key, target);
}

void read(const Json& object, const char* key, glm::dvec3& target) {
  const auto [x, y, z] = object.value(key, std::array{target.x, target.y, target.z});
  target = {x, y, z};
}

void read(const Json& object, const char* key, ValueRange& target) {
  const auto [low, high] = object.value(key, std::array{target.low, target.high});
  require(low < high, fmt::format("{} needs a low and a higher value", key));
  target = {low, high};
}

template <typename Enum, std::size_t Count>
void read(const Json& object, const char* key, Enum& target, const Names<Count>& names) {
  if (!object.contains(key)) return;
  const auto name = object.at(key).get<std::string>();
  const auto found = std::ranges::find(names, name);
  require(found != names.end(), fmt::format("unknown {} '{}'; {}", key, printable(name),
                                            suggest(name, {names.begin(), names.end()})));
  target = static_cast<Enum>(found - names.begin());
}

void readFraction(const Json& object, const char* key, double& target) {
  read(object, key, target);
  require(target >= 0 && target <= 1, fmt::format("{} runs from 0 to 1", key));
}

void readPositive(const Json& object, const char* key, double& target) {
  read(object, key, target);
  require(target > 0, fmt::format("{} must be above 0", key));
}

void readDirection(const Json& object, const char* key, glm::dvec3& target) {
  read(object, key, target);
  require(std::abs(glm::length(target) - 1) < 1e-6, fmt::format("{} must be a unit vector", key));
}

TransferFunction transferFrom(const Json& object) {
  TransferFunction function;
  readPositive(object, "layer_mm", function.layerMm);
  for (const Json& point : object.at("points")) {
    const auto [red, green, blue] = point.at("color").get<std::array<double, 3>>();
    const auto opacity = point.at("opacity").get<double>();
    const auto [least, most] = std::minmax({red, green, blue, opacity});
    require(least >= 0 && most <= 1, "color and opacity run from 0 to 1");
    function.points.push_back({point.at("value").get<double>(), {red, green, blue}, opacity});
  }
  const auto& points = function.points;
  require(points.size() >= 2 &&
              std::ranges::adjacent_find(points, std::greater_equal{},
                                         &TransferFunction::Point::value) == points.end(),
          "it needs two or more points, in ascending order of value");
  return function;
}

Json jsonOf(const Clipping& clipping) {
  Json object{{"low", jsonOf(clipping.cropLow)},
              {"high", jsonOf(clipping.cropHigh)},
              {"solid", clipping.solid}};
  if (const auto& plane = clipping.plane)
    object["plane"] = {{"point", jsonOf(plane->point)}, {"normal", jsonOf(plane->normal)}};
  return object;
}

Clipping clippingFrom(const Json& object) {
  Clipping clipping;
  read(object, "low", clipping.cropLow);
  read(object, "high", clipping.cropHigh);
  for (int axis = 0; axis < 3; ++axis) {
    require(clipping.cropLow[axis] >= 0 && clipping.cropLow[axis] < clipping.cropHigh[axis] &&
                clipping.cropHigh[axis] <= 1,
            "the crop box must lie within the volume");
  }
  read(object, "solid", clipping.solid);
  if (object.contains("plane")) {
    ClipPlane& plane = clipping.plane.emplace();
    read(object.at("plane"), "point", plane.point);
    readDirection(object.at("plane"), "normal", plane.normal);
  }
  return clipping;
}

Json jsonOf(const Appearance& appearance) {
  Json labels = Json::array();
  for (const auto& [label, how] : appearance.labelAppearances)
    labels.push_back({{"label", label}, {"visible", how.visible}, {"opacity", how.opacity}});
  return {{"mode", jsonOf(appearance.mode, kRenderModeNames)},
          {"points", jsonOf(appearance.transfer.points)},
          {"layer_mm", appearance.transfer.layerMm},
          {"iso", appearance.isoValue},
          {"gloss", appearance.gloss},
          {"shadows", appearance.shadows},
          {"cuts", jsonOf(appearance.clipping)},
          {"window", jsonOf(appearance.window)},
          {"projection_window", jsonOf(appearance.projectionWindow)},
          {"colormap", jsonOf(appearance.colourMap, kColourMapNames)},
          {"inverted", appearance.inverted},
          {"nearest", appearance.nearest},
          {"slab_mm", appearance.slabMm},
          {"slab_mode", jsonOf(appearance.slabMode, kSlabModeNames)},
          {"show_labels", appearance.showLabels},
          {"label_placement", jsonOf(appearance.labelPlacement, kLabelPlacementNames)},
          {"labels", labels},
          {"background", jsonOf(appearance.background, kBackgroundNames)}};
}

void readAppearance(const Json& object, Appearance& appearance) {
  read(object, "mode", appearance.mode, kRenderModeNames);
  if (object.contains("points")) appearance.transfer = transferFrom(object);
  read(object, "iso", appearance.isoValue);
  readFraction(object, "gloss", appearance.gloss);
  read(object, "shadows", appearance.shadows);
  if (object.contains("cuts")) appearance.clipping = clippingFrom(object.at("cuts"));
  read(object, "window", appearance.window);
  read(object, "projection_window", appearance.projectionWindow);
  read(object, "colormap", appearance.colourMap, kColourMapNames);
  read(object, "inverted", appearance.inverted);
  read(object, "nearest", appearance.nearest);
  read(object, "slab_mm", appearance.slabMm);
  read(object, "slab_mode", appearance.slabMode, kSlabModeNames);
  read(object, "show_labels", appearance.showLabels);
  read(object, "label_placement", appearance.labelPlacement, kLabelPlacementNames);
  read(object, "background", appearance.background, kBackgroundNames);
  if (!object.contains("labels")) return;
  appearance.labelAppearances.clear();
  for (const Json& entry : object.at("labels")) {
    LabelAppearance& how = appearance.labelAppearances[entry.at("label").get<Level>()];
    read(entry, "visible", how.visible);
    readFraction(entry, "opacity", how.opacity);
  }
}

void readAxes(const Json& object, ViewAxes& axes) {
  readDirection(object, "right", axes.right);
  readDirection(object, "up", axes.up);
  require(std::abs(glm::dot(axes.right, axes.up)) < 1e-6, "right and up must be at right angles");
}

void readCamera(const Json& object, Camera& camera) {
  readAxes(object, camera.axes);
  read(object, "target", camera.target);
  readPositive(object, "radius", camera.radius);
  readPositive(object, "spread", camera.tanHalfFov);
  read(object, "projection", camera.projection, kProjectionNames);
}

void readSlice(const Json& object, SliceCamera& camera) {
  ViewAxes axes = camera.axes();
  readAxes(object, axes);
  camera.obliqueAxes = axes;
  const auto [x, y] = object.value("shift", std::array{camera.shift.x, camera.shift.y});
  camera.shift = {x, y};
  readPositive(object, "zoom", camera.zoom);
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
        preset.function = transferFrom(root);
        readFraction(root, "gloss", preset.gloss);
        if (root.contains("window")) read(root, "window", preset.window.emplace());
        if (root.contains("colormap"))
          read(root, "colormap", preset.colourMap.emplace(), kColourMapNames);
        return preset;
      });
}

std::string formatPreset(const Preset& preset) {
  Json root{{"version", kPresetVersion}, {"title", preset.title}};
  if (preset.scale == Preset::Scale::Typical) root["relative"] = true;
  if (preset.scale == Preset::Scale::Classes) root["relative"] = "classes";
  root["gloss"] = preset.gloss;
  if (preset.window) root["window"] = jsonOf(*preset.window);
  if (preset.colourMap) root["colormap"] = jsonOf(*preset.colourMap, kColourMapNames);
  root["layer_mm"] = preset.function.layerMm;
  root["points"] = jsonOf(preset.function.points);
  return root.dump(2) + '\n';
}

std::string formatViews(const Views& views) {
  const Camera& camera = views.camera;
  Json slices = Json::array();
  for (const SliceCamera& slice : views.slices) {
    slices.push_back({{"right", jsonOf(slice.axes().right)},
                      {"up", jsonOf(slice.axes().up)},
                      {"shift", Json::array({slice.shift.x, slice.shift.y})},
                      {"zoom", slice.zoom}});
  }
  return Json{{"version", kViewsVersion},
              {"appearance", jsonOf(views.appearance)},
              {"camera",
               {{"right", jsonOf(camera.axes.right)},
                {"up", jsonOf(camera.axes.up)},
                {"target", jsonOf(camera.target)},
                {"radius", camera.radius},
                {"spread", camera.tanHalfFov},
                {"projection", jsonOf(camera.projection, kProjectionNames)}}},
              {"slices", slices},
              {"cursor", jsonOf(views.cursor)},
              {"annotated", views.annotated}}
      .dump();
}

Views parseViews(std::string_view json, const Views& defaults) {
  return parsed(json, kViewsVersion, "the stored views are not valid", [&](const Json& root) {
    Views views = defaults;
    readAppearance(root.value("appearance", Json::object()), views.appearance);
    readCamera(root.value("camera", Json::object()), views.camera);
    for (std::size_t i = 0; root.contains("slices") && i < views.slices.size(); ++i)
      readSlice(root.at("slices").at(i), views.slices.at(i));
    read(root, "cursor", views.cursor);
    read(root, "annotated", views.annotated);
    return views;
  });
}

}  // namespace vxs::gl
