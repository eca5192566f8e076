#pragma once

// The coded terms with which DICOM says what a segment or a structure is.

#include <string_view>

#include "volume/model/labels.hpp"

namespace vxs {

/// The keys of a label's category and type in `SegmentCoding::concepts`.
inline constexpr const char* kCategoryKey = "SegmentedPropertyCategoryCodeSequence";
inline constexpr const char* kTypeKey = "SegmentedPropertyTypeCodeSequence";

/// DICOM's categories (CID 7150). The first is that of anatomy.
const std::vector<CodedConcept>& segmentCategories();
/// The commonest of DICOM's types (CID 7151).
const std::vector<CodedConcept>& segmentTypes();

/// Finds a term of `known` by its meaning, or parses any other from `SCHEME:CODE:Meaning`. Throws a
/// `UsageError` that suggests the nearest known one.
CodedConcept parseTerm(std::string_view text, const std::vector<CodedConcept>& known);
/// The text that `parseTerm` reads back as `term`.
std::string formatTerm(const CodedConcept& term, const std::vector<CodedConcept>& known);

/// Sets a label's type. A type of `segmentTypes` sets its usual category too.
void setSegmentType(SegmentCoding& coding, const CodedConcept& type);

}  // namespace vxs
