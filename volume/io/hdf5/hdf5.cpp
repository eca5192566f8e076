#include "volume/io/hdf5/hdf5.hpp"

#include "volume/io/common/text_header.hpp"
#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/io/hdf5/dataset.hpp"

namespace vxs::hdf5 {
namespace {

/// A dataset that may be a volume.
struct Candidate {
  Object object;
  std::optional<Object> nexusGroup = {};  ///< The NXdata group whose signal it is.
};

std::vector<std::string> namesIn(const std::string& list) {
  const std::vector<std::string_view> names = split(list, ",:");
  return {names.begin(), names.end()};
}

/// The names of the axes, the slowest first, by the convention of NeXus, h5py or ilastik.
std::vector<std::string> axisNamesOf(const Candidate& candidate) {
  for (const std::string& list :
       {candidate.nexusGroup ? candidate.nexusGroup->text("axes") : "",
        candidate.object.text("axes"), candidate.object.text("DIMENSION_LABELS")}) {
    if (!list.empty()) return namesIn(list);
  }
  std::vector<std::string> names;
  try {
    const SortedJson tags =
        SortedJson::parse(limits::depthLimitedJson(candidate.object.text("axistags")));
    for (const SortedJson& axis : tags.at("axes")) names.push_back(axis.at("key"));
  } catch (const std::exception&) {
    names.clear();  // the attribute is absent, or is not ilastik's
  }
  return names;
}

/// The spatial axes keep the order of the file whatever their names, as those of a bare array do.
ArrayAxes axesOf(const Dataset& dataset, const std::vector<std::string>& names,
                 VolumeHeader& header) {
  ArrayAxes axes;
  int spatial = 0;
  for (std::size_t i = names.size(); names.size() == dataset.shape().size() && i-- > 0;) {
    const std::string name = lowerCase(names[i]);
    const AxisRole role =
        isAmong(name, "t,time")
            ? AxisRole::Time
            : (isAmong(name, "c,channel") ? AxisRole::Channel : static_cast<AxisRole>(spatial++));
    axes.push_back({role, dataset.shape()[i]});
  }
  if (spatial > 1 && lowerCase(names.front()) == "x")
    header.info.notices.emplace_back(
        "The file's first axis is named x. As in any array, the last axis is i and the first is "
        "k.");
  return spatial == 2 || spatial == 3 ? axes : axesOfBareArray(dataset.shape(), header);
}

/// The even step of a NeXus axis in millimetres, or 0.
double stepOf(const Object& group, const std::string& name) {
  const auto object = group.find(name);
  const auto dataset = object ? Dataset::of(*object) : std::nullopt;
  const std::vector<double> values = dataset ? dataset->readAll() : std::vector<double>();
  if (values.size() < 2) return 0;
  const double step = (values.back() - values.front()) / static_cast<double>(values.size() - 1);
  const auto isOff = [&](double a, double b) {
    return std::abs(b - a - step) > 0.01 * std::abs(step);
  };
  return std::ranges::adjacent_find(values, isOff) != values.end()
             ? 0
             : std::abs(step) * millimetresIn(object.value().text("units")).value_or(0);
}

void readSpacing(const Candidate& candidate, const ArrayAxes& axes,
                 const std::vector<std::string>& names, Grid& grid) {
  glm::dvec3 spacing(0);
  // Fiji's and ilastik's attribute gives z first.
  if (const auto microns = candidate.object.numbers("element_size_um"); microns.size() == 3)
    spacing = glm::dvec3(microns[2], microns[1], microns[0]) / 1000.0;
  for (std::size_t i = 0; candidate.nexusGroup && names.size() == axes.size() && i < axes.size();
       ++i) {
    const double step =
        isSpatial(axes[i]) ? stepOf(*candidate.nexusGroup, names[names.size() - 1 - i]) : 0;
    if (step > 0) spacing[static_cast<int>(axes[i].role)] = step;
  }
  grid.spacingKnown = spacing.x > 0 && spacing.y > 0 && spacing.z > 0;
  if (grid.spacingKnown) grid.spacing = spacing;
}

VolumeReaders volumesOf(const Candidate& candidate, const Dataset& dataset) {
  const Object& object = candidate.object;
  VolumeHeader header;
  header.files = {object.file()};
  header.identity = object.name();
  header.info.description = printable(object.name());
  const std::vector<double> factor = object.numbers("scale_factor");
  const std::vector<double> offset = object.numbers("add_offset");
  header.rescale = {{factor.empty() ? 1 : factor[0], offset.empty() ? 0 : offset[0]}};
  const std::vector<std::string> names = axisNamesOf(candidate);
  const ArrayAxes axes = axesOf(dataset, names, header);
  readSpacing(candidate, axes, names, header.grid);
  return dataset.volumes(std::move(header), axes);
}

/// The data that a NeXus file wants plotted. Older files mark the dataset, and newer ones its
/// group.
std::optional<Candidate> signalAt(const Object& root, const std::string& path,
                                  const Object& object) {
  if (object.text("NX_class") == "NXdata") {
    const auto signal =
        object.find(object.texts("signal").empty() ? "data" : object.text("signal"));
    if (signal) return Candidate{*signal, object};
  }
  if (object.isDataset() &&
      (object.numbers("signal") == std::vector{1.0} || object.text("signal") == "1")) {
    const auto group = root.find(path.substr(0, path.rfind('/') + 1) + ".");
    if (group && group->text("NX_class") == "NXdata" && group->texts("signal").empty() &&
        !group->find("data"))
      return Candidate{object, group};
  }
  return std::nullopt;
}

/// Lists the volumes of the candidates that have at least `rank` axes of more than one element.
VolumeReaders volumesAmong(const std::vector<Candidate>& candidates, int rank) {
  VolumeReaders volumes;
  for (const Candidate& candidate : candidates) {
    try {
      const auto dataset = Dataset::of(candidate.object);
      if (dataset && std::ranges::count_if(dataset->shape(),
                                           [](std::int64_t length) { return length > 1; }) >= rank)
        std::ranges::move(volumesOf(candidate, *dataset), std::back_inserter(volumes));
    } catch (const FileError& error) {
      volumes.push_back(makeUnreadable(error));
    }
    if (std::ssize(volumes) > kMaxSide)
      throw FileError(candidate.object.file(),
                      fmt::format("it holds too many volumes; the limit is {}", kMaxSide));
  }
  return volumes;
}

VolumeReaders openHdf5(const Path& path) {
  const File file(path);
  const Object& root = file.root;
  // Imaris pads its arrays to whole chunks, and keeps their true size elsewhere.
  if (root.find("DataSetInfo/Image"))
    throw FileError(path, "an Imaris file, which cannot be read; export it as OME-TIFF");
  std::vector<Candidate> signals;
  std::vector<Candidate> datasets;
  for (const std::string& name : file.paths) {
    const auto object = root.find(name);
    if (!object)
      throw FileError(
          path, fmt::format("the HDF5 file is truncated or damaged, or {:.100} is in a format "
                            "newer than that of HDF5 1.10; h5repack --low=0 --high=2 converts that",
                            printable(name)));
    if (const auto signal = signalAt(root, name, *object)) signals.push_back(*signal);
    if (object->isDataset()) datasets.push_back({*object});
  }
  VolumeReaders volumes = volumesAmong(signals, 3);
  if (volumes.empty()) volumes = volumesAmong(datasets, 3);
  if (volumes.empty() && file.hasExternalLinks)
    throw FileError(path,
                    "it holds no volume itself, and its links to other files are never followed; "
                    "open the file that holds the data");
  if (volumes.empty()) volumes = volumesAmong(datasets, 2);
  if (volumes.empty())
    throw NotAVolume(path, "an HDF5 file with no array of numbers in two or more dimensions");
  return volumes;
}

}  // namespace

Format format() {
  return {.name = "HDF5, NeXus",
          .suffixes = {".h5", ".hdf5", ".he5", ".nxs", ".nx", ".nx5"},
          .hasSignature = hasSignature,
          .open = byPath<openHdf5>,
          .isGeneral = true,
          .reads =
              "The [datasets](#hdf5-and-nexus) of three or more dimensions, or else those of two. "
              "Chunks may use gzip, LZF, Blosc, Zstandard, szip or the library's other built-in "
              "filters.",
          .refuses =
              "Links to other files, virtual datasets and external storage. Other filters, such as "
              "LZ4 and Bitshuffle."};
}

}  // namespace vxs::hdf5
