// Reads and writes presets and views as JSON, in one file because the library is slow to compile.

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/vector_relational.hpp>

#include "gl/scene/presets.hpp"
#include "gl/scene/views.hpp"
#include "volume/core/text.hpp"
#include "volume/io/json.hpp"
#include "volume/io/limits.hpp"

namespace vxs::gl {
namespace {

using Json = OrderedJson;

constexpr int kPresetVersion = 1;
constexpr int kViewsVersion = 1;

void require(bool condition, std::string_view rule) {
  if (!condition) throw Error(std::string(rule));
}

/// Parses `text`, checks its version and calls `read`. Errors are prefixed with `complaint`.
template <typename Read>
auto parsed(std::string_view text, int version, std::string_view complaint, const Read& read) {
  try {
    const Json root = Json::parse(limits::shallowJson(text));
    require(root.at("version") == version, fmt::format("this release reads version {}", version));
    return read(root);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // starts with the library's error code
    throw Error(fmt::format("{}: {}", complaint, printable(cause.substr(cause.find(' ') + 1))));
  } catch (const std::invalid_argument& error) {
    throw Error(fmt::format("{}: {}", complaint, error.what()));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", complaint, error.what()));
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

void readShare(const Json& object, const char* key, double& target) {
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

Json jsonOf(const Cuts& cuts) {
  Json object{
      {"low", jsonOf(cuts.cropLow)}, {"high", jsonOf(cuts.cropHigh)}, {"solid", cuts.solid}};
  if (const auto& plane = cuts.plane)
    object["plane"] = {{"point", jsonOf(plane->point)}, {"normal", jsonOf(plane->normal)}};
  return object;
}

Cuts cutsFrom(const Json& object) {
  Cuts cuts;
  read(object, "low", cuts.cropLow);
  read(object, "high", cuts.cropHigh);
  for (int axis = 0; axis < 3; ++axis) {
    require(cuts.cropLow[axis] >= 0 && cuts.cropLow[axis] < cuts.cropHigh[axis] &&
                cuts.cropHigh[axis] <= 1,
            "the crop box must lie within the volume");
  }
  read(object, "solid", cuts.solid);
  if (object.contains("plane")) {
    ClipPlane& plane = cuts.plane.emplace();
    read(object.at("plane"), "point", plane.point);
    readDirection(object.at("plane"), "normal", plane.normal);
  }
  return cuts;
}

Json jsonOf(const Appearance& look) {
  Json labels = Json::array();
  for (const auto& [label, how] : look.labelLooks)
    labels.push_back({{"label", label}, {"visible", how.visible}, {"opacity", how.opacity}});
  return {{"mode", jsonOf(look.mode, kRenderModeNames)},
          {"points", jsonOf(look.transfer.points)},
          {"layer_mm", look.transfer.layerMm},
          {"iso", look.isoValue},
          {"gloss", look.gloss},
          {"shadows", look.shadows},
          {"cuts", jsonOf(look.cuts)},
          {"window", jsonOf(look.window)},
          {"projection_window", jsonOf(look.projectionWindow)},
          {"colormap", jsonOf(look.colourMap, kColourMapNames)},
          {"inverted", look.inverted},
          {"nearest", look.nearest},
          {"slab_mm", look.slabMm},
          {"slab_mode", jsonOf(look.slabMode, kSlabModeNames)},
          {"show_labels", look.showLabels},
          {"label_placement", jsonOf(look.labelPlacement, kLabelPlacementNames)},
          {"labels", labels},
          {"background", jsonOf(look.background, kBackgroundNames)}};
}

void readAppearance(const Json& object, Appearance& look) {
  read(object, "mode", look.mode, kRenderModeNames);
  if (object.contains("points")) look.transfer = transferFrom(object);
  read(object, "iso", look.isoValue);
  readShare(object, "gloss", look.gloss);
  read(object, "shadows", look.shadows);
  if (object.contains("cuts")) look.cuts = cutsFrom(object.at("cuts"));
  read(object, "window", look.window);
  read(object, "projection_window", look.projectionWindow);
  read(object, "colormap", look.colourMap, kColourMapNames);
  read(object, "inverted", look.inverted);
  read(object, "nearest", look.nearest);
  read(object, "slab_mm", look.slabMm);
  read(object, "slab_mode", look.slabMode, kSlabModeNames);
  read(object, "show_labels", look.showLabels);
  read(object, "label_placement", look.labelPlacement, kLabelPlacementNames);
  read(object, "background", look.background, kBackgroundNames);
  if (!object.contains("labels")) return;
  look.labelLooks.clear();
  for (const Json& entry : object.at("labels")) {
    LabelLook& how = look.labelLooks[entry.at("label").get<Level>()];
    read(entry, "visible", how.visible);
    readShare(entry, "opacity", how.opacity);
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
  readPositive(object, "spread", camera.spread);
  read(object, "projection", camera.projection, kProjectionNames);
}

void readSlice(const Json& object, SliceCamera& camera) {
  ViewAxes axes = camera.axes();
  readAxes(object, axes);
  camera.turnedAxes = axes;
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
        readShare(root, "gloss", preset.gloss);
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
                {"spread", camera.spread},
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
