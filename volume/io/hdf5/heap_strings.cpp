// Reads strings of variable length from the global heap. The library would loop for ever on a heap
// that is damaged.

#include <bit>
#include <mutex>
#include "volume/io/files/limits.hpp"
#include "volume/io/hdf5/objects.hpp"

namespace vxs::hdf5 {
namespace {

/// A conversion that leaves each string's record as the file has it.
herr_t keepRecords(hid_t /*from*/, hid_t /*to*/, H5T_cdata_t* data, std::size_t /*count*/,
                   std::size_t /*stride*/, std::size_t /*otherStride*/, void* /*values*/,
                   void* /*other*/, hid_t /*transfer*/) {
  data->need_bkg = H5T_BKG_NO;
  return 0;
}

struct __attribute__((packed)) StringRecord {
  std::uint32_t length;
  std::uint64_t collection;
  std::uint32_t object;
};

/// The head of a collection, or of an object in it. An object's number is in the first two bytes.
struct HeapHead {
  std::array<char, 8> start;
  std::uint64_t bytes;
};

std::string stringAt(InputFile& file, std::uint64_t base, StringRecord record) {
  if (record.length == 0) return {};
  const auto headAt = [&](std::uint64_t offset) {
    HeapHead head{};
    file.read(offset, std::as_writable_bytes(std::span(&head, 1)));
    return head;
  };
  const std::uint64_t address = record.collection;  // a reference to it would be misaligned
  const std::uint64_t first = base + std::min<std::uint64_t>(address, file.size());
  const HeapHead collection = headAt(first);
  const std::uint64_t end = std::string_view(collection.start.data(), 4) == "GCOL"
                                ? first + std::min(collection.bytes, file.size())
                                : 0;
  for (std::uint64_t at = first + sizeof(HeapHead); at < end;) {
    const HeapHead object = headAt(at);
    const auto number = std::bit_cast<std::array<std::uint16_t, 4>>(object.start)[0];
    if (number == 0 || object.bytes > end - at) break;
    if (number == record.object && record.length <= object.bytes) {
      std::string text(std::min<std::size_t>(record.length, limits::kHeaderBytes), '\0');
      file.read(at + sizeof(HeapHead), std::as_writable_bytes(std::span(text)));
      return text;
    }
    at += sizeof(HeapHead) + (object.bytes + 7) / 8 * 8;
  }
  throw FileError(file.path(),
                  "the HDF5 file is truncated or damaged (a string is not in its heap)");
}

}  // namespace

std::vector<std::string> readHeapStrings(const Object& owner, hid_t attribute, std::size_t count) {
  const Handle opaque(H5Tcreate(H5T_OPAQUE, sizeof(StringRecord)));
  static std::once_flag once;
  std::call_once(once, [&] {
    H5Tregister(H5T_PERS_SOFT, "string records", Handle(H5Tvlen_create(H5T_NATIVE_CHAR)).id(),
                opaque.id(), keepRecords);
  });
  const auto [base, addressBytes, lengthBytes] = owner.addressing();
  if (addressBytes != sizeof(std::uint64_t) || lengthBytes != sizeof(std::uint64_t))
    throw FileError(owner.file(), "the HDF5 file has short addresses; copy it with h5repack");
  std::vector<StringRecord> records(count);
  if (H5Aread(attribute, opaque.id(), records.data()) < 0) owner.fail();
  InputFile file(owner.file());
  std::vector<std::string> strings;
  for (std::size_t bytes = 0; const StringRecord record : records) {
    bytes += strings.emplace_back(stringAt(file, base, record)).size();
    if (bytes > limits::kHeaderBytes) return {};
  }
  return strings;
}

}  // namespace vxs::hdf5
