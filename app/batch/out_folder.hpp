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

/// The folder of `--out`. It holds the table, a folder per input, and `.batch/` with a lock and
/// each input's record. Even after a kill, the records list every installed output and mark no
/// unfinished task as done. Records name their inputs, so an anonymous batch keeps them in its key
/// folder.
class OutFolder {
 public:
  static constexpr std::string_view kTableName = "results.csv";

  /// A hidden staging folder for one input's outputs. It is at the same depth as their final
  /// folder, so relative paths in them stay valid. The destructor removes whatever is left in it.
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

  /// Does not touch the disk. A non-empty `keyFolder` makes the batch anonymous.
  explicit OutFolder(Path path, Path keyFolder = {})
      : path_(std::move(path)), keyFolder_(std::move(keyFolder)) {}
  OutFolder(const OutFolder&) = delete;
  OutFolder& operator=(const OutFolder&) = delete;
  ~OutFolder();

  const Path& path() const { return path_; }
  bool isAnonymous() const { return !keyFolder_.empty(); }
  const Path& keyFolder() const { return keyFolder_; }
  OwnedTable table(const Path& name = kTableName) const { return {path_ / name, state()}; }
  /// Returns the table that maps an anonymous batch's folders to their inputs.
  OwnedTable key() const { return {keyFolder_ / "key.csv", recordFolder()}; }
  Path draftPath(std::size_t row) const;
  bool wasUsed() const;
  /// Returns the readable records of earlier runs, sorted by folder name.
  std::vector<Record> records() const;

  /// Rank 0 calls this to create and lock the folder, and to clean up after a killed run. It throws
  /// if any rank of another batch still holds the lock.
  void claim();
  /// The other ranks call this to share the folder's lock, once rank 0 has called `claim`.
  void join();

  void save(const Record& record) const;
  /// Whether the record's outputs still have the sizes and times that they were written with.
  bool holdsOutputsOf(const Record& record, const Progress& progress) const;
  /// Replaces the record's outputs with the draft's files, and saves the record. If any output must
  /// not be replaced, it changes nothing and throws a `FileInTheWay`.
  void install(const Draft& draft, Record& record) const;
  /// Removes the record's outputs, except those modified since, and saves the record.
  void withdraw(Record& record) const;

 private:
  Path state() const { return path_ / ".batch"; }
  Path recordFolder() const { return isAnonymous() ? keyFolder_ / ".batch" : state(); }
  /// Throws a `UsageError` if earlier runs were anonymous and this one is not, or the reverse.
  void requireSameAnonymity() const;
  /// Tries to take a lock of `kind` (`F_RDLCK` or `F_WRLCK`). Returns 0 or an `errno`.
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
