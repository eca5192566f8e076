#include "volume/io/dicom/origin.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/data_set.hpp"
#include "volume/io/dicom/frames.hpp"
#include "volume/io/dicom/parsing.hpp"

namespace vxs::dicom {
namespace {

/// Copies the standard attributes of `from` that `to` lacks.
void copyMissing(DcmItem& from, DcmItem& to) {
  for (DcmObject* next = nullptr; (next = from.nextInContainer(next)) != nullptr;) {
    const DcmTagKey tag = next->getTag();
    if (tag.isPrivate() || to.tagExists(tag) || tag == DCM_PerFrameFunctionalGroupsSequence ||
        tag == DCM_SharedFunctionalGroupsSequence || tag.getGroup() == DCM_PixelData.getGroup())
      continue;
    from.findAndInsertCopyOfElement(tag, &to);
  }
}

void flatten(const Frame& frame, DcmItem& to) {
  for (DcmItem* groups : frame.groups()) {
    if (groups == nullptr) continue;
    for (DcmObject* next = nullptr; (next = groups->nextInContainer(next)) != nullptr;) {
      if (DcmItem* group = nullptr; !next->getTag().isPrivate() &&
                                    groups->findAndGetSequenceItem(next->getTag(), group).good())
        copyMissing(*group, to);
    }
  }
}

}  // namespace

std::shared_ptr<const Origin> readOrigin(std::span<const Image> slices) {
  const Image& first = slices.front();
  DcmFileFormat file;
  if (const OFCondition status = parseFile(first.file, file, DCM_PixelData); status.bad())
    throw FileError(first.file, parseErrorMessage(status));
  DcmDataset& data = *file.getDataset();
  auto origin = std::make_shared<Origin>(Origin{text(data, DCM_StudyInstanceUID),
                                                first.hasOwnSeriesUid ? "" : first.seriesUid,
                                                text(data, DCM_FrameOfReferenceUID),
                                                {},
                                                std::make_shared<DcmItem>()});
  copyMissing(data, *origin->attributes);
  flatten(framesOf(data).at(first.frame), *origin->attributes);
  origin->attributes->loadAllDataIntoMemory();
  origin->attributes->putAndInsertUint16(DCM_Columns, static_cast<Uint16>(first.format.columns));
  origin->attributes->putAndInsertUint16(DCM_Rows, static_cast<Uint16>(first.format.rows));
  for (const Image& slice : slices) {
    // No other DICOM object can refer to one tile of a mosaic.
    origin->images.push_back({slice.classUid, slice.tile ? "" : slice.instanceUid,
                              slice.frameCount > 1 ? slice.frame + 1 : 0, slice.position,
                              slice.pet});
    if (slice.hasBurntInText) origin->attributes->putAndInsertString(DCM_BurnedInAnnotation, "YES");
    if (slice.wasLossy) origin->attributes->putAndInsertString(DCM_LossyImageCompression, "01");
  }
  return origin;
}

Patient patientOf(DcmItem& data) {
  return {freeText(data, DCM_PatientID), freeText(data, DCM_PatientName)};
}

bool areDifferent(const Patient& a, const Patient& b) {
  if (!a.id.empty() && !b.id.empty()) return a.id != b.id;
  const auto lettersOf = [](const std::string& name) {
    std::string letters = lowerCase(name);
    std::erase_if(letters, [](char letter) {
      return letter == '^' || letter == ' ' || letter == ',' || letter == '=';
    });
    return letters;
  };
  return !lettersOf(a.name).empty() && !lettersOf(b.name).empty() &&
         lettersOf(a.name) != lettersOf(b.name);
}

double sliceThicknessOf(const Origin& origin) {
  return number(*origin.attributes, DCM_SliceThickness, 0);
}

std::size_t imageUnder(const Scan& scan, const Grid& grid, int slice) {
  const Grid& inFile = scan.gridInFile ? *scan.gridInFile : scan.grid;
  const glm::dvec3 position = inFile.position(scan.grid.index(grid.position({0, 0, slice})));
  const std::vector<ImageReference>& images = scan.dicom->images;
  const auto distance = [&](const ImageReference& image) {
    return std::abs(glm::dot(image.position - position, inFile.direction[2]));
  };
  return std::ranges::min_element(images, {}, distance) - images.begin();
}

std::string encodeAttributes(const Origin& origin) {
  DcmDataset data;
  copyMissing(*origin.attributes, data);
  return serialised(data, EGL_recalcGL, "cannot store the DICOM attributes");
}

std::shared_ptr<DcmItem> decodeAttributes(std::string_view bytes) {
  const auto data = std::make_shared<DcmDataset>();
  return !bytes.empty() && parseBytes(bytes, *data).good() ? data : nullptr;
}

}  // namespace vxs::dicom
