#include "volume/io/tiff/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/common/text_header.hpp"
#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/io/tiff/ome.hpp"

namespace vxs {
namespace {

/// The `key=value` lines that ImageJ keeps in the description.
class ImageJFields {
 public:
  explicit ImageJFields(const std::string& description) {
    if (!description.starts_with("ImageJ=")) return;
    for (const std::string_view line : split(description, "\n")) {
      if (const auto parts = split(line, "="); parts.size() == 2)
        fields_.emplace(parts[0], parts[1]);
    }
  }

  bool isPresent() const { return !fields_.empty(); }

  std::string text(std::string_view key) const {
    const auto found = fields_.find(key);
    return found != fields_.end() ? found->second : "";
  }
  double number(std::string_view key, double absent) const {
    return parseDecimal(text(key)).value_or(absent);
  }

 private:
  std::map<std::string, std::string, std::less<>> fields_;
};

/// The letter and the length of each axis along which planes are counted, the fastest first.
using NamedAxes = std::vector<std::pair<char, double>>;

/// tifffile writes the array's `shape`, and its `axes` if it was told them. `Q` is an unnamed axis.
NamedAxes shapedAxes(const std::string& description, const TiffFile::Page& page) {
  NamedAxes axes;
  try {
    if (!description.starts_with('{')) return axes;
    const SortedJson json = SortedJson::parse(limits::depthLimitedJson(description));
    const std::vector<double> shape = json.at("shape");
    const std::string letters = json.value("axes", "");
    // The trailing axes lie within a plane; only those before them count planes.
    double inPlane = 1;
    for (std::size_t i = shape.size(); i-- > 0;) {
      if (inPlane < 1.0 * page.width * page.height * page.packing.samples) {
        inPlane *= shape[i];
      } else if (shape[i] >= 2) {
        axes.emplace_back(letters.size() == shape.size() ? letters[i] : 'Q', shape[i]);
      }
    }
  } catch (const std::exception&) {
    axes.clear();  // the description is not tifffile's JSON
  }
  return axes;
}

NamedAxes imageJAxes(const ImageJFields& imageJ, const TiffFile::Page& page, VolumeHeader& header) {
  NamedAxes axes{{'C', page.packing.samples > 1 ? 1 : imageJ.number("channels", 1)},
                 {'Z', imageJ.number("slices", 1)},
                 {'T', imageJ.number("frames", 1)}};
  std::erase_if(axes, [](const auto& axis) { return axis.second < 2; });
  // Scripts that do not name their axes get slices called channels, but never shown as a composite.
  if (axes.size() == 1 && axes[0].first == 'C' && imageJ.text("mode") != "composite") {
    axes[0].first = 'Z';
    header.info.notices.emplace_back(kChannelsAsSlices);
  }
  return axes;
}

/// Without a description, or with one that a later append outdated, the pages are slices.
void takePagesAsSlices(NamedAxes& axes, const TiffFile::Page& page, std::int64_t pages) {
  const std::size_t within = page.planes > 1 ? 1 : 0;
  if (axes.size() == within ||
      (axes.size() == within + 1 && roleOfLetter(axes.back().first) == AxisRole::Z)) {
    axes.resize(within);
    if (pages > 1) axes.emplace_back(page.depth > 1 ? 'T' : 'Z', pages);
  }
}

/// The axes of the description, after the one that runs through the planes of a page.
NamedAxes namedAxesOf(const TiffFile& file, std::int64_t pages, VolumeHeader& header) {
  const TiffFile::Page page = file.page();
  const ImageJFields imageJ(file.description());
  NamedAxes axes =
      imageJ.isPresent() ? imageJAxes(imageJ, page, header) : shapedAxes(file.description(), page);
  const bool isShaped = !imageJ.isPresent() && !axes.empty();
  if (page.planes > 1) {
    // tifffile stores an array of three or four slices as the samples of one page, even as RGB.
    const bool areSlices =
        page.depth > 1 || (pages == 1 && page.separateSamples > 1 && (isShaped || !page.isColour));
    if (page.isColour && !isShaped) throw FileError(header.files.front(), kColourPicture);
    if (!isShaped || page.packing.samples > 1) axes.insert(axes.begin(), {'Q', page.planes});
    if (axes[0].first == 'Q') axes[0].first = areSlices ? 'Z' : 'C';
  }
  takePagesAsSlices(axes, page, pages);
  return axes;
}

}  // namespace

ArrayAxes planeAxesOf(const TiffFile& file, std::int64_t pages, VolumeHeader& header) {
  const auto reject = [&](std::string_view why) {
    throw FileError(
        header.files.front(),
        fmt::format("a hyperstack of channels or time points {}; save each as a stack of its own",
                    why));
  };
  ArrayAxes axes;
  std::int64_t planes = 1;
  const std::int64_t present = pages * file.page().planes;
  for (const auto& [letter, length] : namedAxesOf(file, pages, header)) {
    const AxisRole role = roleOfLetter(letter) < AxisRole::Z ? AxisRole::Z : roleOfLetter(letter);
    if (role == AxisRole::Z && std::ranges::count(axes, role, &ArrayAxis::role) > 0)
      reject("that does not say which axis is the depth");
    if (static_cast<double>(planes) * length > static_cast<double>(present))
      reject("with fewer pages than it describes");
    planes *= axes.emplace_back(ArrayAxis{role, std::llround(std::floor(length))}).length;
  }
  if (planes != present) reject("with more pages than it describes");
  return axes;
}

std::int64_t declaredPageCount(const TiffFile& file) {
  double count = ImageJFields(file.description()).number("images", 1);
  if (file.description().find(R"("truncated": true)") != std::string::npos) {
    for (const auto& [letter, length] : shapedAxes(file.description(), file.page()))
      count *= length;
    count /= file.page().planes;
  }
  return std::llround(std::clamp(count, 1.0, 1e15));
}

std::optional<double> frameIntervalOf(const TiffFile& file) {
  const ImageJFields imageJ(file.description());
  const double seconds =
      imageJ.number("finterval", 0) *
      secondsIn(imageJ.text("tunit").empty() ? "s" : imageJ.text("tunit")).value_or(0);
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

VolumeHeader headerFrom(const TiffFile& file, const Path& path, SlicesIn where) {
  const TiffFile::Page page = file.page();
  const ImageJFields imageJ(file.description());
  VolumeHeader header;
  header.files = {path};
  header.grid.size = {page.width, page.height, 1};
  header.setType(page.stored);
  // ImageJ's calibration function 0 is linear. It writes one for signed 16-bit images.
  if (imageJ.text("cf") == "0") header.rescale = {{imageJ.number("c1", 1), imageJ.number("c0", 0)}};

  // A resolution in inches is ignored: it is far more often a default 72 dpi than a real spacing.
  const auto named = millimetresIn(imageJ.text("unit"));
  const auto unit = file.unitIsCentimetre() ? millimetresIn("cm") : named;
  const glm::dvec2 density = file.pixelsPerUnit();
  // ImageJ omits the slice spacing when it is one unit, and assumes one unit when reading.
  const bool isOneUnit = where == SlicesIn::OneFile && named && imageJ.text("spacing").empty();
  const double gap = isOneUnit ? 1 : std::abs(imageJ.number("spacing", 0));
  header.readDifferentlyInV01 = isOneUnit || page.depth > 1;
  header.grid.spacingKnown = false;
  if (unit && std::isnormal(density.x) && std::isnormal(density.y)) {
    // The TIFF resolution unit applies only to x and y, so ImageJ's unit comes first for z.
    const double depthUnit = millimetresIn(imageJ.text("zunit")).value_or(named.value_or(*unit));
    const double downUnit =
        file.unitIsCentimetre() ? *unit : millimetresIn(imageJ.text("yunit")).value_or(*unit);
    const double width = *unit / density.x;
    header.grid.spacing =
        glm::abs(glm::dvec3(width, downUnit / density.y, gap > 0 ? gap * depthUnit : width));
    header.grid.spacingKnown = gap > 0;
  }
  if (const auto images = parseOme(file.description(), 1);
      !images.empty() && images.front().spacing)
    std::tie(header.grid.spacing, header.grid.spacingKnown) =
        std::pair(images.front().spacing.value(), true);
  for (const std::string_view key : kNoteKeys) {
    if (const std::string value = imageJ.text(fmt::format("{}{}", kNotePrefix, key));
        !value.empty())
      applyNote(key, value, header);
  }
  return header;
}

}  // namespace vxs
