#pragma once

#include "volume/io/files/input_file.hpp"
#include "volume/model/classifier.hpp"

// A classifier as JSON, in the format that docs/segmenting.md describes. Reading checks every
// index, so a classifier that has been read is safe to run. A fault throws a `FileError`.
namespace vxs {

std::string toJsonText(const Classifier& classifier);
Classifier readClassifier(const Path& file);

/// The file's text in Base64, which fits in one line of a recipe.
std::string base64Of(const Classifier& classifier);
/// `name` stands for the file in errors.
Classifier classifierFromBase64(std::string_view text, const Path& name);

}  // namespace vxs
