#include "volume/io/minc/netcdf.hpp"

#include "volume/core/grid.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/model/host_volume.hpp"

namespace vxs {
namespace {

std::vector<double> numbersIn(std::vector<std::byte> bytes, const StoredType& stored) {
  toSamples(bytes, stored);
  return withSampleType(stored.type, [&]<typename Sample>(Sample) {
    const auto samples = spanOf<Sample>(std::span(bytes));
    return std::vector<double>(samples.begin(), samples.end());
  });
}

/// Reads the header's big-endian fields in order.
class NetCdfParser {
 public:
  explicit NetCdfParser(ByteSource& source) : source_(source) {}

  [[noreturn]] void fail() const {
    throw FileError(source_.path(), "its NetCDF header is damaged");
  }

  /// Each field is padded to a multiple of four bytes.
  std::vector<std::byte> bytes(std::uint64_t count) {
    if (next_ + count > limits::kTextBytes) fail();
    source_.requireLength(next_ + count);
    std::vector<std::byte> field(count);
    source_.read(next_, field);
    next_ += (count + 3) / 4 * 4;
    return field;
  }

  std::uint64_t integer() {
    return static_cast<std::uint64_t>(
        numbersIn(bytes(4), StoredType{SampleType::Uint32}.inOrder(std::endian::big)).front());
  }

  std::string text() {
    const std::vector<std::byte> field = bytes(integer());
    const std::string all(reinterpret_cast<const char*>(field.data()), field.size());
    return all.substr(0, all.find('\0'));
  }

  /// Skips a list's tag, and returns its length.
  std::uint64_t list() {
    integer();
    const std::uint64_t length = integer();
    if (length > kMaxSide) fail();
    return length;
  }

  StoredType typeOf(std::uint64_t code) const {
    using enum SampleType;
    constexpr std::array kTypes{Int8, Uint8, Int16, Int32, Float32, Float64};
    if (code < 1 || code > kTypes.size()) fail();
    return StoredType{kTypes.at(code - 1)}.inOrder(std::endian::big);
  }

  void readAttributes(NetCdfFile::Variable& owner) {
    constexpr std::uint64_t kCharacters = 2;
    for (std::uint64_t left = list(); left > 0; --left) {
      const std::string name = text();
      if (const std::uint64_t code = integer(); code == kCharacters) {
        owner.texts[name] = text();
      } else {
        owner.numbers[name] = numbersIn(bytes(integer() * typeOf(code).bytes()), typeOf(code));
      }
    }
  }

 private:
  ByteSource& source_;
  std::uint64_t next_ = 0;
};

}  // namespace

NetCdfFile::NetCdfFile(std::shared_ptr<ByteSource> bytes) : source(std::move(bytes)) {
  constexpr std::uint64_t kMagic = 0x43444600;  // "CDF", and then the version
  NetCdfParser parser(*source);
  const std::uint64_t version = parser.integer() - kMagic;
  if (version != 1 && version != 2)
    throw FileError(source->path(), "not a MINC file: it is neither NetCDF nor plain HDF5");
  parser.integer();  // the number of records
  std::vector<std::pair<std::string, std::int64_t>> dimensions(parser.list());
  for (auto& [name, length] : dimensions) {
    name = parser.text();
    length = static_cast<std::int64_t>(parser.integer());
  }
  Variable global;
  parser.readAttributes(global);
  for (std::uint64_t left = parser.list(); left > 0; --left) {
    Variable& variable = variables[parser.text()] = {};
    for (std::uint64_t rank = parser.integer(); rank > 0; --rank) {
      const std::uint64_t index = parser.integer();
      if (index >= dimensions.size() || rank > 32) parser.fail();
      variable.dimensions.push_back(dimensions[index].first.substr(0, 64));
      variable.shape.push_back(dimensions[index].second);
    }
    parser.readAttributes(variable);
    variable.stored = parser.typeOf(parser.integer());
    parser.integer();  // the variable's size, which overflows for large ones
    for (std::uint64_t word = 0; word < version; ++word)
      variable.offset = variable.offset << 32 | parser.integer();
    if (variable.offset >> 62 != 0) parser.fail();
  }
}

std::vector<double> NetCdfFile::valuesOf(const Variable& variable) const {
  double count = 1;
  for (const std::int64_t length : variable.shape) count *= static_cast<double>(length);
  if (count > limits::kSlices) return {};
  std::vector<std::byte> bytes(static_cast<std::size_t>(count) * variable.stored.bytes());
  source->read(variable.offset, bytes);
  return numbersIn(std::move(bytes), variable.stored);
}

}  // namespace vxs
