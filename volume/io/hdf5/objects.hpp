#pragma once

#include <hdf5.h>

#include <optional>
#include <vector>

#include "volume/io/files/input_file.hpp"

namespace vxs::hdf5 {

/// Owns one of the library's identifiers, and is empty if the call that made it failed.
class Handle {
 public:
  explicit Handle(hid_t id = -1) : id_(id) {}
  Handle(const Handle& other) : id_(other.id_) {
    if (*this) H5Iinc_ref(id_);
  }
  Handle& operator=(Handle other) {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (*this) H5Idec_ref(id_);
  }

  explicit operator bool() const { return id_ >= 0; }
  hid_t id() const { return id_; }

 private:
  hid_t id_;
};

/// Keeps the library from printing errors and from loading plugins. Each thread must call it first.
void setUp();

/// Whether each field of an integer or floating-point type has some bits, all within the type. The
/// library converts numbers without checking that.
bool hasSoundBitFields(hid_t type);

inline bool hasSignature(std::string_view head) { return head.starts_with("\x89HDF\r\n\x1A\n"); }

/// A group or a dataset. It keeps its file open. No function here follows a link to another file.
class Object {
 public:
  const Path& file() const { return file_; }
  const std::string& name() const { return name_; }
  hid_t id() const { return handle_.id(); }
  bool isDataset() const { return H5Iget_type(id()) == H5I_DATASET; }

  /// The object at a path below this group, if there is one in the same file.
  std::optional<Object> find(const std::string& path) const;

  /// The values of an attribute; none if it is absent or of the other kind.
  std::vector<double> numbers(const char* attribute) const;
  std::vector<std::string> texts(const char* attribute) const;
  std::string text(const char* attribute) const;

  /// How the file stores its own addresses, for the parts that are read without the library.
  struct Addressing {
    hsize_t base = 0;
    std::size_t addressBytes = 0;
    std::size_t lengthBytes = 0;
  };
  Addressing addressing() const;

  /// Throws a `FileError` with the library's last error.
  [[noreturn]] void fail() const;

 private:
  friend struct File;

  /// Opens a file's root group.
  explicit Object(const Path& file);
  Object(Path file, std::string name, const Handle& handle)
      : file_(std::move(file)), name_(std::move(name)), handle_(handle) {}

  Path file_;
  std::string name_;
  Handle handle_;
};

/// An open file, all of whose object headers are safe for the library to decode.
struct File {
  /// Throws a `FileError`.
  explicit File(const Path& path);

  Object root;
  std::vector<std::string> paths;  ///< Of all objects below the root, each once.
  bool hasExternalLinks = false;
};

/// The default file driver, guarded against damage that would crash the library. The library shows
/// a driver's functions only through an open file, so the first call needs one that can be read.
hid_t guardedDriver(const Path& anyFile);
/// Reads the chunk at `start` as it is stored, and returns the mask of the filters that it skipped.
/// Returns nothing unless it fills `out` exactly. The library's own call takes no buffer size, and
/// trusts a length in the index that, for a chunk without filters, it does not report.
std::optional<std::uint32_t> readStoredChunk(const Object& dataset, std::span<const hsize_t> start,
                                             std::span<std::byte> out);
/// Throws a `FileError` if the object header at `address` has damage that would crash the library.
void requireSoundHeader(InputFile& file, const Object::Addressing& sizes, std::uint64_t address);
/// Reads an attribute of `count` strings of variable length; none if they are too long.
std::vector<std::string> readHeapStrings(const Object& owner, hid_t attribute, std::size_t count);

}  // namespace vxs::hdf5
