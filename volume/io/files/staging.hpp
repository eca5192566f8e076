#pragma once

#include <functional>
#include <vector>

#include "volume/io/files/new_file.hpp"

// Outputs are staged under hidden names, and renamed into place only by `OutputFiles`.
namespace vxs {

/// The place that writing to `path` should change: a link's target, not the link.
Path resolvedTarget(const Path& path);

/// Throws a `FileError` if `path` or anything below it is write-protected. A rename would replace
/// it all the same, as that needs only the right to write to its folder.
void requireUnprotected(const Path& path);

/// A staged output. Its destructor removes the hidden data: the new, or once installed the old.
class Staged {
 public:
  explicit Staged(const Path& destination)
      : name_(destination), target_(resolvedTarget(destination)) {}
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;
  virtual ~Staged() = default;

  const Path& name() const { return name_; }
  const Path& target() const { return target_; }

  virtual void close() = 0;
  virtual void install() = 0;
  /// Undoes as much of `install` as has happened.
  virtual void rollBack() = 0;

 private:
  Path name_;
  Path target_;
};

class StagedFile final : public Staged {
 public:
  /// Stages the file in the folder `stagingFolder`, which must be on the destination's file system.
  StagedFile(const Path& destination, const Path& stagingFolder);
  ~StagedFile() override;

  NewFile& contents() { return file_; }

  void close() override;
  void install() override;
  void rollBack() override;

 private:
  Path temporary_;
  Path backup_;
  NewFile file_;
  bool replaces_ = false;
  bool installed_ = false;
};

/// Stages a set of files in a folder. A new folder appears atomically. In an existing folder, the
/// new files replace those that match `isEarlierOutput`, and all else stays.
class StagedFolder final : public Staged {
 public:
  using Filter = std::function<bool(const Path&)>;

  StagedFolder(const Path& destination, Filter isEarlierOutput);
  ~StagedFolder() override;

  bool wouldReplace(const Path& file) const { return isEarlierOutput_(file); }
  bool exists() const { return exists_; }
  /// Writes one file, whose name must match `isEarlierOutput`. Thread-safe.
  void add(const Path& file, const std::function<void(ByteSink&)>& fill) const;

  void close() override { requireReplaceable(); }
  void install() override;
  void rollBack() override;

 private:
  void requireReplaceable() const;
  std::vector<Path> outputsIn(const Path& folder) const;
  void makeFolder(const Path& path) const;
  void move(const Path& from, const Path& to);

  Filter isEarlierOutput_;
  bool exists_;
  bool replaces_;
  Path temporary_;
  std::vector<std::pair<Path, Path>> moves_;
};

/// Stages a folder with subfolders, which appears atomically and wholly replaces an earlier one.
class StagedTree final : public Staged {
 public:
  /// Identifies the kind of existing folder that may be replaced, besides an empty one.
  struct Kind {
    std::string_view name;  ///< The kind's name in messages, such as "a Zarr store".
    bool (*matches)(const Path& folder);
  };

  StagedTree(const Path& destination, Kind kind);
  ~StagedTree() override;

  /// Whether a second writer also writes into this tree.
  bool isShared() const { return shared_; }
  void share() { shared_ = true; }
  /// Writes one file, creating its parent folders. Thread-safe.
  void add(const Path& file, std::span<const std::byte> contents) const;

  void close() override;
  void install() override;
  void rollBack() override;

 private:
  /// Whether the target exists. Throws if it exists and may not be replaced.
  bool replaces() const;
  /// Swaps the hidden folder and the target. Returns 0 or an `errno`.
  int exchange() const;

  Kind kind_;
  Path temporary_;
  bool shared_ = false;
  bool replaces_ = false;
  bool installed_ = false;
};

}  // namespace vxs
