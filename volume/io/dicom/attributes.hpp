#pragma once

#include <dcmtk/dcmdata/dcitem.h>

#include <optional>
#include <string>
#include <vector>

// What the files that call DCMTK share.
namespace vxs::dicom {

/// Registers the codecs, once. Throws an `Error` if the data dictionary is missing.
void setUpDcmtk();

/// As stored, and empty if absent.
std::string text(DcmItem& item, const DcmTagKey& tag);
/// As UTF-8. Nothing if it is not valid in the declared character set, or DCMTK lacks that set.
std::optional<std::string> convertedText(DcmItem& item, const DcmTagKey& tag);
/// As printable UTF-8. Text that cannot be converted does not fail the load: it keeps its ASCII
/// part.
std::string freeText(DcmItem& item, const DcmTagKey& tag);

/// None if the sequence is absent.
std::vector<DcmItem*> itemsOf(DcmItem& item, const DcmTagKey& sequence);
/// The first `count` numbers; none if the attribute is absent, too short or not numeric. A
/// decimal comma counts as a point.
std::vector<double> numbers(DcmItem& item, const DcmTagKey& tag, std::size_t count);
double number(DcmItem& item, const DcmTagKey& tag, double absent);
int integer(DcmItem& item, const DcmTagKey& tag, int absent);
/// `numbers` for an attribute that the result depends on. Throws an `Error` if it is present and
/// cannot be read.
std::vector<double> soundNumbers(DcmItem& item, const DcmTagKey& tag, std::size_t count);

/// Such as `PatientWeight (0010,1030)`.
std::string nameOf(const DcmTagKey& tag);

/// An attribute in a vendor's private block.
struct PrivateTag {
  std::string_view vendor;  ///< As `isMadeBy` takes it.
  std::string_view creator;
  Uint16 group = 0;
  Uint16 element = 0;    ///< Within the block.
  DcmEVR type = EVR_DS;  ///< For files that do not say.
};

/// As text, and empty if absent. Without its creator, which anonymizers may remove, it is taken
/// from the first block of a file of that vendor.
std::string text(DcmItem& item, const PrivateTag& tag);
/// Whether a word of the Manufacturer is `siemens`, `philips` or `ge`.
bool isMadeBy(DcmItem& item, std::string_view vendor);

/// The words for a file that DCMTK could not parse.
std::string damage(const OFCondition& status);

inline bool isJpeg2000(E_TransferSyntax syntax) {
  return syntax == EXS_JPEG2000LosslessOnly || syntax == EXS_JPEG2000;
}

}  // namespace vxs::dicom
