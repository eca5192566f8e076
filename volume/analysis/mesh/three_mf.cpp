#include <pugixml.hpp>
#include <sstream>
#include "volume/analysis/mesh/mesh_output.hpp"
#include "volume/io/files/archive.hpp"

namespace vxs {
namespace {

constexpr std::string_view kDeclaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// Returns the start tag of an element, with its attributes' values escaped.
std::string startTag(const char* name,
                     std::initializer_list<std::pair<const char*, std::string>> attributes) {
  pugi::xml_document document;
  pugi::xml_node element = document.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = value.c_str();
  std::ostringstream text;
  element.print(text, "", pugi::format_raw);
  return text.str().erase(text.str().size() - 2, 1);  // `<a/>` becomes `<a>`
}

void writeModel(const PatientSurfaces& meshes, BufferedOutput& out) {
  const auto& labels = meshes.surfaces.labels;
  out.text(kDeclaration);
  out.print(
      R"(<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">)"
      R"(<metadata name="Description">{}</metadata><resources><basematerials id="1">)",
      meshes.note());
  for (const auto& [label, counts] : labels) {
    const std::string colour =
        fmt::format("#{:02X}", fmt::join(colourOf(label, meshes.styles), ""));
    out.print("{}</base>\n",
              startTag("base", {{"name", nameOf(label, meshes.styles)}, {"displaycolor", colour}}));
  }
  out.text("</basematerials>\n");
  for (int index = 0; const auto& [label, counts] : labels) {
    out.text(startTag("object", {{"id", std::to_string(label + 1)},
                                 {"type", "model"},
                                 {"name", nameOf(label, meshes.styles)},
                                 {"pid", "1"},
                                 {"pindex", std::to_string(index++)}}));
    out.text("<mesh><vertices>\n");
    meshes.forEachVertex(label, [&](const glm::vec3& at) {
      out.print("<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>\n", at.x, at.y, at.z);
    });
    out.text("</vertices><triangles>\n");
    meshes.forEachTriangle(label, 0, [&](auto... corners) {
      out.print("<triangle v1=\"{}\" v2=\"{}\" v3=\"{}\"/>\n", corners...);
    });
    out.text("</triangles></mesh></object>\n");
  }
  out.text("</resources><build>\n");
  for (const auto& [label, counts] : labels) out.print("<item objectid=\"{}\"/>\n", label + 1);
  out.text("</build></model>\n");
  out.flush();
}

}  // namespace

void write3mf(const PatientSurfaces& meshes, const Path& path, ByteSink& file) {
  ArchiveWriter archive;
  const auto addXml = [&](const char* name, std::string_view root) {
    archive.addText(name, fmt::format("{}{}", kDeclaration, root));
  };
  addXml(
      "[Content_Types].xml",
      R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
      R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
      R"(<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>)"
      "</Types>");
  addXml(
      "_rels/.rels",
      R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">)"
      R"(<Relationship Id="model" Target="/3D/3dmodel.model" )"
      R"(Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)");
  archive.add("3D/3dmodel.model", [&](ByteSink& sink) {
    BufferedOutput out(sink);
    writeModel(meshes, out);
  });
  archive.writeTo(file, path);
}

}  // namespace vxs
