#include "volume/io/zarr/array.hpp"

#include <fmt/core.h>

#include <charconv>
#include <numeric>
#include <utility>

#include "volume/io/zarr/node.hpp"

namespace vxs::zarr {
namespace {

constexpr std::int64_t kLongestSide = std::int64_t{1} << 40;
/// The largest chunk that Blosc can handle, in bytes.
constexpr std::int64_t kMaxChunkBytes = (std::int64_t{1} << 31) - 32;

/// Zarr 2's dtype codes, in the order of `kSampleTypes`.
constexpr std::array<std::string_view, kSampleTypes.size()> kTypeCodes{"u1", "i1", "u2", "i2",
                                                                       "u4", "i4", "f4", "f8"};

/// The name of a codec, chunk grid or key encoding, given as an object or as a bare string.
std::string nameIn(const Json& extension) {
  return textOf(extension.is_string() ? extension : member(extension, "name"));
}

const Json& setting(const Json& extension, const char* key) {
  return member(member(extension, "configuration"), key);
}

/// What a list of Zarr 3 codecs does to an array.
struct Pipeline {
  Indices layout;  ///< The axes as stored, the slowest first.
  std::endian order = std::endian::little;
  Codecs codecs = {};
};

Indices inOrder(std::size_t rank) {
  Indices axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

class Parser {
 public:
  explicit Parser(const Node& node) : node_(node), metadata_(node.metadata()) {}

  Array parse() {
    if (!node_.isArray()) reject("it describes a group, where an array should be");
    array_.folder = node_.folder();
    if (const std::size_t rank = metadata_.at("shape").size(); rank < 2 || rank > 5)
      reject(fmt::format("the array has {} dimensions, and an image has 2 to 5", rank));
    array_.shape = sides(metadata_.at("shape"), "shape");
    const Indices layout = node_.version() == 2 ? readVersion2() : readVersion3();
    readFill(member(metadata_, "fill_value"));
    array_.chunkBytes = bytesIn(array_.chunk, bytesOf(array_.stored.type), "chunks");
    array_.strides.resize(layout.size());
    std::int64_t stride = 1;
    for (std::size_t i = layout.size(); i-- > 0; stride *= array_.chunk[layout[i]])
      array_.strides[layout[i]] = stride;
    return array_;
  }

 private:
  [[noreturn]] void reject(std::string_view cause) const { throw FileError(node_.file(), cause); }
  [[noreturn]] void rejectUnsupported(std::string_view what, std::string_view name) const {
    reject(fmt::format("the {} '{}' is not supported", what, name));
  }

  Indices sides(const Json& list, std::string_view what) const {
    const auto isSide = [](const Json& side) {
      return side.is_number_unsigned() && side.get<std::uint64_t>() - 1 < kLongestSide;
    };
    if (!list.is_array() || list.size() != metadata_.at("shape").size() ||
        !std::ranges::all_of(list.get_ref<const Json::array_t&>(), isSide))
      reject(fmt::format("its {} is not a positive whole number for each dimension", what));
    return list.get<Indices>();
  }

  std::size_t bytesIn(const Indices& box, std::size_t itemBytes, std::string_view what) const {
    auto bytes = static_cast<std::int64_t>(itemBytes);
    for (const std::int64_t side : box) {
      if (side > kMaxChunkBytes / bytes) reject(fmt::format("its {} are larger than 2 GB", what));
      bytes *= side;
    }
    return bytes;
  }

  void readType(const std::string& name, std::string_view code) {
    const auto* const coded = std::ranges::find(kTypeCodes, code);
    if (name == "int64" || code == "i8") array_.stored.widening = Widening::Int64;
    if (name == "uint64" || code == "u8") array_.stored.widening = Widening::Uint64;
    if (array_.stored.widening != Widening::None) {
      array_.stored.type = SampleType::Float64;
    } else if (coded != kTypeCodes.end()) {
      array_.stored.type = kSampleTypes.at(coded - kTypeCodes.begin());
    } else if (const auto named = sampleTypeNamed(name)) {
      array_.stored.type = *named;
    } else if (name != "bool" && code != "b1") {
      rejectUnsupported("data type", name.empty() ? "structured" : name);
    }
  }

  void readFill(const Json& value) {
    const std::string text = textOf(value);
    double& fill = array_.fill;
    std::uint64_t bits = 0;
    if (value.is_number()) {
      fill = value.get<double>();
    } else if (value.is_boolean() || value.is_null()) {
      fill = value == true ? 1 : 0;
    } else if (text == "NaN" || text == "Infinity" || text == "-Infinity") {
      fill = text == "NaN" ? std::nan("") : (text == "Infinity" ? HUGE_VAL : -HUGE_VAL);
    } else if (text.starts_with("0x") &&
               std::from_chars(&text[2], &text[text.size()], bits, 16).ec == std::errc()) {
      fill = array_.stored.type == SampleType::Float32
                 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                 : std::bit_cast<double>(bits);
    } else {
      reject("its fill_value is not a number");
    }
    if (isInteger(array_.stored.type) &&
        (!isWhole(fill) || !holds(array_.stored.type, {fill, fill})))
      reject(fmt::format("its fill_value does not fit {}", nameOf(array_.stored.type)));
  }

  void readSeparator(const Json& given, char otherwise) {
    if (!given.is_null() && given != "." && given != "/")
      rejectUnsupported("separator", textOf(given));
    array_.separator = given.is_null() ? otherwise : textOf(given).front();
  }

  void readNames(const Json& names) {
    if (!names.is_array() || names.size() != array_.shape.size()) return;
    for (const Json& name : names) array_.axisNames.push_back(textOf(name));
  }

  Compressor compressorNamed(std::string_view name) const {
    const std::string_view last = name.starts_with("numcodecs.") ? name.substr(10) : name;
    if (last == "blosc") return Compressor::Blosc;
    if (last == "zstd") return Compressor::Zstd;
    if (last == "gzip") return Compressor::Gzip;
    if (last == "zlib") return Compressor::Zlib;
    reject(fmt::format("the codec '{}' is not supported; blosc, zstd, gzip and zlib are", name));
  }

  /// Detects nested chunk folders, which stores older than `dimension_separator` do not declare.
  bool nestsChunks() const {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(array_.folder, ignored)) {
      const char first = entry.path().filename().string().front();
      if (first >= '0' && first <= '9') return entry.is_directory(ignored);
    }
    return false;
  }

  Indices readVersion2() {
    const std::string type = textOf(metadata_.at("dtype"));
    readType(type, type.find_first_of("<>|") == 0 ? type.substr(1) : "");
    if (type.starts_with('>')) array_.stored.order = std::endian::big;
    array_.chunk = sides(metadata_.at("chunks"), "chunk shape");
    if (const Json& filters = member(metadata_, "filters"); !filters.empty())
      rejectUnsupported("filter", textOf(member(filters.front(), "id")));
    if (const Json& compressor = member(metadata_, "compressor"); !compressor.is_null())
      array_.codecs.compressor = compressorNamed(textOf(compressor.at("id")));
    readSeparator(member(metadata_, "dimension_separator"), nestsChunks() ? '/' : '.');
    readNames(member(node_.attributes(), "_ARRAY_DIMENSIONS"));
    Indices layout = inOrder(array_.shape.size());
    const std::string order = textOf(metadata_.at("order"));
    if (order != "C" && order != "F") rejectUnsupported("order", order);
    if (order == "F") std::ranges::reverse(layout);
    return layout;
  }

  Indices transposed(const Indices& layout, const Json& order) const {
    Indices axes = inOrder(layout.size());
    if (order == "F") {  // drafts of Zarr 3 gave the order as a letter
      std::ranges::reverse(axes);
    } else if (order != "C") {
      if (!order.is_array() || !std::ranges::is_permutation(order.get<Indices>(), axes))
        reject("its transpose does not name each dimension once");
      axes = order.get<Indices>();
    }
    for (std::int64_t& axis : axes) axis = layout[axis];
    return axes;
  }

  Pipeline pipelineOf(const Json& list, std::size_t rank) const {
    if (!list.is_array() || list.empty()) reject("it has no list of codecs");
    Pipeline pipeline{inOrder(rank)};
    Codecs& codecs = pipeline.codecs;
    for (const Json& codec : list) {
      const std::string name = nameIn(codec);
      if (name == "transpose") {
        pipeline.layout = transposed(pipeline.layout, setting(codec, "order"));
      } else if (name == "bytes") {
        if (setting(codec, "endian") == "big") pipeline.order = std::endian::big;
      } else if (name == "crc32c") {
        ++codecs.outerChecksums;
      } else if (name == "sharding_indexed") {
        reject("shards within shards, or with other codecs around them, are not supported");
      } else {
        const Compressor compressor = compressorNamed(name);
        if (codecs.compressor != Compressor::None) rejectUnsupported("second compressor", name);
        codecs = {codecs.outerChecksums, compressor, 0};
      }
    }
    return pipeline;
  }

  void readSharding(const Json& codec) {
    const Indices shard =
        std::exchange(array_.chunk, sides(setting(codec, "chunk_shape"), "inner chunk shape"));
    Sharding sharding;
    for (std::size_t axis = 0; axis < shard.size(); ++axis) {
      if (shard[axis] % array_.chunk[axis] != 0) reject("its chunks do not divide its shards");
      sharding.chunks.push_back(shard[axis] / array_.chunk[axis]);
    }
    sharding.indexBytes = bytesIn(sharding.chunks, sizeof(ByteRange), "shard indexes");
    const Pipeline index = pipelineOf(setting(codec, "index_codecs"), shard.size() + 1);
    if (index.codecs.compressor != Compressor::None || !std::ranges::is_sorted(index.layout))
      reject("a compressed or transposed shard index is not supported");
    sharding.indexCodecs = index.codecs;
    sharding.indexOrder = index.order;
    sharding.indexAtEnd = setting(codec, "index_location") != "start";
    array_.sharding = sharding;
  }

  Indices readVersion3() {
    readType(nameIn(metadata_.at("data_type")), "");
    const Json& grid = metadata_.at("chunk_grid");
    if (nameIn(grid) != "regular") rejectUnsupported("chunk grid", nameIn(grid));
    array_.chunk = sides(setting(grid, "chunk_shape"), "chunk shape");
    if (const Json& transformers = member(metadata_, "storage_transformers"); !transformers.empty())
      rejectUnsupported("storage transformer", nameIn(transformers.front()));
    const Json& keys = metadata_.at("chunk_key_encoding");
    const bool prefixed = nameIn(keys) == "default";
    if (!prefixed && nameIn(keys) != "v2") rejectUnsupported("chunk key encoding", nameIn(keys));
    readSeparator(setting(keys, "separator"), prefixed ? '/' : '.');
    if (prefixed) array_.keyPrefix = {'c', array_.separator};
    readNames(member(metadata_, "dimension_names"));

    const Json& codecs = metadata_.at("codecs");
    const bool sharded = codecs.size() == 1 && nameIn(codecs.front()) == "sharding_indexed";
    if (sharded) readSharding(codecs.front());
    const Pipeline pipeline =
        pipelineOf(sharded ? setting(codecs.front(), "codecs") : codecs, array_.shape.size());
    array_.stored.order = pipeline.order;
    array_.codecs = pipeline.codecs;
    return pipeline.layout;
  }

  const Node& node_;
  const Json& metadata_;
  Array array_;
};

}  // namespace

Array arrayOf(const Node& node) {
  try {
    return Parser(node).parse();
  } catch (const Json::exception& fault) {
    throwDamagedMetadata(node.file(), fault);
  }
}

std::string typeCodeOf(SampleType type) {
  return fmt::format("{}{}", bytesOf(type) == 1 ? '|' : '<',
                     kTypeCodes.at(static_cast<std::size_t>(type)));
}

}  // namespace vxs::zarr
