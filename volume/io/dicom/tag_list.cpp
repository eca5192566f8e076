#include "volume/io/dicom/tag_list.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcelem.h>
#include <dcmtk/dcmdata/dcstack.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"

namespace vxs::dicom {
namespace {

bool isPersonal(const DcmTag& tag) {
  const std::array<DcmTagKey, 5> technical{DCM_Manufacturer, DCM_ManufacturerModelName,
                                           DCM_ConvolutionKernel, DCM_RescaleType, DCM_SOPClassUID};
  constexpr std::array kNumbersAndCodes{EVR_CS, EVR_DS, EVR_IS, EVR_US, EVR_SS,
                                        EVR_UL, EVR_SL, EVR_FL, EVR_FD, EVR_AT};
  if (tag.getGroup() == DCM_PatientName.getGroup() || tag.isPrivate()) return true;
  return std::ranges::count(kNumbersAndCodes, tag.getEVR()) == 0 &&
         std::ranges::count(technical, tag.getXTag()) == 0;
}

std::string valueOf(DcmObject& element, DcmItem& holder) {
  constexpr Uint32 kLongestShown = 2048;
  if (!element.isLeaf()) return {};
  if (element.getLength() > kLongestShown) return formatBytes(element.getLength());
  return freeText(holder, element.getTag());
}

}  // namespace

std::vector<ListedTag> listTags(const Origin& origin) {
  std::vector<ListedTag> tags;
  for (DcmStack path; origin.attributes->nextObject(path, OFTrue).good();) {
    const int depth = static_cast<int>(path.card()) - 2;
    auto* holder = dynamic_cast<DcmItem*>(path.elem(1));
    if (holder == nullptr) {
      tags.push_back({depth, "", "Item", ""});
      continue;
    }
    DcmTag tag = path.top()->getTag();
    tags.push_back({depth, fmt::format("({:04X},{:04X})", tag.getGroup(), tag.getElement()),
                    tag.getTagName(), valueOf(*path.top(), *holder), isPersonal(tag)});
  }
  return tags;
}

std::string describePatient(const Origin& origin) {
  std::string name = freeText(*origin.attributes, DCM_PatientName);
  std::ranges::replace(name, '^', ' ');
  std::string date = freeText(*origin.attributes, DCM_StudyDate);
  if (date.size() == 8 && parseInteger(date))
    date = fmt::format("{}-{}-{}", date.substr(0, 4), date.substr(4, 2), date.substr(6));
  std::vector parts{std::string(trim(name)), freeText(*origin.attributes, DCM_PatientID), date};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace vxs::dicom
