#include "volume/io/zarr/image.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/common/text_header.hpp"
#include "volume/io/zarr/node.hpp"

namespace vxs::zarr {
namespace {

/// The millimetres in an OME-NGFF length unit, or in a common abbreviation of one.
std::optional<double> mmIn(const std::string& unit) {
  static const std::map<std::string, double> kUnits{
      {"picometer", 1e-9}, {"angstrom", 1e-7}, {"nanometer", 1e-6}, {"micrometer", 1e-3},
      {"millimeter", 1},   {"centimeter", 10}, {"decimeter", 100},  {"meter", 1e3},
      {"kilometer", 1e6},  {"inch", 25.4},     {"foot", 304.8},     {"yard", 914.4},
      {"nm", 1e-6},        {"um", 1e-3},       {"µm", 1e-3},        {"μm", 1e-3},
      {"micron", 1e-3},    {"mm", 1},          {"cm", 10},          {"m", 1e3}};
  const auto found = kUnits.find(unit);
  return found == kUnits.end() ? std::nullopt : std::optional(found->second);
}

/// Classifies an axis as space, time or channel by its `type`, or by its name if it has no type.
Axis axisOf(std::string_view name, std::string_view type = "") {
  Axis axis{Axis::Kind::Channel, lowerCase(name)};
  if (type == "time" || (type.empty() && isAmong(axis.name, "t,time")))
    axis.kind = Axis::Kind::Time;
  if (type == "space" || (type.empty() && isAmong(axis.name, "x,y,z")))
    axis.kind = Axis::Kind::Space;
  return axis;
}

/// Guesses the axes: the array's own names if they include x and y, else the end of t, c, z, y, x.
std::vector<Axis> assumedAxes(const Array& array) {
  std::vector<Axis> axes;
  axes.reserve(array.shape.size());
  for (const std::string& name : array.axisNames) axes.push_back(axisOf(name));
  const auto has = [&](const char* name) {
    return std::ranges::count(axes, name, &Axis::name) > 0;
  };
  if (has("x") && has("y")) return axes;
  axes.clear();
  for (std::size_t i = 5 - array.shape.size(); i < 5; ++i)
    axes.push_back(axisOf(std::string_view("tczyx").substr(i, 1)));
  return axes;
}

std::vector<Axis> listedAxes(const Json& list) {
  std::vector<Axis> axes;
  for (const Json& entry : list) {
    axes.push_back(axisOf(textOf(entry.is_string() ? entry : entry.at("name")),
                          textOf(member(entry, "type"))));
    axes.back().mm = mmIn(lowerCase(textOf(member(entry, "unit"))));
    axes.back().seconds = secondsIn(textOf(member(entry, "unit")));
  }
  return axes;
}

/// Finds the x, y and z axes by name, or else takes the spatial axes from last to first.
SpaceAxes spaceAxesOf(const std::vector<Axis>& axes, const Path& file) {
  std::vector<int> space;
  for (int axis = static_cast<int>(axes.size()); axis-- > 0;) {
    if (axes[axis].kind == Axis::Kind::Space) space.push_back(axis);
  }
  if (space.size() != 2 && space.size() != 3)
    throw FileError(file, fmt::format("it has {} axes of space, and needs 2 or 3", space.size()));
  if (std::ranges::all_of(space, [&](int axis) { return isAmong(axes[axis].name, "x,y,z"); }))
    std::ranges::sort(space, {}, [&](int axis) { return axes[axis].name; });
  return {space[0], space[1], space.size() == 3 ? space[2] : kNoAxis};
}

/// Applies a list of coordinate transformations after those that `dataset` has.
void transform(Dataset& dataset, const Json& list, std::size_t rank, const Path& file) {
  for (const Json& step : list) {
    const std::string type = textOf(step.at("type"));
    if (type == "identity") continue;
    if (type != "scale" && type != "translation")
      throw FileError(file, fmt::format("the transformation '{}' is not supported", type));
    const Json& values = member(step, type.c_str());
    if (!values.is_array() || values.size() != rank)
      throw FileError(file, fmt::format("its {} does not list a number for each axis", type));
    dataset.scale.resize(rank, 1);
    dataset.translation.resize(rank, 0);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const double value = values[axis];
      if (type == "scale") dataset.scale[axis] *= value;
      double& shift = dataset.translation[axis];
      shift = type == "scale" ? shift * value : shift + value;
    }
  }
}

void readMultiscale(const Node& node, const Json& multiscale, Image& image) {
  const Path file = node.attributesFile();
  if (multiscale.contains("coordinateSystems"))
    throw FileError(file, "OME-NGFF after version 0.5 is not supported");
  const Json& datasets = multiscale.at("datasets");
  const Array finest = arrayOf(Node(node.below(datasets.at(0).at("path"))));
  const std::size_t rank = finest.shape.size();
  const Json& axes = member(multiscale, "axes");
  if (!axes.is_null() && axes.size() != rank) {
    throw FileError(
        file, fmt::format("it lists {} axes, and its array has {} dimensions", axes.size(), rank));
  }
  image.axes = axes.is_null() ? assumedAxes(finest) : listedAxes(axes);
  image.finest = std::make_shared<const Array>(finest);
  image.name = textOf(member(multiscale, "name"));
  for (const Json& entry : datasets) {
    Dataset dataset{node.below(entry.at("path"))};
    transform(dataset, member(entry, "coordinateTransformations"), rank, file);
    transform(dataset, member(multiscale, "coordinateTransformations"), rank, file);
    image.datasets.push_back(std::move(dataset));
  }
}

std::vector<Channel> channelsOf(const Json& omero) {
  std::vector<Channel> channels;
  for (const Json& entry : member(omero, "channels")) {
    Channel& channel = channels.emplace_back(Channel{textOf(member(entry, "label"))});
    const Json& start = member(member(entry, "window"), "start");
    const Json& end = member(member(entry, "window"), "end");
    if (start.is_number() && end.is_number() && start < end)
      channel.window = ValueRange{start.get<double>(), end.get<double>()};
  }
  return channels;
}

FileLabelStyles stylesOf(const Json& imageLabel, const Json& own) {
  FileLabelStyles styles;
  const auto styleOf = [&](const Json& label) {
    return label.is_number() && label >= 1 && label <= UINT32_MAX
               ? &styles[label.get<LabelNumber>()]
               : nullptr;
  };
  for (const Json& entry : member(imageLabel, "colors")) {
    const Json& rgba = member(entry, "rgba");
    const auto share = [&](int part) { return rgba.at(part).get<double>() / 255; };
    if (LabelStyle* style = rgba.is_array() ? styleOf(member(entry, "label-value")) : nullptr)
      style->colour = colourFromUnitRgb(share(0), share(1), share(2));
  }
  for (const Json& entry : member(imageLabel, "properties")) {
    // OME-NGFF specifies no key for a label's name, so try the common ones.
    for (const char* key : {"class", "label-name", "name"}) {
      const std::string name = textOf(member(entry, key));
      if (LabelStyle* style = name.empty() ? nullptr : styleOf(member(entry, "label-value")))
        style->name = name;
    }
  }
  for (const Json& label : member(own, "locked")) {
    if (LabelStyle* style = styleOf(label)) style->locked = true;
  }
  return styles;
}

void readVoxelsmithAttribute(const Json& own, Image& image) {
  if (own.is_null()) return;
  image.name.clear();  // Voxelsmith's own stores are only named `image` or `labels`
  if (const Json& columns = member(own, "direction"); !columns.is_null()) {
    glm::dmat3 direction(1);
    for (int i = 0; i < 9; ++i) direction[i / 3][i % 3] = columns.at(i / 3).at(i % 3);
    image.direction = direction;
  }
  for (const std::string_view key : kNoteKeys) {
    if (const std::string value = textOf(member(own, std::string(key).c_str())); !value.empty())
      image.notes.emplace_back(key, value);
  }
}

}  // namespace

std::optional<Image> readImage(const Path& folder) {
  const Node node(folder);
  Image image;
  image.folder = folder;
  try {
    if (node.isArray()) {
      image.finest = std::make_shared<const Array>(arrayOf(node));
      image.axes = assumedAxes(*image.finest);
      image.datasets = {{folder}};
    } else if (const Json& multiscales = member(node.ome(), "multiscales"); !multiscales.empty()) {
      readMultiscale(node, multiscales.at(0), image);
    } else {
      return std::nullopt;
    }
    image.space = spaceAxesOf(image.axes, node.attributesFile());
    image.channels = channelsOf(member(node.ome(), "omero"));
    const Json& own = member(node.attributes(), kVoxelsmithKey);
    image.labelStyles = stylesOf(member(node.ome(), "image-label"), own);
    readVoxelsmithAttribute(own, image);
  } catch (const Json::exception& fault) {
    throwDamagedMetadata(node.attributesFile(), fault);
  }
  return image;
}

std::shared_ptr<const Array> readLevel(const Image& image, const Dataset& dataset) {
  const Node node(dataset.folder);
  auto array = std::make_shared<const Array>(arrayOf(node));
  bool alike = array->shape.size() == image.axes.size();
  for (std::size_t axis = 0; alike && axis < image.axes.size(); ++axis) {
    alike = image.axes[axis].kind == Axis::Kind::Space ||
            array->shape[axis] == image.finest->shape[axis];
  }
  if (!alike) throw FileError(node.file(), "its dimensions are not those of the finest level");
  return array;
}

}  // namespace vxs::zarr
