#include "volume/io/zarr/metadata_writer.hpp"

#include <glm/matrix.hpp>

#include "volume/io/common/notes.hpp"
#include "volume/io/zarr/array.hpp"
#include "volume/io/zarr/node.hpp"

namespace vxs::zarr {
namespace {

constexpr const char* kVersion = "0.4";

template <typename Triple>
Json slowestFirst(const Triple& values) {
  return Json::array({values.z, values.y, values.x});
}

Json arrayMetadata(const PyramidLevel& level, SampleType type) {
  return {{"zarr_format", 2},
          {"shape", slowestFirst(level.size)},
          {"chunks", slowestFirst(level.chunk)},
          {"dtype", typeCodeOf(type)},
          {"order", "C"},
          {"fill_value", 0},
          {"filters", nullptr},
          {"dimension_separator", "/"},
          {"compressor",
           {{"id", "blosc"},
            {"cname", kBloscCompressor},
            {"clevel", kBloscLevel},
            {"shuffle", 1},
            {"blocksize", 0}}}};
}

/// Builds the `multiscales` entry. OME-NGFF has no rotation, so it uses the grid's own axes.
Json multiscaleOf(const OutputHeader& header, const std::vector<PyramidLevel>& levels) {
  const Grid& grid = header.grid;
  const bool labels = header.role == Role::Labels;
  Json multiscale{{"version", kVersion},
                  {"name", labels ? "labels" : "image"},
                  {"type", labels ? "mode" : "mean"}};
  for (const char* name : {"z", "y", "x"}) {
    Json axis{{"name", name}, {"type", "space"}};
    if (grid.spacingKnown) axis["unit"] = "millimeter";
    multiscale["axes"].push_back(axis);
  }
  const glm::dvec3 corner = glm::inverse(grid.direction) * grid.origin;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const glm::dvec3 spacing = grid.spacing * toVector(levels[i].factor);
    const Json scale{{"type", "scale"}, {"scale", slowestFirst(spacing)}};
    const Json translation{{"type", "translation"},
                           {"translation", slowestFirst(corner + (spacing - grid.spacing) / 2.0)}};
    multiscale["datasets"].push_back(
        {{"path", std::to_string(i)}, {"coordinateTransformations", {scale, translation}}});
  }
  return multiscale;
}

Json imageLabelOf(const LabelStyles& styles) {
  Json imageLabel{{"version", kVersion}};
  for (const auto& [label, style] : styles) {
    if (const auto& rgb = style.colour) {
      imageLabel["colors"].push_back({{"label-value", numberOf(label, styles)},
                                      {"rgba", {(*rgb)[0], (*rgb)[1], (*rgb)[2], 255}}});
    }
    if (!style.name.empty())
      imageLabel["properties"].push_back(
          {{"label-value", numberOf(label, styles)}, {"name", style.name}});
  }
  return imageLabel;
}

Json omeroOf(const ValueRange& window, SampleType type) {
  const ValueRange limits = isInteger(type) ? limitsOf(type) : window;
  const Json channel{{"active", true},
                     {"color", "FFFFFF"},
                     {"window",
                      {{"start", window.low},
                       {"end", window.high},
                       {"min", std::min(limits.low, window.low)},
                       {"max", std::max(limits.high, window.high)}}}};
  return {{"channels", Json::array({channel})}};
}

Json voxelsmithAttributeOf(const OutputHeader& header) {
  Json own;
  own["direction"] = header.grid.direction;
  for (const auto& [key, value] : notesFor(header)) own[key] = value;
  for (const auto& [label, style] : header.labelStyles) {
    if (style.locked && header.role == Role::Labels)
      own["locked"].push_back(numberOf(label, header.labelStyles));
  }
  return own;
}

}  // namespace

void writeMetadata(const StagedTree& store, const Path& folder, const OutputHeader& header,
                   const std::vector<PyramidLevel>& levels) {
  const auto add = [&](const Path& file, const Json& json) {
    const std::string text = json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
    store.add(file, std::as_bytes(std::span(text)));
  };
  const auto addGroup = [&](const Path& group, const Json& attributes) {
    add(group / ".zgroup", {{"zarr_format", 2}});
    add(group / ".zattrs", attributes);
  };
  Json attributes{{"multiscales", Json::array({multiscaleOf(header, levels)})},
                  {kVoxelsmithKey, voxelsmithAttributeOf(header)}};
  if (header.role == Role::Labels) {
    attributes["image-label"] = imageLabelOf(header.labelStyles);
  } else if (header.info.window) {
    attributes["omero"] = omeroOf(*header.info.window, header.type);
  }
  if (!folder.empty()) {
    attributes["image-label"]["source"]["image"] = "../../";
    addGroup(folder.parent_path(), {{"labels", Json::array({folder.filename().string()})}});
  }
  addGroup(folder, attributes);
  for (std::size_t i = 0; i < levels.size(); ++i)
    add(folder / std::to_string(i) / ".zarray", arrayMetadata(levels[i], header.type));
}

}  // namespace vxs::zarr
