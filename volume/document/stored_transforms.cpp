#include "volume/document/stored_transforms.hpp"

#include <fmt/core.h>

namespace vxs::records {
namespace {

constexpr const char* kRegistrationsKey = "registrations";
constexpr const char* kTransformFilesKey = "transformFiles";

std::string fieldEntry(const std::string& digest, std::size_t stage) {
  return fmt::format("transforms/{}-{}.raw", digest, stage + 1);
}

Json addStages(const std::string& digest, const Transform& transform, ArchiveWriter& archive) {
  Json stages;
  for (const Transform::Stage& stage : transform.stages()) {
    Json record{{"affine", stage.affine}};
    if (const auto& field = stage.field) {
      const Grid& grid = field->grid;
      record["field"] = {{"size", grid.size},
                         {"spacing", grid.spacing},
                         {"origin", grid.origin},
                         {"direction", grid.direction},
                         {"endsAtEdge", field->endsAtEdge}};
      archive.add(fieldEntry(digest, stages.size()), [&](ByteSink& sink) {
        sink.write(std::as_bytes(std::span(field->displacements)));
      });
    }
    stages.push_back(std::move(record));
  }
  return stages;
}

std::shared_ptr<const DisplacementField> readField(const ArchiveReader& archive,
                                                   const std::string& entry, const Json& record) {
  const auto field = std::make_shared<DisplacementField>();
  field->grid = {toSize(record.at("size")), record.at("spacing").get<glm::dvec3>(),
                 record.at("origin").get<glm::dvec3>(), record.at("direction").get<glm::dmat3>()};
  field->endsAtEdge = record.at("endsAtEdge");
  requirePossible(isUsableAffine(field->grid.indexToPatient()) &&
                      archive.sizeOf(entry) == voxelCount(field->grid.size) * sizeof(Displacement),
                  "displacement field");
  field->displacements.resize(voxelCount(field->grid.size));
  Progress unwatched;
  archive.read(entry, std::as_writable_bytes(std::span(field->displacements)), unwatched);
  return field;
}

Transform readStages(const ArchiveReader& archive, const std::string& digest, const Json& stages) {
  Transform transform;
  for (std::size_t i = 0; const Json& record : stages) {
    const auto affine = record.at("affine").get<glm::dmat4>();
    requirePossible(isUsableAffine(affine), "transform");
    const std::string entry = fieldEntry(digest, i++);
    transform = transform.then(Transform(affine, record.contains("field")
                                                     ? readField(archive, entry, record.at("field"))
                                                     : nullptr));
  }
  requirePossible(!transform.empty(), "transform");
  return transform;
}

}  // namespace

void addTransforms(const Registrations& registrations, const Steps& steps, ArchiveWriter& archive,
                   Json& manifest) {
  for (const auto& [digest, found] : registrations) {
    manifest[kRegistrationsKey][digest] = {{"stages", addStages(digest, found.transform, archive)},
                                           {"figures", found.figures}};
  }
  for (const Step& step : steps) {
    const auto file = step.has("file") ? step.find<TransformFile>("file") : std::nullopt;
    if (file && !file->transform.isAffine() && !manifest[kTransformFilesKey].contains(file->digest))
      manifest[kTransformFilesKey][file->digest] =
          addStages(file->digest, file->transform, archive);
  }
}

Registrations readRegistrations(const ArchiveReader& archive, const Json& manifest) {
  Registrations all;
  for (const auto& [digest, record] :
       manifest.value(kRegistrationsKey, std::map<std::string, Json>())) {
    Registration& found = all[digest] = {readStages(archive, digest, record.at("stages")), {}};
    // JSON writes an undefined figure as null.
    for (const auto& [name, figure] : record.at("figures").get<std::map<std::string, Json>>())
      found.figures[printable(name)] = figure.is_null() ? NAN : figure.get<double>();
  }
  return all;
}

std::optional<Transform> readTransformFile(const ArchiveReader& archive, const Json& manifest,
                                           const std::string& digest) {
  if (!manifest.contains(kTransformFilesKey) || !manifest.at(kTransformFilesKey).contains(digest))
    return std::nullopt;
  return readStages(archive, digest, manifest.at(kTransformFilesKey).at(digest));
}

}  // namespace vxs::records
