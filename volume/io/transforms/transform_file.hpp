#pragma once

#include "volume/io/files/output_files.hpp"
#include "volume/model/transform.hpp"

// Transforms in the files of ITK, and so of SimpleITK, 3D Slicer, ANTs and elastix.
namespace vxs {

/// Reads an ITK transform as text or in MATLAB's format, or a displacement field in a volume
/// format. Throws a `FileError`.
Transform readTransform(const Path& file);

/// Whether a transform file of this name is ITK's text. Any other that is written is a field.
bool isItkTextName(const Path& file);
/// Parses ITK's text format. Errors name `file`.
Transform parseItkTransform(std::string_view text, const Path& file);
std::string itkTextOf(const glm::dmat4& affine);

/// Reads a volume with three components, which are LPS displacements in millimetres.
Transform readDisplacementField(const Path& file);

/// Identifies a transform by its numbers.
std::string digestOf(const Transform& transform);

}  // namespace vxs
