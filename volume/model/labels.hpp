#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "volume/model/values.hpp"

namespace vxs {

/// The number by which users and files know a label. Volumes hold a 16-bit stored value (`Level`)
/// for each label, which is the number itself unless `LabelStyle::number` says otherwise.
using LabelNumber = std::uint32_t;
/// Labels by their stored values.
using LabelList = std::vector<Level>;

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
  std::optional<LabelNumber> number = {};  ///< Set if it is not the stored value.

  friend bool operator==(const LabelStyle&, const LabelStyle&) = default;
};

using LabelStyles = std::map<Level, LabelStyle>;
/// The styles that a file gives, by the values of its voxels.
using FileLabelStyles = std::map<LabelNumber, LabelStyle>;

LabelNumber numberOf(Level label, const LabelStyles& styles);
/// The stored value that stands for `number`, unless it has none yet.
std::optional<Level> labelNumbered(LabelNumber number, const LabelStyles& styles);
/// Returns the label's name, or a default such as `Label 7` if it has none.
std::string nameOf(Level label, const LabelStyles& styles);
/// The colour in which views and exports show a label.
Colour colourOf(Level label, const LabelStyles& styles);
inline bool isLocked(Level label, const LabelStyles& styles) {
  return styles.contains(label) && styles.at(label).locked;
}

LabelList lockedLabels(const LabelStyles& styles);

}  // namespace vxs
