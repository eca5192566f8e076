#include "volume/ops/transform_argument.hpp"

#include <fmt/format.h>

#include <glm/gtc/type_ptr.hpp>

#include "volume/core/text.hpp"
#include "volume/io/transforms/transform_file.hpp"

namespace vxs {
namespace {

constexpr std::string_view kMatrixStart = "matrix:";
constexpr std::string_view kFieldStart = "field:";

TransformFile embeddedMatrix(std::string_view entries, std::string name) {
  const auto numbers = parseNumbers(entries, ",").value_or(std::vector<double>());
  const glm::dmat4 affine =
      numbers.size() == 12 ? glm::dmat4(glm::make_mat4x3(numbers.data())) : glm::dmat4(0);
  if (!isUsableAffine(affine)) throw FileError(name, "its embedded matrix is damaged");
  return {std::move(name), Transform(affine), digestOf(Transform(affine))};
}

TransformFile fromFile(std::string name, const FileContext& files) {
  const Path path = std::filesystem::absolute(files.folder / name);
  Transform transform = readTransform(files.folder / name);
  std::string digest = digestOf(transform);
  return {std::move(name), std::move(transform), std::move(digest), path};
}

TransformFile embeddedField(const std::string& digest, const std::string& name,
                            const FileContext& files) {
  if (auto stored = files.storedTransform ? files.storedTransform(digest) : std::nullopt)
    return {name, std::move(*stored), digest, name};
  TransformFile file = fromFile(name, files);
  if (file.digest != digest) throw FileError(name, "it has changed since the step was made");
  return file;
}

}  // namespace

TransformFile parseTransformFile(const std::string& text, const FileContext& files) {
  const std::size_t end = text.find(';');
  const auto after = [&](std::string_view start) {
    return text.substr(start.size(), end - start.size());
  };
  try {
    if (end != std::string::npos && text.starts_with(kMatrixStart))
      return embeddedMatrix(after(kMatrixStart), text.substr(end + 1));
    if (end != std::string::npos && text.starts_with(kFieldStart))
      return embeddedField(after(kFieldStart), text.substr(end + 1), files);
    return fromFile(text, files);
  } catch (const FileError& error) {
    throw UsageError(error.what());
  }
}

std::string embeddedTextOf(const TransformFile& file) {
  if (file.transform.isAffine()) {
    const glm::dmat4x3 matrix(file.transform.matrix());
    return fmt::format("{}{};{}", kMatrixStart,
                       fmt::join(std::span(glm::value_ptr(matrix), 12), ","), file.name);
  }
  std::string path = displayName(file.path);
  std::ranges::replace(path, '"', '?');
  return fmt::format("{}{};{}", kFieldStart, file.digest, path);
}

}  // namespace vxs
