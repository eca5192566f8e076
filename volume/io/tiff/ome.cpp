#include "volume/io/tiff/ome.hpp"

#include <fmt/format.h>

#include <pugixml.hpp>

#include "volume/io/common/text_header.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

/// The children of this name, with or without a namespace's prefix.
std::vector<pugi::xml_node> childrenNamed(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node& child : parent.children()) {
    if (split(child.name(), ":").back() == name) found.push_back(child);
  }
  return found;
}

std::int64_t countIn(const pugi::xml_node& node, const std::string& name, std::int64_t absent) {
  return std::clamp<std::int64_t>(node.attribute(name.c_str()).as_llong(absent), 0,
                                  limits::kSlices);
}

std::optional<double> quantityIn(const pugi::xml_node& node, const std::string& name,
                                 const char* usualUnit,
                                 std::optional<double> (*convert)(std::string_view)) {
  const double value =
      parseDecimal(node.attribute(name.c_str()).value()).value_or(0) *
      convert(node.attribute((name + "Unit").c_str()).as_string(usualUnit)).value_or(0);
  return value > 0 ? std::optional(value) : std::nullopt;
}

OmeImage imageOf(const pugi::xml_node& pixels, std::string_view ownUuid, int samples) {
  OmeImage image;
  image.name = printable(pixels.parent().attribute("Name").value());
  const std::string_view stated = pixels.attribute("DimensionOrder").value();
  const std::string_view order =
      stated.size() == 5 && std::ranges::is_permutation(stated.substr(2), std::string_view("ZCT"))
          ? stated.substr(2)
          : "ZCT";
  for (const char letter : order) {
    const std::int64_t length =
        std::max<std::int64_t>(countIn(pixels, fmt::format("Size{}", letter), 1), 1);
    image.axes.push_back(
        {roleOfLetter(letter), letter == 'C' ? (length + samples - 1) / samples : length});
  }
  for (const pugi::xml_node& data : childrenNamed(pixels, "TiffData")) {
    std::vector<std::int64_t> corner;
    for (const char letter : order)
      corner.push_back(countIn(data, fmt::format("First{}", letter), 0));
    OmeImage::Pages& pages = image.pages.emplace_back();
    pages.page = countIn(data, "IFD", 0);
    pages.first = offsetIn(lengthsOf(image.axes), corner);
    // Before 2009, the count was called NumPlanes.
    if (const std::int64_t count = countIn(
            data, "PlaneCount", countIn(data, "NumPlanes", data.attribute("IFD").empty() ? 0 : 1));
        count > 0)
      pages.count = count;
    for (const pugi::xml_node& uuid : childrenNamed(data, "UUID")) {
      if (ownUuid.empty() || trim(uuid.child_value()) != ownUuid)
        pages.file = uuid.attribute("FileName").value();
    }
  }
  const auto side = [&](char axis) {
    return quantityIn(pixels, fmt::format("PhysicalSize{}", axis), "um", millimetresIn).value_or(0);
  };
  if (const glm::dvec3 spacing(side('X'), side('Y'), side('Z'));
      spacing.x * spacing.y * spacing.z > 0)
    image.spacing = spacing;
  image.interval = quantityIn(pixels, "TimeIncrement", "s", secondsIn);
  for (const pugi::xml_node& channel : childrenNamed(pixels, "Channel"))
    image.channelNames.push_back(printable(channel.attribute("Name").value()));
  return image;
}

}  // namespace

std::vector<OmeImage> parseOme(const std::string& description, int samples) {
  std::vector<OmeImage> images;
  pugi::xml_document document;
  document.load_string(description.c_str());
  for (const pugi::xml_node& root : childrenNamed(document, "OME")) {
    for (const pugi::xml_node& image : childrenNamed(root, "Image")) {
      for (const pugi::xml_node& pixels : childrenNamed(image, "Pixels"))
        images.push_back(imageOf(pixels, root.attribute("UUID").value(), samples));
    }
  }
  return images;
}

}  // namespace vxs
