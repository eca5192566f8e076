#include "volume/io/dicom/image.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/frames.hpp"
#include "volume/io/dicom/parsing.hpp"

namespace vxs::dicom {
namespace {

constexpr std::size_t kPreamble = 128;

/// Whether a DICOM file was cut off before its signature. An empty file needs a DICOM suffix.
bool endsInPreamble(const Path& file, std::string_view head) {
  if (head.empty()) return hasSuffix(file, ".dcm") || hasSuffix(file, ".ima");
  return (std::string(kPreamble, '\0') + "DIC").starts_with(head);
}

/// Returns the reason why a file with pixel data is not a slice of a scan, or nothing if it is.
std::optional<std::string> otherKindOf(DcmItem& data) {
  if (isSegmentation(data)) return "a DICOM SEG, which holds labels for another scan";

  if (integer(data, DCM_BitsAllocated, 0) == 1) return "a 1-bit picture, not a greyscale slice";
  return std::nullopt;
}

}  // namespace

void skipPrivateDictionary() {
  const std::string_view defaults = DCM_DICT_DEFAULT_PATH;
  setenv("DCMDICTPATH", std::string(defaults.substr(0, defaults.find(':'))).c_str(), /*replace=*/0);
}

void loadDictionary(const Path& file) {
  constexpr const char* kVariable = "DCMDICTPATH";
  if (std::getenv(kVariable) != nullptr) return;
  // DCMTK takes its dictionaries only from the environment, which child processes must not inherit.
  setenv(kVariable, file.c_str(), /*replace=*/1);
  dcmDataDict.isDictionaryLoaded();
  unsetenv(kVariable);
}

bool hasSignature(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.size() < kPreamble + 4) return false;
  // A bare data set starts with a low element of group 2 or 8.
  const bool bare = (head.starts_with("\x08\0"sv) || head.starts_with("\x02\0"sv)) && head[3] == 0;
  return head.substr(kPreamble, 4) == "DICM" ||
         (bare && head.find("1.2.840.10008.") != std::string_view::npos);
}

FileContents readHeader(const Path& file) {
  const std::string head = InputFile(file).head(kSignatureBytes);
  if (endsInPreamble(file, head))
    return Unusable{file, parseErrorMessage(EC_EndOfStream), true, {}};
  if (!hasSignature(head)) return {};
  DcmFileFormat contents;
  const OFCondition status = parseFile(file, contents, DCM_PixelData);
  DcmDataset& data = *contents.getDataset();
  const std::string series = text(data, DCM_SeriesInstanceUID);
  if (status.bad()) return Unusable{file, parseErrorMessage(status), true, series};
  if (!data.tagExists(DCM_BitsAllocated)) {
    std::string kind = text(*contents.getMetaInfo(), DCM_MediaStorageSOPClassUID);
    if (kind.empty()) kind = text(data, DCM_SOPClassUID);
    if (kind == UID_MediaStorageDirectoryStorage) return {};
    if (data.isEmpty() || dcmIsImageStorageSOPClassUID(kind.c_str()))
      return Unusable{file, parseErrorMessage(EC_TagNotFound), true, series};
    if (kind == UID_RTStructureSetStorage)
      return Unusable{file, "a DICOM RT structure set, which holds labels for another scan", false,
                      series};
    return Unusable{
        file, fmt::format("a DICOM {} with no image in it", dcmFindNameOfUID(kind.c_str(), "file")),
        false, series};
  }
  if (const auto reason = otherKindOf(data)) return Unusable{file, *reason, false, series};
  const auto lost = [&](std::string_view reason) {
    const auto count = [&](const DcmTagKey& tag) {
      return std::int64_t{std::clamp(integer(data, tag, 1), 1, kMaxSide)};
    };
    const bool isCounted = integer(data, DCM_NumberOfFrames, 1) > 0;
    return Unusable{
        file, std::string(reason), true, series,
        isCounted ? std::optional(count(DCM_Rows) * count(DCM_Columns) * count(DCM_NumberOfFrames))
                  : std::nullopt};
  };
  try {
    return describeFrames(file, contents);
  } catch (const NotASlice& error) {
    return Unusable{file, error.what(), false, series};
  } catch (const FileError& error) {
    return lost(error.cause());
  } catch (const Error& error) {
    return lost(error.what());
  }
}

}  // namespace vxs::dicom
