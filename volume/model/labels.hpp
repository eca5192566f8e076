#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "volume/model/values.hpp"

namespace vxs {

/// Red, green and blue in sRGB.
using Colour = std::array<std::uint8_t, 3>;

/// Makes a colour from components between 0 and 1, clamping any outside that range.
Colour colourFromUnitRgb(double red, double green, double blue);

/// A term of a coding scheme such as SNOMED CT.
struct CodedConcept {
  std::string scheme;
  std::string value;
  std::string meaning;

  friend bool operator==(const CodedConcept&, const CodedConcept&) = default;
};

/// What a DICOM SEG says of a segment besides its name and colour. Keys are DICOM keywords.
struct SegmentCoding {
  std::map<std::string, CodedConcept> concepts;  ///< Coded terms, such as category and type.
  std::map<std::string, std::string> texts;      ///< Free text, such as the algorithm's name.

  friend bool operator==(const SegmentCoding&, const SegmentCoding&) = default;
};

/// The name, colour and other properties that a user or a file has given to a label.
struct LabelStyle {
  std::string name;  ///< The name in printable UTF-8, or empty.
  std::optional<Colour> colour;
  bool locked = false;  ///< No step may change the voxels of a locked label.
  SegmentCoding coding = {};

  friend bool operator==(const LabelStyle&, const LabelStyle&) = default;
};

using LabelStyles = std::map<Level, LabelStyle>;

/// Returns the label's name, or a default such as `Label 7` if it has none.
std::string nameOf(Level label, const LabelStyles& styles);
/// The colour in which views and exports show a label.
Colour colourOf(Level label, const LabelStyles& styles);
inline bool isLocked(Level label, const LabelStyles& styles) {
  return styles.contains(label) && styles.at(label).locked;
}

}  // namespace vxs
