#pragma once

#include <functional>
#include <vector>

#include "volume/io/output/new_file.hpp"

// Outputs under their hidden names. Only `OutputFiles` installs them.
namespace vxs {

/// The place that writing to `path` should change: a link's target, not the link.
Path resolvedTarget(const Path& path);

/// Throws a `FileError` if `path` or anything below it is write-protected. A rename would replace
/// it all the same, as that needs only the right to write to its folder.
void requireUnprotected(const Path& path);

/// Destroying one removes all that is hidden: its own contents or, once installed, the old ones.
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
  virtual void takeBack() = 0;

 private:
  Path name_;
  Path target_;
};

class StagedFile final : public Staged {
 public:
  /// It waits in the folder `waitingRoom`, which is on the same disk.
  StagedFile(const Path& destination, const Path& waitingRoom);
  ~StagedFile() override;

  ByteSink& contents() { return file_; }

  void close() override;
  void install() override;
  void takeBack() override;

 private:
  Path temporary_;
  Path backup_;
  NewFile file_;
  bool replaces_ = false;
  bool installed_ = false;
};

/// A set of files in a folder. A new folder appears whole. In one that exists, they take the place
/// of the files that `isEarlierOutput`, and all else stays.
class StagedFolder final : public Staged {
 public:
  using Filter = std::function<bool(const Path&)>;

  StagedFolder(const Path& destination, Filter isEarlierOutput);
  ~StagedFolder() override;

  bool wouldReplace(const Path& file) const { return isEarlierOutput_(file); }
  bool exists() const { return exists_; }
  /// Thread-safe. The name must be one that `isEarlierOutput`.
  void add(const Path& file, const std::function<void(ByteSink&)>& fill) const;

  void close() override { requireReplaceable(); }
  void install() override;
  void takeBack() override;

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

/// A folder with subfolders, which appears whole, and takes the place of all of an earlier one.
class StagedTree final : public Staged {
 public:
  /// Of the folders that exist, only an empty one or one of this kind is replaced.
  struct Kind {
    std::string_view name;  ///< With its article.
    bool (*matches)(const Path& folder);
  };

  StagedTree(const Path& destination, Kind kind);
  ~StagedTree() override;

  /// Whether a second writer has claimed it.
  bool isShared() const { return shared_; }
  void share() { shared_ = true; }
  /// Thread-safe. Makes the folders on the way to `file`.
  void add(const Path& file, std::span<const std::byte> contents) const;

  void close() override;
  void install() override;
  void takeBack() override;

 private:
  /// Throws if what is there may not be replaced.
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
