#pragma once

#include <dcmtk/dcmdata/dcitem.h>

#include <optional>
#include <string>
#include <vector>

// Helpers for reading DICOM attributes through DCMTK.
namespace vxs::dicom {

/// Registers the codecs, once. Throws an `Error` if the data dictionary is missing.
void setUpDcmtk();

/// Returns an attribute's text without character set conversion, or empty if it is absent.
std::string text(DcmItem& item, const DcmTagKey& tag);
/// Converts an attribute to UTF-8. Fails if it is invalid in its character set, or DCMTK lacks it.
std::optional<std::string> convertedText(DcmItem& item, const DcmTagKey& tag);
/// Returns an attribute as printable UTF-8. If conversion fails, only its ASCII part is kept.
std::string freeText(DcmItem& item, const DcmTagKey& tag);

/// Returns the items of a sequence, or none if the sequence is absent.
std::vector<DcmItem*> itemsOf(DcmItem& item, const DcmTagKey& sequence);
/// The first `count` numbers; none if the attribute is absent, too short or not numeric. A
/// decimal comma counts as a point.
std::vector<double> numbers(DcmItem& item, const DcmTagKey& tag, std::size_t count);
double number(DcmItem& item, const DcmTagKey& tag, double absent);
int integer(DcmItem& item, const DcmTagKey& tag, int absent);
/// `numbers` for an attribute that the result depends on. Throws an `Error` if it is present and
/// cannot be read.
std::vector<double> checkedNumbers(DcmItem& item, const DcmTagKey& tag, std::size_t count);

/// All numbers of an attribute of any length. Throws an `Error` if one cannot be read.
std::vector<double> allNumbers(DcmItem& item, const DcmTagKey& tag);

/// Returns a tag's keyword and number for messages, such as `PatientWeight (0010,1030)`.
std::string nameOf(const DcmTagKey& tag);

/// An attribute in a vendor's private block.
struct PrivateTag {
  std::string_view vendor;  ///< The vendor's name, as `isMadeBy` expects it.
  std::string_view creator;
  Uint16 group = 0;
  Uint16 element = 0;    ///< The element's offset within the private block.
  DcmEVR type = EVR_DS;  ///< The VR to assume if the file does not state one.
};

/// Finds a private attribute's block. If an anonymizer has removed the private creator, the first
/// private block is used, provided that the vendor matches.
std::optional<DcmTagKey> keyOf(DcmItem& item, const PrivateTag& tag);
/// Returns a private attribute as text, or empty if it is absent.
std::string text(DcmItem& item, const PrivateTag& tag);
/// Whether the Manufacturer attribute names `vendor`, such as `siemens` or `ge`.
bool isMadeBy(DcmItem& item, std::string_view vendor);

/// Returns the error message for a file that DCMTK could not parse.
std::string parseErrorMessage(const OFCondition& status);

inline bool isJpeg2000(E_TransferSyntax syntax) {
  return syntax == EXS_JPEG2000LosslessOnly || syntax == EXS_JPEG2000;
}

}  // namespace vxs::dicom
