#include "volume/io/tiff/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/common/text_header.hpp"
#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"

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

/// An attribute of the first image in an OME-TIFF's description; empty if there is none.
std::string omeAttribute(const std::string& description, std::string_view name) {
  const std::string start = fmt::format(" {}=\"", name);
  const std::size_t found =
      description.find(start, description.find("Pixels ", description.find("OME")));
  if (found == std::string::npos) return {};
  const std::size_t first = found + start.size();
  return description.substr(first, description.find('"', first) - first);
}

void readOmeSpacing(const std::string& description, Grid& grid) {
  glm::dvec3 spacing;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = fmt::format("PhysicalSize{:c}", 'X' + axis);
    const std::string unit = omeAttribute(description, name + "Unit");
    spacing[axis] = parseDecimal(omeAttribute(description, name)).value_or(0) *
                    millimetresIn(unit.empty() ? "um" : unit).value_or(0);
    if (spacing[axis] <= 0) return;
  }
  std::tie(grid.spacing, grid.spacingKnown) = std::pair(spacing, true);
}

/// The letter and the length of each axis along which pages are counted, the fastest first.
using PageAxes = std::vector<std::pair<char, double>>;

PageAxes omeAxes(const std::string& description, int samples) {
  const std::string order = omeAttribute(description, "DimensionOrder");
  PageAxes axes;
  if (omeAttribute(description, "SizeZ").empty()) return axes;
  for (const char letter : order.size() == 5 ? order.substr(2) : "ZCT") {
    const double count =
        parseNumber(omeAttribute(description, fmt::format("Size{}", letter))).value_or(1);
    axes.emplace_back(letter, letter == 'C' ? std::ceil(count / samples) : count);
  }
  return axes;
}

/// tifffile writes the array's `shape`, and its `axes` if it was told them. `Q` is an unnamed axis.
PageAxes shapedAxes(const std::string& description, const TiffFile::Page& page) {
  PageAxes axes;
  try {
    if (!description.starts_with('{')) return axes;
    const SortedJson json = SortedJson::parse(limits::depthLimitedJson(description));
    const std::vector<double> shape = json.at("shape");
    const std::string letters = json.value("axes", "");
    // The trailing axes lie within a page; only those before them count pages.
    double inPage = 1;
    for (std::size_t i = shape.size(); i-- > 0;) {
      if (inPage < 1.0 * page.width * page.height * page.channels) {
        inPage *= shape[i];
      } else {
        axes.emplace_back(letters.size() == shape.size() ? letters[i] : 'Q', shape[i]);
      }
    }
  } catch (const std::exception&) {
    axes.clear();  // the description is not tifffile's JSON
  }
  return axes;
}

/// Checks that an OME-TIFF of one plain stack has a page for each of its slices, and no more.
void checkOmePages(const Path& path, std::int64_t pages, const PageAxes& axes) {
  const double depth = axes.empty() ? 1 : axes[0].second;
  if (static_cast<double>(pages) > depth)
    throw FileError(path, "an OME-TIFF of several images; save each as a stack of its own");
  if (pages > 1 && static_cast<double>(pages) < depth)
    throw FileError(path,
                    fmt::format("the file is truncated: it has {} of its {} pages", pages, depth));
}

}  // namespace

PageOrder pageOrderOf(const TiffFile& file, const Path& path, std::int64_t pages) {
  const std::string description = file.description();
  const ImageJFields imageJ(description);
  PageAxes axes = omeAxes(description, file.page().channels);
  const bool isOme = !axes.empty();
  if (imageJ.isPresent()) {
    axes = {{'C', file.page().channels > 1 ? 1 : imageJ.number("channels", 1)},
            {'Z', imageJ.number("slices", 1)},
            {'T', imageJ.number("frames", 1)}};
  }
  if (axes.empty()) axes = shapedAxes(description, file.page());
  std::erase_if(axes, [](const auto& axis) { return axis.second < 2; });

  const auto reject = [&](std::string_view why) {
    throw FileError(
        path,
        fmt::format("a hyperstack of channels or time points {}; save each as a stack of its own",
                    why));
  };
  // ImageJ files from scripts that do not name their axes have slices labelled as channels.
  if (imageJ.isPresent() && axes.size() == 1 && axes[0].first == 'C')
    reject("with no slices, so the channels may be meant as slices");
  if (axes.size() <= 1 && (axes.empty() || (axes[0].first != 'C' && axes[0].first != 'T'))) {
    if (isOme) checkOmePages(path, pages, axes);
    return {.depth = {pages, 1}};
  }

  PageOrder order;
  double stride = 1;
  for (const auto& [letter, count] : axes) {
    PageOrder::Axis& axis =
        letter == 'C' ? order.channel : (letter == 'T' ? order.time : order.depth);
    if (axis.count > 1) reject("that does not say which axis is the depth");
    if (stride * count > static_cast<double>(pages)) reject("with fewer pages than it describes");
    axis = {std::llround(std::floor(count)), std::llround(stride)};
    stride *= std::floor(count);
  }
  if (std::llround(stride) != pages) reject("with more pages than it describes");
  return order;
}

std::int64_t declaredPageCount(const TiffFile& file) {
  return std::llround(std::clamp(ImageJFields(file.description()).number("images", 1), 1.0, 1e15));
}

std::optional<double> frameIntervalOf(const TiffFile& file) {
  const std::string description = file.description();
  const ImageJFields imageJ(description);
  const bool isImageJ = imageJ.isPresent();
  const auto interval = parseDecimal(isImageJ ? imageJ.text("finterval")
                                              : omeAttribute(description, "TimeIncrement"));
  const std::string unit =
      isImageJ ? imageJ.text("tunit") : omeAttribute(description, "TimeIncrementUnit");
  const auto seconds = secondsIn(unit.empty() ? "s" : unit);
  return interval > 0.0 && seconds ? std::optional(interval.value() * *seconds) : std::nullopt;
}

VolumeHeader headerFrom(const TiffFile& file, const Path& path, std::int64_t slices,
                        SlicesIn where) {
  const TiffFile::Page page = file.page();
  const ImageJFields imageJ(file.description());
  VolumeHeader header;
  header.files = {path};
  header.grid.size = checkedSize(page.width, page.height, slices, path);
  header.type = page.type;
  // ImageJ's calibration function 0 is linear. It writes one for signed 16-bit images.
  if (imageJ.text("cf") == "0") header.rescale = {{imageJ.number("c1", 1), imageJ.number("c0", 0)}};

  // A resolution in inches is ignored: it is far more often a default 72 dpi than a real spacing.
  const auto named = millimetresIn(imageJ.text("unit"));
  const auto unit = file.unitIsCentimetre() ? millimetresIn("cm") : named;
  const glm::dvec2 density = file.pixelsPerUnit();
  // ImageJ omits the slice spacing when it is one unit, and assumes one unit when reading.
  const bool isOneUnit = where == SlicesIn::OneFile && named && imageJ.text("spacing").empty();
  const double gap = isOneUnit ? 1 : std::abs(imageJ.number("spacing", 0));
  header.readDifferentlyInV01 = isOneUnit;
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
  readOmeSpacing(file.description(), header.grid);
  for (const std::string_view key : kNoteKeys) {
    if (const std::string value = imageJ.text(fmt::format("{}{}", kNotePrefix, key));
        !value.empty())
      applyNote(key, value, header);
  }
  return header;
}

}  // namespace vxs
