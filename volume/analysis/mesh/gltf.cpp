#include <glm/gtc/color_space.hpp>
#include <nlohmann/json.hpp>
#include "volume/analysis/mesh/mesh_output.hpp"

namespace vxs {
namespace {

using Document = nlohmann::json;

constexpr double kMillimetresInAMetre = 1000;
/// A position and a triangle take equally many.
constexpr std::uint64_t kElementBytes = 12;

Document materialOf(const std::string& name, const Colour& colour) {
  const glm::dvec3 linear =
      glm::convertSRGBToLinear(glm::dvec3(colour[0], colour[1], colour[2]) / 255.0);
  return {{"name", name},
          {"pbrMetallicRoughness",
           {{"baseColorFactor", {linear.r, linear.g, linear.b, 1}},
            {"metallicFactor", 0},
            {"roughnessFactor", 0.6}}}};
}

/// Describes a buffer of `bytes` that holds each label's positions, and then its triangles.
Document describe(const PatientSurfaces& meshes, std::uint64_t& bytes) {
  constexpr int kFloat = 5126;
  constexpr int kUnsignedInt = 5125;
  constexpr int kVertexBuffer = 34962;
  constexpr int kIndexBuffer = 34963;
  Document file{{"asset", {{"version", "2.0"}, {"generator", "Voxelsmith"}}}, {"scene", 0}};
  file["scenes"][0]["nodes"] = {0};
  // glTF has y up and z to the front, so the root turns LPS by a quarter turn about x.
  file["nodes"][0] = {{"name", "LPS"}, {"rotation", {-std::sqrt(0.5), 0, 0, std::sqrt(0.5)}}};
  const auto addAccessor = [&](Document accessor, std::uint64_t elements, int target) {
    accessor["bufferView"] = file["bufferViews"].size();
    file["bufferViews"].push_back({{"buffer", 0},
                                   {"byteOffset", bytes},
                                   {"byteLength", kElementBytes * elements},
                                   {"target", target}});
    bytes += kElementBytes * elements;
    file["accessors"].push_back(accessor);
    return accessor["bufferView"];
  };
  for (const auto& [label, counts] : meshes.surfaces.labels) {
    glm::vec3 low(HUGE_VALF);
    glm::vec3 high(-HUGE_VALF);
    meshes.forEachVertex(
        label,
        [&](const glm::vec3& at) {
          low = glm::min(low, at);
          high = glm::max(high, at);
        },
        kMillimetresInAMetre);
    const std::size_t number = file["meshes"].size();
    const std::string name = nameOf(label, meshes.styles);
    Document primitive{{"material", number}};
    primitive["attributes"]["POSITION"] = addAccessor({{"componentType", kFloat},
                                                       {"type", "VEC3"},
                                                       {"count", counts.vertices},
                                                       {"min", {low.x, low.y, low.z}},
                                                       {"max", {high.x, high.y, high.z}}},
                                                      counts.vertices, kVertexBuffer);
    primitive["indices"] = addAccessor(
        {{"componentType", kUnsignedInt}, {"type", "SCALAR"}, {"count", 3 * counts.triangles}},
        counts.triangles, kIndexBuffer);
    file["materials"].push_back(materialOf(name, colourOf(label, meshes.styles)));
    file["meshes"].push_back({{"name", name}, {"primitives", Document::array({primitive})}});
    file["nodes"].push_back({{"name", name}, {"mesh", number}});
    file["nodes"][0]["children"].push_back(number + 1);
  }
  file["buffers"][0]["byteLength"] = bytes;
  return file;
}

}  // namespace

void writeGlb(const PatientSurfaces& meshes, const Path& path, BufferedOutput& out) {
  std::uint64_t bytes = 0;
  std::string json =
      describe(meshes, bytes).dump(-1, ' ', false, Document::error_handler_t::replace);
  json.resize((json.size() + 3) / 4 * 4, ' ');
  constexpr std::uint64_t kHeaderBytes = 28;
  const std::uint64_t total = kHeaderBytes + json.size() + bytes;
  if (total > UINT32_MAX)
    throw FileError(path, "glTF holds at most 4 GB; use --mesh-keep, or write .ply");
  out.text("glTF");
  out.binary(std::uint32_t{2}, static_cast<std::uint32_t>(total),
             static_cast<std::uint32_t>(json.size()));
  out.text("JSON" + json);
  out.binary(static_cast<std::uint32_t>(bytes), std::array{'B', 'I', 'N', '\0'});
  for (const auto& [label, counts] : meshes.surfaces.labels) {
    meshes.forEachVertex(
        label, [&](const glm::vec3& at) { out.binary(at); }, kMillimetresInAMetre);
    meshes.forEachTriangle(label, 0, [&](auto... corners) { out.binary(corners...); });
  }
}

}  // namespace vxs
