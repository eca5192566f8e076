#pragma once

#include "volume/analysis/mesh/surface_options.hpp"
#include "volume/io/open.hpp"
#include "volume/ops/step.hpp"

namespace vxs {

struct EngineOptions {
  enum class Choice { Auto, Cuda, Cpu };

  Choice choice = Choice::Auto;
  bool interop = true;
  /// The limit on host memory and on GPU memory, each. By default all free memory may be used.
  std::optional<std::uint64_t> memory = {};
  Path scratch = {};  ///< The folder for spill files; empty for the temporary folder.
  int gpuTurn = 0;    ///< Selects among several GPUs; it is passed to `cuda::probe`.
};

inline constexpr int kMostSmoothingRounds = 1000;

struct OutputOptions {
  Path volume = {};  ///< The volume, or the picture of `render`. Empty paths are not written.
  Path labels = {};
  Path mesh = {};
  Path table = {};
  Path components = {};
  Path measures = {};
  Path curves = {};
  Path summary = {};  ///< `-` stands for standard output.
  std::optional<SampleType> type = {};
  bool anonymize = false;
  bool touchByCorners = false;  ///< Use 26-connectivity for `components`, instead of 6.
  SurfaceOptions surfaces = {};
  std::map<std::string, Path> saved = {};  ///< More images to write, by name.
  std::string measuredImage = kScanName;   ///< The image whose values the tables report.
  std::vector<std::string> columns = {};   ///< The tables' optional columns.
  Path structureSet = {};
  Path classifier = {};
  Path instances = {};  ///< An image of the components, numbered as the rows of `components`.
  Path branches = {};
  Path histogram = {};
  Path profile = {};
  Path report = {};
  std::map<std::string, Path> transforms = {};  ///< The transforms to write, by image.
};

struct BatchOptions {
  std::vector<Path> inputs = {};
  Path list = {};  ///< A file that lists more inputs, `-` for standard input, or empty.
  Path folder = {};
  Path keyFolder = {};  ///< Where an anonymous batch keeps its key; empty for the default.
  std::vector<std::string> columns = {};  ///< The results that its table keeps; empty for all.
};

/// Everything that defines a job: what to load, which steps to run, and what to export. The command
/// line, the window and a batch differ only in how they fill it in.
struct JobSpec {
  Path input;
  InputOptions inputOptions;
  std::vector<ImageInput> images;  ///< In a batch, a table of inputs may give their paths.
  Steps steps;
  Path recipe;  ///< The file that some of the steps came from, which no output may replace.
  Path file;    ///< The job file that was read, if any, which no output may replace either.
  EngineOptions engine;
  OutputOptions outputs;
  BatchOptions batch;  ///< If it has an output folder, its inputs replace `input`.
};

/// Whether the job names a file of labels, for the scan or for another image.
inline bool importsLabels(const JobSpec& spec) {
  return !spec.inputOptions.labels.empty() ||
         std::ranges::any_of(spec.images,
                             [](const ImageInput& image) { return !image.options.labels.empty(); });
}

/// Whether a step that is switched on writes `role`.
inline bool anyStepWrites(const Steps& steps, Role role) {
  return std::ranges::any_of(
      steps, [&](const Step& step) { return step.isOn() && step.operation().writes == role; });
}

/// Receives each notice of a job as soon as it arises.
using NoticeSink = std::function<void(const std::string& notice)>;

inline void notifyAll(const NoticeSink& notify, const std::vector<std::string>& notices) {
  std::ranges::for_each(notices, notify);
}

/// Throws a `UsageError` for an image without a valid and unique name or, outside a batch, a path.
void checkImages(const JobSpec& spec);

std::string toJsonText(const JobSpec& spec);
/// Throws a `UsageError` unless the spacing is within its limits, and the axes are orthonormal.
void checkGeometry(const glm::dvec3& spacing, const glm::dmat3& direction);

/// Throws a `UsageError` that names what is wrong in the JSON of a job.
JobSpec parseJobSpec(std::string_view text);
/// Reads a file that holds the JSON of a job.
JobSpec readJobSpec(const Path& file);

}  // namespace vxs
