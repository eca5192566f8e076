#include "volume/io/zip/zip.hpp"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <zip.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "volume/core/text.hpp"
#include "volume/io/files/archive.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

namespace fs = std::filesystem;

struct Entry {
  zip_uint64_t index = 0;
  Path name;  ///< A relative path without `..`.
  std::uint64_t bytes = 0;
};

/// Prevents path traversal by dropping `..` from an entry's name. Backslashes also separate parts.
Path safeName(std::string_view stored) {
  Path name;
  for (const std::string_view part : split(stored, "/\\")) {
    if (!part.empty() && part != "." && part != "..") name /= part;
  }
  return name;
}

std::vector<Entry> filesOf(const Path& path) {
  const ZipHandle archive = openArchive(path);
  limits::requireFileCountWithinLimit(path, zip_get_num_entries(archive.get(), 0));
  std::vector<Entry> entries;
  std::set<Path> taken;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t status;
    if (zip_stat_index(archive.get(), i, 0, &status) != 0)
      throw FileError(path, zip_strerror(archive.get()));
    const std::string_view stored = status.name;
    Path name = safeName(stored);
    if (name.empty() || stored.ends_with('/') || stored.ends_with('\\') ||
        *name.begin() == "__MACOSX")
      continue;
    if (status.encryption_method != ZIP_EM_NONE)
      throw FileError(path, "the zip archive has a password; unpack it first");
    while (!taken.insert(name).second) name += fmt::format(".{}", i);  // a zip may repeat a name
    entries.push_back({status.index, std::move(name), status.size});
  }
  return entries;
}

/// A temporary folder that holds an archive's unpacked files, and is removed on destruction.
class UnpackedArchive {
 public:
  explicit UnpackedArchive(Path archive) : archive_(std::move(archive)) {
    const char* chosen = std::getenv("TMPDIR");
    const Path parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    std::string name = fs::absolute(parent) / "voxelsmith-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw FileError(archive_, fmt::format("cannot unpack into {}", displayName(parent)), errno);
    folder_ = name;
  }
  UnpackedArchive(const UnpackedArchive&) = delete;
  UnpackedArchive& operator=(const UnpackedArchive&) = delete;
  ~UnpackedArchive() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  const Path& archive() const { return archive_; }
  const Path& folder() const { return folder_; }

  void fill(Progress& progress) const {
    const std::vector<Entry> entries = filesOf(archive_);
    double total = 1;
    for (const Entry& entry : entries) total += static_cast<double>(entry.bytes);
    const auto bytes = static_cast<std::uint64_t>(std::min(total, 1e19));
    limits::requirePlausibleSize(archive_, InputFile(archive_).size(), true, bytes);
    if (const auto freeBytes = fs::space(folder_).available; bytes > freeBytes) {
      throw FileError(
          archive_, fmt::format("it unpacks to {}, and {} has {} free; set TMPDIR to a larger disk",
                                formatBytes(bytes), displayName(folder_.parent_path()),
                                formatBytes(freeBytes)));
    }
    // One handle cannot serve two threads.
    tbb::enumerable_thread_specific<ZipHandle> handles([&] { return openArchive(archive_); });
    tbb::parallel_for(std::size_t{0}, entries.size(), [&](std::size_t i) {
      unpack(*handles.local(), entries[i], total, progress);
    });
  }

  /// Throws if a volume's header names a data file outside the unpacked folder.
  void requireInside(const VolumeHeader& header) const {
    for (const Path& file : header.files) {
      if (*file.lexically_normal().lexically_relative(folder_.lexically_normal()).begin() == "..")
        throw FileError(archive_, "a header in it names a file outside it");
    }
  }

  /// Calls a function, and replaces the temporary folder with the archive's name in its errors.
  template <typename Function>
  auto withArchiveNames(const Function& function) const {
    try {
      return function();
    } catch (const FileError& error) {
      std::string message = error.what();
      if (const std::string prefix = displayName(folder_); message.starts_with(prefix))
        message.replace(0, prefix.size(), displayName(archive_));
      throw Error(message);
    }
  }

 private:
  void unpack(zip_t& archive, const Entry& entry, double total, Progress& progress) const {
    const auto fail = [&](const char* cause) {
      throw FileError(archive_ / entry.name, fmt::format("cannot be unpacked: {}", cause));
    };
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> in(
        zip_fopen_index(&archive, entry.index, 0), zip_fclose);
    if (!in) fail(zip_strerror(&archive));
    const Path target = folder_ / entry.name;
    std::error_code ignored;  // a failure here is reported when the file is created
    fs::create_directories(target.parent_path(), ignored);
    NewFile out(target, target);
    std::vector<std::byte> buffer(std::min<std::uint64_t>(entry.bytes + 1, 1 << 20));
    for (std::uint64_t done = 0;;) {
      const zip_int64_t count = zip_fread(in.get(), buffer.data(), buffer.size());
      if (count < 0) fail(zip_file_strerror(in.get()));
      if (count == 0) return out.close(false);
      done += count;
      if (done > entry.bytes) fail("it is longer than the archive says");
      out.write(std::span(buffer).first(count));
      progress.advance(static_cast<double>(count) / total);
    }
  }

  Path archive_;
  Path folder_;
};

class UnpackedReader final : public VolumeReader {
 public:
  UnpackedReader(std::shared_ptr<const UnpackedArchive> files, std::shared_ptr<VolumeReader> inner)
      : VolumeReader(headerIn(*files, inner->header())),
        files_(std::move(files)),
        inner_(std::move(inner)) {
    files_->requireInside(inner_->header());
  }

  void read(Slices slices, std::span<std::byte> out) override {
    files_->withArchiveNames([&] { inner_->read(slices, out); });
  }
  void readBox(const Box& box, std::span<std::byte> out) override {
    files_->withArchiveNames([&] { inner_->readBox(box, out); });
  }
  void ignoreDefect() override {
    inner_->ignoreDefect();
    if (!inner_->header().defect) VolumeReader::ignoreDefect();
  }
  void requireEnd() override {
    files_->withArchiveNames([&] { inner_->requireEnd(); });
  }

  std::size_t bufferBytes() const override { return inner_->bufferBytes(); }
  std::vector<std::string> noticesAfterReading() const override {
    return inner_->noticesAfterReading();
  }
  std::shared_ptr<const dicom::Origin> dicomOrigin() const override {
    return files_->withArchiveNames([&] { return inner_->dicomOrigin(); });
  }
  VolumeReaders coarserLevels() const override {
    VolumeReaders levels = inner_->coarserLevels();
    for (auto& level : levels) level = std::make_shared<UnpackedReader>(files_, level);
    return levels;
  }

 private:
  static VolumeHeader headerIn(const UnpackedArchive& files, VolumeHeader header) {
    header.files = {files.archive()};
    if (auto& defect = header.defect)
      defect->file = files.archive() / defect->file.lexically_relative(files.folder());
    return header;
  }

  std::shared_ptr<const UnpackedArchive> files_;
  std::shared_ptr<VolumeReader> inner_;
};

}  // namespace

bool hasZipSignature(std::string_view head) {
  return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06");
}

VolumeReaders openZip(const Path& path, const Search& search) {
  const auto files = std::make_shared<const UnpackedArchive>(path);
  files->fill(search.progress);
  search.progress.restart();
  const auto keepingFiles = [&](VolumeReaders volumes) {
    for (auto& volume : volumes) volume = std::make_shared<UnpackedReader>(files, volume);
    return volumes;
  };
  PartialResultsCallback report;
  if (search.soFar)
    report = [&](const VolumeReaders& volumes) { search.soFar(keepingFiles(volumes)); };
  return keepingFiles(
      files->withArchiveNames([&] { return search.openFolder(files->folder(), report); }));
}

Format zipFormat() {
  return {.name = "zip",
          .otherSuffixes = {".zip", ".npz"},
          .hasSignature = hasZipSignature,
          .open = openZip,
          .reads =
              "A zip is read like the folder that it contains. The zip is unpacked into `TMPDIR` "
              "(or `/tmp`) while in use.",
          .refuses = "Password-protected zips, and zips that do not fit on the temporary disk."};
}

}  // namespace vxs
