#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "volume/core/values.hpp"

namespace vxs {

/// Red, green and blue in sRGB.
using Colour = std::array<std::uint8_t, 3>;

/// From components between 0 and 1. Others are clamped.
Colour colourFromShares(double red, double green, double blue);

/// A term of a coding scheme such as SNOMED CT.
struct CodedConcept {
  std::string scheme;
  std::string value;
  std::string meaning;

  friend bool operator==(const CodedConcept&, const CodedConcept&) = default;
};

/// What a DICOM SEG says of a segment besides its name and colour. Keys are DICOM keywords.
struct SegmentCoding {
  std::map<std::string, CodedConcept> concepts;  ///< Such as its category and type.
  std::map<std::string, std::string> texts;      ///< Such as the algorithm that made it.

  friend bool operator==(const SegmentCoding&, const SegmentCoding&) = default;
};

/// What a user or a file has said of a label.
struct LabelStyle {
  std::string name;  ///< Printable UTF-8, or empty.
  std::optional<Colour> colour;
  bool locked = false;  ///< No step may change its voxels.
  SegmentCoding coding = {};

  friend bool operator==(const LabelStyle&, const LabelStyle&) = default;
};

using LabelStyles = std::map<Level, LabelStyle>;

/// `Label 7`, unless it was given a name.
std::string nameOf(Level label, const LabelStyles& styles);
/// The colour in which views and exports show a label.
Colour colourOf(Level label, const LabelStyles& styles);
inline bool isLocked(Level label, const LabelStyles& styles) {
  return styles.contains(label) && styles.at(label).locked;
}

}  // namespace vxs
