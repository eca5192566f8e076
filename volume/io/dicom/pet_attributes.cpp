#include "volume/io/dicom/pet_attributes.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>

#include "volume/io/dicom/attributes.hpp"

namespace vxs::dicom {

PetAttributes readPetAttributes(DcmItem& data, const Frame& frame) {
  PetAttributes attributes;
  for (const DcmTagKey& tag :
       {DCM_AcquisitionDate, DCM_AcquisitionTime, DCM_FrameReferenceTime, DCM_ActualFrameDuration,
        DCM_DecayFactor, DCM_DecayCorrectionDateTime})
    attributes[DcmTag(tag).getTagName()] = text(data, tag);
  for (const DcmTagKey& tag :
       {DCM_FrameReferenceDateTime, DCM_FrameAcquisitionDateTime, DCM_FrameAcquisitionDuration})
    attributes[DcmTag(tag).getTagName()] = text(frame.group(DCM_FrameContentSequence), tag);

  for (const auto& [key, tag] :
       {std::pair{kVendorDecayDateTime,
                  PrivateTag{"siemens", "SIEMENS MED PT", 0x0071, 0x22, EVR_DT}},
        {kVendorDecayDateTime, {"ge", "GEMS_PETD_01", 0x0009, 0x0D, EVR_DT}},
        {kPhilipsSuvFactor, {"philips", kPhilipsPetCreator, 0x7053, 0x00, EVR_DS}},
        {kPhilipsActivityFactor, {"philips", kPhilipsPetCreator, 0x7053, 0x09, EVR_DS}}}) {
    if (std::string value = text(data, tag); !value.empty()) attributes[key] = std::move(value);
  }
  return attributes;
}

std::string petAttribute(const Origin& origin, const ImageReference& image, const DcmTagKey& tag) {
  const auto own = image.pet.find(DcmTag(tag).getTagName());
  return own != image.pet.end() ? own->second : text(*origin.attributes, tag);
}

}  // namespace vxs::dicom
