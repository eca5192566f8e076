#include "volume/io/transforms/transform_file.hpp"

#include <fmt/format.h>

#include <glm/gtc/type_ptr.hpp>
#include <utility>

#include "volume/core/text.hpp"
#include "volume/io/files/file_fingerprint.hpp"
#include "volume/io/transforms/itk_parameters.hpp"

namespace vxs {
namespace {

constexpr std::string_view kItkSignature = "#Insight Transform File";

std::vector<double> numbersInLine(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view word : split(text, " \t")) {
    if (word.empty()) continue;
    const auto number = parseNumber(word);
    if (!number)
      throw std::invalid_argument(fmt::format("'{:.40}' is not a number", printable(word)));
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<ItkRecord> recordsInText(std::string_view text) {
  std::vector<ItkRecord> records;
  for (const std::string_view line : split(withoutByteOrderMark(text), "\r\n")) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    const std::string_view key = trim(line.substr(0, colon));
    const std::string_view value = trim(line.substr(colon + 1));
    if (key == "Transform") {
      records.push_back({std::string(value)});
    } else if (isAmong(key, "Parameters,FixedParameters") && !records.empty()) {
      (key == "Parameters" ? records.back().parameters : records.back().fixedParameters) =
          colon == std::string_view::npos ? std::vector<double>() : numbersInLine(value);
    } else {
      throw std::invalid_argument(
          fmt::format("it is not an ITK transform, which starts with '{}'; found '{:.40}'",
                      kItkSignature, printable(line)));
    }
  }
  return records;
}

/// Reads the MATLAB level 4 file in which ANTs saves an affine transform: a column of parameters
/// under the type's name, and one of fixed parameters.
std::vector<ItkRecord> recordsInMatlab(std::string_view bytes) {
  const auto take = [&](std::uint64_t count) {
    if (count > bytes.size())
      throw std::invalid_argument("it is not an ITK transform in MATLAB's format, or is cut short");
    return std::exchange(bytes, bytes.substr(count)).substr(0, count);
  };
  const auto next = [&]<typename Number>(Number number) {
    const std::string_view own = take(sizeof(number));
    std::memcpy(&number, own.data(), own.size());
    return number;
  };
  std::vector<ItkRecord> records;
  while (!bytes.empty()) {
    constexpr std::uint32_t kFloats = 10;
    const auto [type, rows, columns, imaginary, nameBytes] = next(std::array<std::uint32_t, 5>{});
    if ((type != 0 && type != kFloats) || columns > 1 || imaginary != 0) take(UINT64_MAX);
    const std::string_view name = take(nameBytes);
    const bool isFixed = name.starts_with("fixed") && !records.empty();
    if (!isFixed) records.push_back({std::string(name.substr(0, name.find('\0')))});
    for (std::uint32_t i = 0; i < rows * columns; ++i) {
      (isFixed ? records.back().fixedParameters : records.back().parameters)
          .push_back(type == kFloats ? next(0.F) : next(0.0));
    }
  }
  return records;
}

Transform parsedBy(std::vector<ItkRecord> (*parse)(std::string_view), std::string_view contents,
                   const Path& file) {
  try {
    return transformOf(parse(contents));
  } catch (const std::invalid_argument& error) {
    throw FileError(file, error.what());
  }
}

}  // namespace

bool isItkTextName(const Path& file) { return hasSuffix(file, ".tfm") || hasSuffix(file, ".txt"); }

Transform parseItkTransform(std::string_view text, const Path& file) {
  return parsedBy(recordsInText, text, file);
}

Transform readTransform(const Path& file) {
  if (isItkTextName(file)) return parseItkTransform(readTextFile(file), file);
  if (hasSuffix(file, ".mat")) return parsedBy(recordsInMatlab, readTextFile(file), file);
  if (hasSuffix(file, ".h5") || hasSuffix(file, ".hdf5"))
    throw FileError(file,
                    "a transform in HDF5 is not read; save it as .tfm, or as a displacement field");
  return readDisplacementField(file);
}

std::string itkTextOf(const glm::dmat4& affine) {
  const glm::dmat3 rows = glm::transpose(glm::dmat3(affine));
  return fmt::format(
      "{} V1.0\n#Transform 0\nTransform: AffineTransform_double_3_3\nParameters: {} {}\n"
      "FixedParameters: 0 0 0\n",
      kItkSignature, fmt::join(std::span(glm::value_ptr(rows), 9), " "),
      fmt::join(std::span(glm::value_ptr(affine[3]), 3), " "));
}

std::string digestOf(const Transform& transform) {
  const auto digestOfBytes = [](const auto* first, std::size_t count) {
    return digestOf({reinterpret_cast<const char*>(first), count * sizeof(*first)});
  };
  std::string parts;
  for (const auto& [affine, field] : transform.stages()) {
    parts += digestOfBytes(&affine, 1);
    if (!field) continue;
    const glm::dmat4 place = field->grid.indexToPatient();
    parts += formatSize(field->grid.size) + digestOfBytes(&place, 1) +
             digestOfBytes(field->displacements.data(), field->displacements.size());
  }
  return digestOf(parts);
}

}  // namespace vxs
