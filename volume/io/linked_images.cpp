#include "volume/io/linked_images.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"
#include "volume/io/dicom/origin.hpp"

namespace vxs {
namespace {

/// Whether a plane along a face of `a` separates it from `b`.
bool isApartFrom(const Grid& a, const Grid& b) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    const glm::dvec3 normal = a.direction[axis];
    return 2 * std::abs(glm::dot(a.centre() - b.centre(), normal)) >=
           a.extentAlong(normal) + b.extentAlong(normal);
  });
}

void lineUp(Scan& image, const Grid& target, const std::string& name) {
  const Grid own = image.wholeGrid();
  const bool areSpaced = own.spacingKnown && target.spacingKnown;
  if (own.oriented && target.oriented && areSpaced) return;
  if (coincide(own, target) && own.spacingKnown == target.spacingKnown) return;
  if (own.size == target.size &&
      (!areSpaced || glm::distance(own.spacing / target.spacing, glm::dvec3(1)) < 1e-3)) {
    image.gridInFile = image.gridInFile.value_or(image.grid);
    image.grid = image.roi ? image.roi->gridIn(target) : target;
    image.info.notices.emplace_back(
        "It was matched to the scan by index, as a position is unknown.");
    return;
  }
  if (!areSpaced || own.oriented != target.oriented) {
    const bool isKnown = areSpaced ? own.oriented : own.spacingKnown;
    throw Error(fmt::format(
        "the image {0} is {1} and the scan is {2}, and the {3} of {4} is unknown, so they cannot "
        "be lined up.\nGive it with --{3} {5}.",
        name, formatSize(own.size), formatSize(target.size), areSpaced ? "orientation" : "spacing",
        isKnown ? "the scan" : name, (isKnown ? "" : name + "=") + (areSpaced ? "LPS" : "X,Y,Z")));
  }
  image.info.notices.emplace_back(
      "It meets the scan by its spacing and origin alone, as neither has an orientation.");
}

std::optional<std::string> dicomMismatch(const Scan& image, const Scan& scan) {
  if (!image.dicom || !scan.dicom) return std::nullopt;
  if (dicom::areDifferent(dicom::patientOf(*image.dicom->attributes),
                          dicom::patientOf(*scan.dicom->attributes)))
    return "It belongs to another patient: its PatientID or PatientName is not the scan's.";
  const std::string& own = image.dicom->frameOfReference;
  if (own.empty() || scan.dicom->frameOfReference.empty() || own == scan.dicom->frameOfReference)
    return std::nullopt;
  return "It has another frame of reference than the scan, so the two may not be aligned.";
}

}  // namespace

void linkImage(Scan& scan, const std::string& name, const std::shared_ptr<const Scan>& image,
               std::shared_ptr<const SourceLink> link) {
  const auto placed = std::make_shared<Scan>(*image);
  const Grid target = scan.wholeGrid();
  lineUp(*placed, target, name);
  if (isApartFrom(placed->grid, target) || isApartFrom(target, placed->grid))
    placed->info.notices.emplace_back("As it was loaded, it lies wholly outside the scan.");
  if (const auto notice = dicomMismatch(*image, scan)) placed->info.notices.push_back(*notice);
  scan.images[name] = {placed, image, std::move(link)};
}

void relinkImages(Scan& scan) {
  for (const auto& [name, image] : std::exchange(scan.images, {}))
    linkImage(scan, name, image.asLoaded, image.link);
}

std::string freeImageName(std::string_view text, const std::vector<std::string>& taken) {
  constexpr std::size_t kLongest = 24;
  std::string stem;
  for (const char letter : lowerCase(text)) {
    if (isImageName(std::string("a") + letter) && letter != '_') {
      stem += letter;
    } else if (!stem.empty() && !stem.ends_with('_')) {
      stem += '_';
    }
  }
  stem.resize(std::min(stem.size(), kLongest));
  if (stem.ends_with('_')) stem.pop_back();
  if (!isImageName(stem)) stem = stem.empty() ? "image" : "image_" + stem;
  std::string name = stem;
  for (int number = 2; std::ranges::count(taken, name) > 0; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

}  // namespace vxs
