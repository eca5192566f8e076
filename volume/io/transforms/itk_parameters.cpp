#include "volume/io/transforms/itk_parameters.hpp"

#include <fmt/core.h>

#include <glm/gtc/quaternion.hpp>
#include <stdexcept>

#include "volume/core/text.hpp"

namespace vxs {
namespace {

glm::dvec3 tripleAt(const std::vector<double>& numbers, std::size_t first) {
  return {numbers.at(first), numbers.at(first + 1), numbers.at(first + 2)};
}

glm::dmat3 matrixByRowsAt(const std::vector<double>& numbers, std::size_t first) {
  return glm::transpose(glm::dmat3(tripleAt(numbers, first), tripleAt(numbers, first + 3),
                                   tripleAt(numbers, first + 6)));
}

glm::dmat3 rotationOfVersor(const glm::dvec3& versor) {
  return glm::mat3_cast(
      glm::normalize(glm::dquat(std::sqrt(std::max(1 - glm::dot(versor, versor), 0.0)), versor)));
}

glm::dmat3 scalingBy(const glm::dvec3& factors) {
  return {{factors.x, 0, 0}, {0, factors.y, 0}, {0, 0, factors.z}};
}

glm::dmat3 rotationOfEuler(const ItkRecord& record) {
  const glm::dvec3 degrees = glm::degrees(tripleAt(record.parameters, 0));
  const bool isZyx = record.fixedParameters.size() > 3 && record.fixedParameters[3] != 0;
  if (isZyx) return rotationByDegrees(degrees);
  return rotationByDegrees({degrees.x, 0, degrees.z}) * rotationByDegrees({0, degrees.y, 0});
}

/// A type of linear transform: its parameters' count, and where the translation starts among them.
struct ItkLinearType {
  std::string_view names;
  std::size_t count;
  std::optional<std::size_t> translation;
  glm::dmat3 (*matrix)(const ItkRecord&);
};

constexpr std::array<ItkLinearType, 11> kItkLinearTypes{{
    {"IdentityTransform", 0, {}, [](const ItkRecord&) { return glm::dmat3(1); }},
    {"TranslationTransform", 3, 0, [](const ItkRecord&) { return glm::dmat3(1); }},
    {"AffineTransform,MatrixOffsetTransformBase,Rigid3DTransform", 12, 9,
     [](const ItkRecord& r) { return matrixByRowsAt(r.parameters, 0); }},
    {"Euler3DTransform", 6, 3, rotationOfEuler},
    {"VersorTransform",
     3,
     {},
     [](const ItkRecord& r) { return rotationOfVersor(tripleAt(r.parameters, 0)); }},
    {"VersorRigid3DTransform", 6, 3,
     [](const ItkRecord& r) { return rotationOfVersor(tripleAt(r.parameters, 0)); }},
    {"QuaternionRigidTransform", 7, 4,
     [](const ItkRecord& r) {
       return glm::mat3_cast(glm::dquat(r.parameters[3], tripleAt(r.parameters, 0)));
     }},
    {"Similarity3DTransform", 7, 3,
     [](const ItkRecord& r) {
       return rotationOfVersor(tripleAt(r.parameters, 0)) * r.parameters[6];
     }},
    {"ScaleTransform",
     3,
     {},
     [](const ItkRecord& r) { return scalingBy(tripleAt(r.parameters, 0)); }},
    // ITK adds the scales and the skews of these two to the rotation, and does not multiply.
    {"ScaleVersor3DTransform", 9, 3,
     [](const ItkRecord& r) {
       return rotationOfVersor(tripleAt(r.parameters, 0)) +
              scalingBy(tripleAt(r.parameters, 6) - 1.0);
     }},
    {"ScaleSkewVersor3DTransform", 15, 3,
     [](const ItkRecord& r) {
       const std::vector<double>& p = r.parameters;
       return rotationOfVersor(tripleAt(p, 0)) + scalingBy(tripleAt(p, 6) - 1.0) +
              matrixByRowsAt({0, p[9], p[10], p[11], 0, p[12], p[13], p[14], 0}, 0);
     }},
}};

void requireCount(const ItkRecord& record, const std::vector<double>& numbers, std::size_t count) {
  if (numbers.size() != count) {
    throw std::invalid_argument(fmt::format("its {} has {} parameters where {} belong",
                                            printable(record.type), numbers.size(), count));
  }
}

/// The grid of a field or of a B-spline's control points, which has a vector at each voxel.
Grid gridOfRecord(const ItkRecord& record) {
  const std::vector<double>& fixed = record.fixedParameters;
  requireCount(record, fixed, 18);
  const glm::dvec3 size = tripleAt(fixed, 0);
  const Grid grid{toInt3(glm::clamp(size, 0.0, double{kMaxSide})), tripleAt(fixed, 6),
                  tripleAt(fixed, 3), matrixByRowsAt(fixed, 9)};
  if (smallestOf(grid.size) < 1 || toVector(grid.size) != size ||
      !isUsableAffine(grid.indexToPatient()))
    throw std::invalid_argument(
        fmt::format("its {} has an impossible grid", printable(record.type)));
  requireCount(record, record.parameters, 3 * voxelCount(grid.size));
  return grid;
}

DisplacementField fieldOfVectors(const ItkRecord& record) {
  DisplacementField field{gridOfRecord(record), {}, true};
  for (std::size_t i = 0; i < record.parameters.size(); i += 3) {
    const glm::vec3 vector = tripleAt(record.parameters, i);
    field.displacements.push_back({vector.x, vector.y, vector.z});
  }
  return field;
}

/// Evaluates a cubic B-spline along one axis of a block of coefficients, at `parts` points a span.
std::vector<glm::dvec3> evaluatedAlong(int axis, const std::vector<glm::dvec3>& in, Int3& size,
                                       int parts) {
  const Int3 from = size;
  size = from + alongAxis(axis, (from[axis] - 3) * parts + 1 - from[axis]);
  std::vector<glm::dvec3> out(voxelCount(size), glm::dvec3(0));
  for (int i = 0; i < std::ssize(out); ++i) {
    const Int3 at{i % size.x, i / size.x % size.y, i / size.x / size.y};
    const int span = std::min(at[axis] / parts, from[axis] - 4);
    const double t = static_cast<double>(at[axis]) / parts - span;
    const double s = 1 - t;
    const std::array weights{s * s * s, 4 + t * t * (3 * t - 6), 4 + s * s * (3 * s - 6),
                             t * t * t};
    for (int tap = 0; tap < 4; ++tap)
      out[i] +=
          weights.at(tap) / 6 * in[linearIndex(at + alongAxis(axis, span + tap - at[axis]), from)];
  }
  return out;
}

/// Samples a B-spline so finely that linear interpolation hardly departs from it.
DisplacementField fieldOfSpline(const ItkRecord& record) {
  constexpr int kSide = 160;
  constexpr int kMostParts = 32;
  const Grid control = gridOfRecord(record);
  if (smallestOf(control.size) < 4) throw std::invalid_argument("its B-spline is not cubic");
  const std::vector<double>& p = record.parameters;
  const std::size_t count = p.size() / 3;
  std::vector<glm::dvec3> vectors;
  vectors.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    vectors.emplace_back(p[i], p[count + i], p[2 * count + i]);
  DisplacementField field{control, {}, true};
  field.grid.origin = control.position(glm::dvec3(1));
  for (int axis = 0; axis < 3; ++axis) {
    const int parts = std::clamp(kSide / (control.size[axis] - 3), 1, kMostParts);
    vectors = evaluatedAlong(axis, vectors, field.grid.size, parts);
    field.grid.spacing[axis] /= parts;
  }
  for (const glm::vec3 vector : vectors)
    field.displacements.push_back({vector.x, vector.y, vector.z});
  return field;
}

Transform transformOfRecord(const ItkRecord& record) {
  const std::string_view name = split(record.type, "_").front();
  if (!record.type.ends_with("_3_3"))
    throw std::invalid_argument(
        fmt::format("its {} is not three-dimensional", printable(record.type)));
  if (isAmong(name, "DisplacementFieldTransform,BSplineTransform")) {
    return Transform(glm::dmat4(1), std::make_shared<const DisplacementField>(
                                        name == "BSplineTransform" ? fieldOfSpline(record)
                                                                   : fieldOfVectors(record)));
  }
  for (const auto& [names, count, translation, matrix] : kItkLinearTypes) {
    if (!isAmong(name, names)) continue;
    requireCount(record, record.parameters, count);
    if (record.fixedParameters.size() < 3) requireCount(record, record.fixedParameters, 0);
    return Transform(affineAbout(
        record.fixedParameters.empty() ? glm::dvec3(0) : tripleAt(record.fixedParameters, 0),
        matrix(record), translation ? tripleAt(record.parameters, *translation) : glm::dvec3(0)));
  }
  throw std::invalid_argument(
      fmt::format("{} is not read; save the transform as an affine one or as a displacement field",
                  printable(name)));
}

}  // namespace

Transform transformOf(const std::vector<ItkRecord>& records) {
  constexpr std::size_t kMostParts = 16;
  if (records.empty()) throw std::invalid_argument("it holds no transform");
  const bool isComposite = records.front().type.starts_with("CompositeTransform_");
  if (records.size() > (isComposite ? kMostParts + 1 : 1)) {
    throw std::invalid_argument(
        fmt::format("it holds {} transforms, and not one or a composite of up to {}",
                    records.size(), kMostParts));
  }
  for (const ItkRecord& record : records) {
    if (!std::ranges::all_of(record.parameters, [](double p) { return std::abs(p) <= 1e12; }))
      throw std::invalid_argument("it has a parameter that is not finite, or is over 1e12");
  }
  // A composite applies its last part first.
  Transform whole{glm::dmat4(1)};
  for (std::size_t i = records.size(); i-- > (isComposite ? 1 : 0);)
    whole = i + 1 == records.size() ? transformOfRecord(records[i])
                                    : whole.then(transformOfRecord(records[i]));
  for (const Transform::Stage& stage : whole.stages()) {
    if (!isUsableAffine(stage.affine)) throw std::invalid_argument("its matrix cannot be inverted");
  }
  return whole;
}

}  // namespace vxs
