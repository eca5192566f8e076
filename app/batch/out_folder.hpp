#pragma once

#include "app/batch/owned_table.hpp"
#include "app/batch/task.hpp"
#include "volume/core/progress.hpp"

namespace vxs::app::batch {

/// An output would replace a file that the batch did not write, or that has changed since.
class FileInTheWay : public FileError {
 public:
  using FileError::FileError;
};

/// The folder of `--out`. Beside the table and a folder for each input it holds `.batch/`, with a
/// lock and each input's record. Wherever a run is killed, the records name all that it has put in
/// view, and call nothing done that is not. Records name their inputs, so an anonymous batch keeps
/// them in its key folder.
class OutFolder {
 public:
  static constexpr std::string_view kTableName = "results.csv";

  /// A hidden folder in which one input's outputs are written. It lies as deep as their own, so
  /// relative paths in them stay true. Destroying it removes what is still in it.
  class Draft {
   public:
    Draft(const OutFolder& out, std::size_t row);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    const Path& path() const { return path_; }

   private:
    Path path_;
  };

  /// Touches nothing yet. A `keyFolder` makes the batch anonymous.
  explicit OutFolder(Path path, Path keyFolder = {})
      : path_(std::move(path)), keyFolder_(std::move(keyFolder)) {}
  OutFolder(const OutFolder&) = delete;
  OutFolder& operator=(const OutFolder&) = delete;
  ~OutFolder();

  const Path& path() const { return path_; }
  bool isAnonymous() const { return !keyFolder_.empty(); }
  const Path& keyFolder() const { return keyFolder_; }
  OwnedTable table() const { return {path_ / kTableName, state()}; }
  /// Of an anonymous batch: which input each folder is of.
  OwnedTable key() const { return {keyFolder_ / "key.csv", recordFolder()}; }
  Path draftPath(std::size_t row) const;
  bool wasUsed() const;
  /// Those that can be read, by their folders' names.
  std::vector<Record> records() const;

  /// For the leader: makes the folder, locks it, and clears what a killed run has left. Throws if
  /// any rank of another batch still has it.
  void claim();
  /// For the other ranks, once the leader has claimed it.
  void join();

  void save(const Record& record) const;
  /// Whether the outputs are as they were written.
  bool holdsOutputsOf(const Record& record, const Progress& progress) const;
  /// Puts the draft's contents in place of the record's outputs, and saves it. If one of them may
  /// not be replaced, nothing is, and it throws a `FileInTheWay`.
  void install(const Draft& draft, Record& record) const;
  /// Removes the record's outputs that are as they were written, and saves it.
  void withdraw(Record& record) const;

 private:
  Path state() const { return path_ / ".batch"; }
  Path recordFolder() const { return isAnonymous() ? keyFolder_ / ".batch" : state(); }
  /// Throws a `UsageError` if earlier runs were anonymous and this one is not, or the reverse.
  void requireSameAnonymity() const;
  /// 0, or an `errno`.
  int lock(short kind);
  /// Throws a `FileInTheWay` unless this output is absent, is as the batch wrote it, or has the
  /// checksum of its `replacement`.
  void requireReplaceable(const Record& record, const std::string& name,
                          const std::string& replacement = {}) const;

  void removeOutputs(Record& record) const;

  Path path_;
  Path keyFolder_;
  int lock_ = -1;
};

}  // namespace vxs::app::batch
