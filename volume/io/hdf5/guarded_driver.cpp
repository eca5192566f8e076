#include <algorithm>
#include <string_view>

#include "volume/io/hdf5/objects.hpp"

namespace vxs::hdf5 {
namespace {

decltype(H5FD_class_t::read) defaultRead = nullptr;

/// The size of the buffer into which this thread is reading a stored chunk, if it is.
thread_local std::optional<std::size_t> chunkBufferBytes;

/// Leaves out the metadata accumulator, which only speeds up writing. HDF5 1.10 marks an empty one
/// with the undefined address, and so reads from a null pointer if a file holds that address.
constexpr auto queryFeatures = [](const H5FD_t* /*file*/, auto* features) -> herr_t {
  *features = H5FD_FEAT_DATA_SIEVE;
  return 0;
};

/// Whether `block` starts a local heap whose length is within 2^16 of 2^64. The library adds the
/// sizes of headers to that length, and then copies all of it into a buffer of the wrapped size.
bool isEndlessHeap(std::string_view block) {
  constexpr std::size_t kLengthAt = 8;
  return block.starts_with("HEAP") && block.size() >= kLengthAt + 8 &&
         std::ranges::count(block.substr(kLengthAt + 2, 6), '\xFF') == 6;
}

herr_t readChecked(H5FD_t* file, H5FD_mem_t kind, hid_t transfer, haddr_t address, std::size_t size,
                   void* block) {
  if (kind == H5FD_MEM_DRAW && chunkBufferBytes.value_or(size) != size) return -1;
  if (defaultRead(file, kind, transfer, address, size, block) < 0) return -1;
  return kind == H5FD_MEM_LHEAP && isEndlessHeap({static_cast<const char*>(block), size}) ? -1 : 0;
}

hid_t registerDriver(const Path& anyFile) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5FD_t* const opened = H5FDopen(anyFile.c_str(), H5F_ACC_RDONLY, access.id(), HADDR_UNDEF);
  if (opened == nullptr) throw FileError(anyFile, "the HDF5 library cannot open it");
  H5FD_class_t driver = *opened->cls;
  H5FDclose(opened);
  defaultRead = driver.read;
  driver.read = readChecked;
  driver.query = queryFeatures;
  return H5FDregister(&driver);
}

}  // namespace

hid_t guardedDriver(const Path& anyFile) {
  static const hid_t driver = registerDriver(anyFile);
  return driver;
}

std::optional<std::uint32_t> readStoredChunk(const Object& dataset, std::span<const hsize_t> start,
                                             std::span<std::byte> out) {
  std::uint32_t skipped = 0;
  chunkBufferBytes = out.size();
  const herr_t status =
      H5Dread_chunk(dataset.id(), H5P_DEFAULT, start.data(), &skipped, out.data());
  chunkBufferBytes.reset();
  return status < 0 ? std::nullopt : std::optional(skipped);
}

}  // namespace vxs::hdf5
