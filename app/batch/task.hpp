#pragma once

#include <map>
#include <optional>
#include <vector>

#include "volume/io/input_file.hpp"

// What a batch knows of one input, as it is kept on disk and as it crosses between ranks.
namespace vxs::app::batch {

/// A `measure` step's part of a row.
struct MeasureCells {
  std::string name;
  std::string cells;  ///< CSV, under `kMeasureColumns`.
};

/// An output as it was written.
struct OutputStamps {
  std::string stamp;     ///< `stampOfOutput`, which shows quickly that it is still the same.
  std::string checksum;  ///< `checksumOfOutput`, which decides whether it may be replaced.
};

/// What one run leaves for the next.
struct Record {
  enum class Status {
    New,
    Started,  ///< And never ended: it may be what brought the program down.
    Failed,
    Done
  };

  Path source;         ///< As `identityOf` gives it.
  Path sourceFromOut;  ///< The same from `--out`, which holds when the two move together.
  std::string folder;
  Status status = Status::New;
  std::string reason = {};  ///< Of a failure, on one line.
  std::string stamp = {};   ///< Of all that the result follows from.
  bool onGpu = false;
  /// The entries of the folder that a batch wrote, by name. No others are ever removed, and
  /// these only while they are as they were written.
  std::map<std::string, OutputStamps> outputs = {};
  std::vector<MeasureCells> measures = {};
  std::vector<std::string> notices = {};
};

struct Task {
  std::size_t row = 0;
  Path input;  ///< As the user gave it.
  Record record;
};

/// What a rank tells the leader when it comes free.
struct Report {
  std::optional<Task> ended = {};
  bool unchanged = false;                    ///< An earlier run's result still held.
  std::optional<std::size_t> declined = {};  ///< The row of a task that another rank may try.
  std::string farewell = {};                 ///< Why the rank takes no more tasks; or empty.
};

std::string encode(const Record& record);
std::string encode(const Task& task);
std::string encode(const Report& report);
/// Nothing if it is damaged.
std::optional<Record> decodeRecord(const std::string& text);
Task decodeTask(const std::string& text);
Report decodeReport(const std::string& text);

/// Whether it names an entry of a folder, and leads nowhere else.
bool isPlainName(std::string_view name);

}  // namespace vxs::app::batch
