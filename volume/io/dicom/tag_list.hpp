#pragma once

#include "volume/io/dicom/origin.hpp"

namespace vxs::dicom {

/// An attribute, or the head of an item of a sequence. All text is printable UTF-8.
struct ListedTag {
  int depth = 0;    ///< The nesting level, counting both sequences and items.
  std::string tag;  ///< The tag's number, such as `(0010,0010)`; empty for an item.
  std::string name;
  std::string value;
  /// Whether the value could identify the patient. This is true of the whole patient group, and of
  /// all names, dates, identifiers and free text except the scanner's make.
  bool personal = false;
};

/// The attributes that a scan remembers, in the order of the file. Not thread-safe.
std::vector<ListedTag> listTags(const Origin& origin);

/// The patient's name and ID and the study's date, as far as they are given.
std::string describePatient(const Origin& origin);

}  // namespace vxs::dicom
