#pragma once

#include <map>
#include <optional>
#include <vector>

#include "app/batch/cohort.hpp"
#include "volume/io/files/input_file.hpp"

// The state of one input of a batch, as it is stored on disk and sent between ranks.
namespace vxs::app::batch {

/// The cells that one measuring step contributes to a row of the results table.
struct MeasureCells {
  std::string name;
  std::string cells;  ///< CSV cells for the columns `kMeasureColumns`.
  std::vector<std::pair<std::string, std::string>> figures = {};  ///< Names and their cells.
};

/// The fingerprints of an output file at the time that it was written.
struct OutputFingerprints {
  std::string fingerprint;  ///< The `outputFingerprint`, a quick test that the file is unchanged.
  std::string checksum;     ///< The `checksumOfOutput`, which decides if the file may be replaced.
};

/// The persistent state of one input, which lets a later run skip or retry it.
struct Record {
  enum class Status {
    New,
    Started,  ///< Started but never ended, so this input may have crashed the program.
    Failed,
    Done
  };

  Path source;         ///< The input's canonical path, from `identityOf`.
  Path sourceFromOut;  ///< `source` relative to `--out`, valid if both are moved together.
  std::string folder;
  Status status = Status::New;
  std::string reason = {};       ///< Why the task failed, on one line.
  std::string fingerprint = {};  ///< The fingerprint of the input, steps and options.
  bool onGpu = false;
  /// The entries that a batch wrote in the input's folder, by name. Only these are ever removed,
  /// and only while they are unmodified.
  std::map<std::string, OutputFingerprints> outputs = {};
  std::vector<MeasureCells> measures = {};
  std::vector<std::string> notices = {};
};

struct Task {
  std::size_t row = 0;
  Path input;  ///< The path as the user gave it.
  Record record;
  Companions companions = {};
};

/// The message that a rank sends to rank 0 when it is ready for another task.
struct Report {
  std::optional<Task> ended = {};
  bool unchanged = false;                    ///< An earlier run's result was still valid.
  std::optional<std::size_t> declined = {};  ///< The index of a task left for another rank to try.
  std::string stopReason = {};               ///< Why the rank takes no more tasks; or empty.
};

std::string encode(const Record& record);
std::string encode(const Task& task);
std::string encode(const Report& report);
/// Returns nullopt if the text is not a valid record.
std::optional<Record> decodeRecord(const std::string& text);
Task decodeTask(const std::string& text);
Report decodeReport(const std::string& text);

/// Whether `name` is a single path component other than `.` and `..`.
bool isPlainName(std::string_view name);

}  // namespace vxs::app::batch
