// libFuzzer's entry to every parser of ours. VOXELSMITH_PARSER names the one to try. An input is a
// bundle of files, each after a line `--file NAME`, and the first is the one to open. Only an
// `Error` may come of it, with a message that is fit to show.

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "gl/scene/animation.hpp"
#include "gl/scene/environment.hpp"
#include "gl/scene/presets.hpp"
#include "gl/scene/views.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/document/journal.hpp"
#include "volume/document/markup.hpp"
#include "volume/document/record_log.hpp"
#include "volume/io/classifier/classifier_file.hpp"
#include "volume/io/dicom/image.hpp"
#include "volume/io/dicom/origin.hpp"
#include "volume/io/dicom/tag_list.hpp"
#include "volume/io/region_reader.hpp"
#include "volume/io/transforms/transform_file.hpp"
#include "volume/model/phantom.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

namespace fs = std::filesystem;

struct File {
  std::string name;
  std::string_view bytes;
};
using Bundle = std::vector<File>;

void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", what);
  std::abort();
}

/// Splits a fuzz input into its files, leaving out names that could escape the scratch folder.
Bundle bundleIn(std::string_view input) {
  constexpr std::string_view kMark = "\n--file ";
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '/' || letter == '_' ||
           letter == '-';
  };
  Bundle files;
  for (std::size_t at = input.find(kMark); at != std::string_view::npos && files.size() < 40;) {
    const std::size_t next = input.find(kMark, at + 1);
    const std::string_view part = input.substr(0, next).substr(at + kMark.size());
    const std::string_view name = part.substr(0, part.find('\n'));
    if (!name.empty() && name.size() < std::min<std::size_t>(part.size(), 80) && name[0] != '/' &&
        name.find("..") == std::string_view::npos && std::ranges::all_of(name, isPlain))
      files.push_back({std::string(name), part.substr(name.size() + 1)});
    at = next;
  }
  return files;
}

/// Returns this process's scratch folder, emptied.
Path freshFolder() {
  static const struct Folder {
    Path path = fs::temp_directory_path() / fmt::format("voxelsmith-fuzz-{}", getpid());
    ~Folder() { fs::remove_all(path); }
  } folder;
  fs::remove_all(folder.path);
  fs::create_directories(folder.path);
  return folder.path;
}

/// Writes the files to the scratch folder. Returns the top-level entry of the first file's path.
Path unpack(const Bundle& files) {
  const Path folder = freshFolder();
  for (const auto& [name, bytes] : files) {
    std::error_code ignored;
    fs::create_directories((folder / name).parent_path(), ignored);
    std::ofstream(folder / name, std::ios::binary) << bytes;
  }
  return folder / *Path(files.front().name).begin();
}

/// Large volumes are skipped: they may be valid, and would only slow the fuzzer.
bool isSmall(const VolumeHeader& header) {
  return std::max(voxelCount(header.grid.size), voxelCount(gridAsLoaded(header).size)) <= 1 << 16;
}

void requireValid(const Scan& scan) {
  const Grid& grid = scan.grid;
  require(scan.voxels->size() == grid.size, "a scan's voxels fill its grid");
  require(grid.finestSpacing() > 0 && std::isfinite(glm::length(grid.extent())) &&
              std::isfinite(glm::length(grid.centre())),
          "a grid is finite");
  require(scan.scale.step > 0 && std::isfinite(scan.scale.value(kMaxLevel)), "values are finite");
  for (const std::string& text : {scan.info.description, scan.info.unit, scan.info.modality})
    require(printable(text) == text, "a scan's texts are printable");
  if (scan.dicom) dicom::describePatient(*scan.dicom);
}

void openVolumes(const Bundle& files) {
  Progress progress;
  const VolumeReaders volumes = findVolumes(unpack(files), {}, progress);
  for (const auto& volume : std::span(volumes).first(std::min<std::size_t>(volumes.size(), 2))) {
    if (!isSmall(volume->header())) continue;
    const Scan scan = loadScan(*volume, {}, progress);
    requireValid(scan);
    loadRegionOfInterest(*volume, {scan.grid.size, wholeBox(scan.grid.size), {2, 2, 2}}, {},
                         progress);
  }
}

void openLabels(const Bundle& files) {
  Progress progress;
  Scan scan;
  scan.grid = {.size = {6, 5, 4}, .oriented = true};
  const auto labels = findLabels({unpack(files)}, scan, progress);
  if (std::ranges::all_of(labels, [](const auto& layer) { return isSmall(layer->header()); }))
    attachMatchingLabels(scan, labels, progress);
}

void readRecipe(const Bundle& files) {
  const Steps steps = parseRecipe(files.front().bytes, "recipe");
  require(parseRecipe(formatRecipe(steps), "again") == steps, "a recipe is written as it was read");
  Scan scan;
  scan.grid = {.size = {60, 50, 40}, .spacing = {0.5, 0.5, 2}};
  validateSteps(steps, scan);
}

void readViewsOrPreset(const Bundle& files) {
  const auto& [name, json] = files.front();
  if (name.starts_with("views")) {
    gl::parseViews(gl::formatViews(gl::parseViews(json, {})), {});
  } else if (name.starts_with("keys")) {
    const std::vector<gl::KeyFrame> keys = gl::parseKeyFrames(
        json,
        gl::Shot{.appearance = {.transfer = gl::TransferFunction::transparent()}, .camera = {}},
        name);
    if (keys.size() > 1) gl::blended(keys[0].shot, keys[1].shot, 0.3, {.size = {4, 4, 4}});
  } else if (name.starts_with("measurements")) {
    for (const Markup& markup : parseMarkups(std::string(json)))
      captionOf(markup, {.size = {4, 4, 4}});
  } else {
    gl::parsePreset(gl::formatPreset(gl::parsePreset(json, name)), name);
  }
}

// Workspaces and journals are given valid checksums here, so that fuzzing reaches their parsers.

void writeWorkspace(const Bundle& entries, const Path& path) {
  ArchiveWriter archive;
  std::map<std::string, std::string_view> distinct;
  for (const auto& [name, bytes] : entries) distinct[name] = bytes;
  for (const auto& [name, bytes] : distinct) archive.addText(name, bytes);
  NewFile file(path, path);
  archive.writeTo(file, path);
}

void openWorkspace(const Bundle& entries) {
  const Path folder = freshFolder();
  writeWorkspace(entries, folder / "a.vxs");
  Progress progress;
  const WorkspaceFile file(folder / "a.vxs");
  file.savedLabels(progress);
  requireValid(*file.load({{kScanName, {folder / "missing"}}}, progress).scan);
}

void findJournals(const Bundle& files) {
  const Path folder = freshFolder();
  fs::create_directory(folder / "journal-1");
  {
    RecordLog log(folder / "journal-1/changes");
    for (const std::string_view record : split(files.front().bytes, "\n")) log.append(record);
  }
  for (const AbandonedJournal& document : AbandonedJournal::findAll(folder))
    formatRecipe(document.steps());
}

/// A classifier that is accepted must be safe to run.
void applyClassifier(const Bundle& files) {
  const auto classifier = std::make_shared<const Classifier>(readClassifier(unpack(files)));
  require(classifierFromBase64(base64Of(*classifier), "again") == *classifier,
          "a classifier is written as it was read");
  Step step(operationNamed("classify"));
  step.set("model", ClassifierFile{"model", classifier});
  Progress progress;
  const auto engine = cpu::makeEngine();
  const auto scan = std::make_shared<const Scan>(makePhantom({6, 5, 4}, progress));
  Checkpoints(*engine, scan, 0).run({step}, progress);
}

void readPanorama(const Bundle& files) { gl::findEnvironment(unpack(files)); }

void applyTransform(const Bundle& files) {
  const Path path = unpack(files);
  Progress progress;
  if (!isItkTextName(path) && !hasSuffix(path, ".mat") &&
      !isSmall(findVolumes(path, {}, progress).front()->header()))
    return;
  Step step(operationNamed("transform"));
  step.set("in", std::string("b"));
  step.set("file", parseArgument(step.parameter("file"), path.native()));
  require(parseStep(step.text(Files::Embedded)) == step, "a transform is written as it was read");
  const auto engine = cpu::makeEngine();
  const auto scan = std::make_shared<const Scan>(makePhantom({6, 5, 4}, progress));
  Steps steps = parseRecipe("threshold min=0\ninvert out=b\nmeasure in=b\njacobian in=b", "steps");
  steps.insert(steps.begin() + 2, step);
  Checkpoints(*engine, scan, 0).run(steps, progress);
}

using Parser = void (*)(const Bundle&);

Parser chosenParser() {
  std::map<std::string, Parser> parsers{
      {"classifier", applyClassifier}, {"journal", findJournals},   {"labels", openLabels},
      {"looks", readViewsOrPreset},    {"panorama", readPanorama},  {"recipe", readRecipe},
      {"transform", applyTransform},   {"workspace", openWorkspace}};
  for (const char* format : {"dicom", "hdf5", "metaimage", "mgh", "minc", "mrc", "nifti", "npy",
                             "nrrd", "pictures", "raw", "tiff", "vgi", "zarr", "zip"})
    parsers[format] = openVolumes;
  const char* name = std::getenv("VOXELSMITH_PARSER");
  require(name != nullptr && parsers.contains(name), "VOXELSMITH_PARSER names a parser");
  dicom::skipPrivateDictionary();
  return parsers.at(name);
}

}  // namespace
}  // namespace vxs::test

// The HDF5 library leaks a few bytes on some of its error paths.
// NOLINTNEXTLINE(readability-identifier-naming,*-reserved-identifier,cert-dcl*)
extern "C" const char* __lsan_default_suppressions() { return "leak:^H5\n"; }

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vxs;
  static const tbb::global_control oneThread(tbb::global_control::max_allowed_parallelism, 1);
  static const test::Parser parser = test::chosenParser();
  const test::Bundle files = test::bundleIn({reinterpret_cast<const char*>(data), size});
  if (files.empty()) return -1;
  try {
    parser(files);
  } catch (const Error& error) {
    const auto lines = split(error.what(), "\n");
    test::require(lines.size() <= 3, "an error has at most three lines");
    for (const std::string_view line : lines)
      test::require(printable(line) == line,
                    fmt::format("an error is printable: {}", printable(line)));
  }
  return 0;
}
