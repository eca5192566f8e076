#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcvrcs.h>

#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/data_set.hpp"
#include "volume/io/dicom/segmentation.hpp"
#include "volume/model/segment_terms.hpp"

namespace vxs::dicom {
namespace {

struct CodeSequence {
  DcmTagKey tag;
  std::optional<DcmTagKey> modifier;  ///< The modifier sequence nested in the item of `tag`.
  bool isRequired = false;
};

std::array<CodeSequence, 3> codeSequences() {
  return {
      {{DCM_SegmentedPropertyCategoryCodeSequence, std::nullopt, true},
       {DCM_SegmentedPropertyTypeCodeSequence, DCM_SegmentedPropertyTypeModifierCodeSequence, true},
       {DCM_AnatomicRegionSequence, DCM_AnatomicRegionModifierSequence, false}}};
}

std::array<DcmTagKey, 5> textTags() {
  return {DCM_SegmentAlgorithmType, DCM_SegmentAlgorithmName, DCM_SegmentDescription,
          DCM_TrackingID, DCM_TrackingUID};
}

std::string keywordOf(const DcmTagKey& tag) { return DcmTag(tag).getTagName(); }

/// Reads the first code of `sequence` into `coding`. Returns that code's item, or null.
DcmItem* readConcept(DcmItem& holder, const DcmTagKey& sequence, SegmentCoding& coding) {
  const auto items = itemsOf(holder, sequence);
  if (items.empty()) return nullptr;
  DcmItem& item = *items.front();
  const CodedConcept term{
      freeText(item, DCM_CodingSchemeDesignator),
      freeText(item, item.tagExistsWithValue(DCM_CodeValue) ? DCM_CodeValue : DCM_LongCodeValue),
      freeText(item, DCM_CodeMeaning)};
  if (!term.scheme.empty() && !term.value.empty()) coding.concepts[keywordOf(sequence)] = term;
  return &item;
}

}  // namespace

SegmentCoding readCoding(DcmItem& segment) {
  SegmentCoding coding;
  for (const auto& [tag, modifier, isRequired] : codeSequences()) {
    if (DcmItem* item = readConcept(segment, tag, coding); item != nullptr && modifier)
      readConcept(*item, *modifier, coding);
  }
  for (const DcmTagKey& tag : textTags()) {
    if (const std::string value = freeText(segment, tag);
        !value.empty() && !value.starts_with(kLabelNumberPrefix))
      coding.texts[keywordOf(tag)] = value;
  }
  return coding;
}

void writeCoding(const SegmentCoding& coding, bool edited, const Item& segment) {
  const auto append = [&](const Item& holder, const DcmTagKey& sequence) -> std::optional<Item> {
    const auto found = coding.concepts.find(keywordOf(sequence));
    if (found == coding.concepts.end()) return std::nullopt;
    const auto& [scheme, value, meaning] = found->second;
    return holder.appendCode(sequence, scheme, value, meaning);
  };
  for (const auto& [tag, modifier, isRequired] : codeSequences()) {
    const auto item = append(segment, tag);
    if (item && modifier) append(*item, *modifier);
    if (!item && isRequired) segment.appendCode(tag, "SCT", "85756007", "Tissue");
  }
  for (const DcmTagKey& tag : textTags()) {
    if (const auto found = coding.texts.find(keywordOf(tag)); found != coding.texts.end())
      segment.set(tag, found->second);
  }
  if (edited || !coding.texts.contains(keywordOf(DCM_SegmentAlgorithmType))) {
    segment.set(DCM_SegmentAlgorithmType, "SEMIAUTOMATIC");
    segment.set(DCM_SegmentAlgorithmName, "Voxelsmith");
  }
}

SegmentCoding readObservation(DcmItem& observation) {
  SegmentCoding coding;
  readConcept(observation, DCM_SegmentedPropertyCategoryCodeSequence, coding);
  readConcept(observation, DCM_RTROIIdentificationCodeSequence, coding);
  if (auto type = coding.concepts.extract(keywordOf(DCM_RTROIIdentificationCodeSequence)))
    coding.concepts[kTypeKey] = type.mapped();
  if (const std::string kind = text(observation, DCM_RTROIInterpretedType);
      !kind.empty() && DcmCodeString::checkStringValue(kind, "1").good())
    coding.texts[keywordOf(DCM_RTROIInterpretedType)] = kind;
  return coding;
}

void writeObservation(const SegmentCoding& coding, const Item& observation) {
  for (const auto& [key, sequence] :
       {std::pair{kCategoryKey, DCM_SegmentedPropertyCategoryCodeSequence},
        {kTypeKey, DCM_RTROIIdentificationCodeSequence}}) {
    if (const auto found = coding.concepts.find(key); found != coding.concepts.end())
      observation.appendCode(sequence, found->second.scheme, found->second.value,
                             found->second.meaning);
  }
  const auto kind = coding.texts.find(keywordOf(DCM_RTROIInterpretedType));
  const bool isAnatomy =
      coding.concepts.contains(kCategoryKey) &&
      coding.concepts.at(kCategoryKey).value == segmentCategories().front().value;
  observation.set(DCM_RTROIInterpretedType,
                  kind != coding.texts.end() ? kind->second : (isAnatomy ? "ORGAN" : ""));
  observation.set(DCM_ROIInterpreter, "");
}

}  // namespace vxs::dicom
