#include "volume/io/hdf5/objects.hpp"

#include <fmt/format.h>

#include <mutex>

#include "volume/io/files/limits.hpp"
#include "volume/io/hdf5/hdf5.hpp"

namespace vxs::hdf5 {
namespace {

/// An attribute that is small enough to read, with its type and its number of values.
struct Attribute {
  Attribute(hid_t owner, const char* name)
      : handle(H5Aexists(owner, name) > 0 ? H5Aopen(owner, name, H5P_DEFAULT) : -1) {
    if (!handle) return;
    type = Handle(H5Aget_type(handle.id()));
    const hssize_t points = H5Sget_simple_extent_npoints(Handle(H5Aget_space(handle.id())).id());
    if (points > 0 &&
        static_cast<double>(points) * static_cast<double>(H5Tget_size(type.id())) <=
            limits::kHeaderBytes &&
        points < static_cast<hssize_t>(limits::kHeaderBytes))
      count = points;
  }

  bool is(H5T_class_t kind) const { return count > 0 && H5Tget_class(type.id()) == kind; }

  Handle handle;
  Handle type;
  std::size_t count = 0;
};

}  // namespace

void setUp() {
  static std::once_flag once;
  std::call_once(once, [] {
    H5dont_atexit();
    H5PLset_loading_state(0);
  });
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

bool hasSoundBitFields(hid_t type) {
  constexpr std::size_t kMostBits = 128;
  const std::size_t bits = 8 * H5Tget_size(type);
  const auto fits = [&](std::size_t start, std::size_t length) {
    return length > 0 && start < bits && length <= bits - start;
  };
  if (bits > kMostBits || !fits(H5Tget_offset(type), H5Tget_precision(type))) return false;
  if (H5Tget_class(type) != H5T_FLOAT) return true;
  std::size_t sign = 0;
  std::size_t exponent = 0;
  std::size_t exponentBits = 0;
  std::size_t mantissa = 0;
  std::size_t mantissaBits = 0;
  return H5Tget_fields(type, &sign, &exponent, &exponentBits, &mantissa, &mantissaBits) >= 0 &&
         fits(sign, 1) && fits(exponent, exponentBits) && fits(mantissa, mantissaBits);
}

Object::Object(const Path& file) : file_(file) {
  setUp();
  const InputFile readable(file);  // throws the plainer error for a missing file
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  if (H5Pset_driver(access.id(), guardedDriver(file), nullptr) < 0) fail();
  H5Pset_file_locking(access.id(), /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access.id()));
  if (opened) handle_ = Handle(H5Oopen(opened.id(), "/", H5P_DEFAULT));
  if (!handle_) fail();
}

std::optional<Object> Object::find(const std::string& path) const {
  const Handle access(H5Pcreate(H5P_LINK_ACCESS));
  const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t,
                         void*) -> herr_t { return -1; };
  if (H5Pset_elink_cb(access.id(), refuse, nullptr) < 0) fail();
  const Handle found(H5Oopen(id(), path.c_str(), access.id()));
  if (!found) return std::nullopt;
  return Object(file_, name_ + "/" + path, found);
}

std::vector<double> Object::numbers(const char* attribute) const {
  const Attribute found(id(), attribute);
  std::vector<double> values(found.is(H5T_INTEGER) || found.is(H5T_FLOAT) ? found.count : 0);
  if (values.empty()) return values;
  if (!hasSoundBitFields(found.type.id()))
    throw FileError(
        file_,
        fmt::format("the HDF5 file is damaged (the number type of {} is impossible)", attribute));
  if (H5Aread(found.handle.id(), H5T_NATIVE_DOUBLE, values.data()) < 0) fail();
  return values;
}

std::vector<std::string> Object::texts(const char* attribute) const {
  const Attribute found(id(), attribute);
  std::vector<std::string> values;
  if (!found.is(H5T_STRING)) return values;
  if (H5Tis_variable_str(found.type.id()) > 0)
    return readHeapStrings(*this, found.handle.id(), found.count);
  const std::size_t length = H5Tget_size(found.type.id());
  std::vector<char> all(found.count * length + 1);
  if (H5Aread(found.handle.id(), found.type.id(), all.data()) < 0) fail();
  for (std::size_t i = 0; i < found.count; ++i)
    values.emplace_back(trim({&all[i * length], strnlen(&all[i * length], length)}));
  return values;
}

std::string Object::text(const char* attribute) const {
  return fmt::format("{}", fmt::join(texts(attribute), ","));
}

Object::Addressing Object::addressing() const {
  const Handle creation(H5Fget_create_plist(Handle(H5Iget_file_id(id())).id()));
  Addressing found;
  if (H5Pget_sizes(creation.id(), &found.addressBytes, &found.lengthBytes) < 0 ||
      H5Pget_userblock(creation.id(), &found.base) < 0)
    fail();
  return found;
}

void Object::fail() const {
  std::string cause;
  const auto take = [](unsigned /*depth*/, const H5E_error2_t* error, void* data) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(data) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, take, &cause);
  throw FileError(file_,
                  fmt::format("the HDF5 file is truncated or damaged ({:.100})", printable(cause)));
}

}  // namespace vxs::hdf5
