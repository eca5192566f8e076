#include "volume/io/hdf5/dataset.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>

#include "volume/io/common/chunked_reader.hpp"
#include "volume/io/common/packed_array.hpp"
#include "volume/io/common/text_header.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/io/hdf5/fletcher32.hpp"
#include "volume/io/hdf5/hdf5.hpp"

namespace vxs::hdf5 {
namespace {

using Indices = std::vector<hsize_t>;

Handle libraryTypeOf(const StoredType& stored) {
  const std::array types{H5T_STD_U8LE,  H5T_STD_I8LE,  H5T_STD_U16LE,  H5T_STD_I16LE,
                         H5T_STD_U32LE, H5T_STD_I32LE, H5T_IEEE_F32LE, H5T_IEEE_F64LE};
  const hid_t wide = stored.widening == Widening::Int64 ? H5T_STD_I64LE : H5T_STD_U64LE;
  const Handle type(
      H5Tcopy(stored.isInt64() ? wide : types.at(static_cast<std::size_t>(stored.type))));
  if (stored.widening == Widening::Float16) {
    H5Tset_fields(type.id(), 15, 10, 5, 0,
                  10);  // the places and sizes of sign, exponent and mantissa
    H5Tset_size(type.id(), 2);
    H5Tset_ebias(type.id(), 15);
  }
  if (stored.order == std::endian::big) H5Tset_order(type.id(), H5T_ORDER_BE);
  return type;
}

/// How a dataset's chunks are stored.
struct Chunking {
  Indices sides;  ///< The slowest axis first; empty if the dataset is not chunked.
  std::vector<H5Z_filter_t> filters;
  std::size_t bytes = 0;

  static std::optional<Compressor> compressorOf(H5Z_filter_t filter) {
    static const std::map<H5Z_filter_t, Compressor> known{{H5Z_FILTER_DEFLATE, Compressor::Zlib},
                                                          {32000, Compressor::Lzf},
                                                          {32001, Compressor::Blosc},
                                                          {32015, Compressor::Zstd}};
    return known.contains(filter) ? std::optional(known.at(filter)) : std::nullopt;
  }

  /// Whether its filters are at most a shuffle, then one compressor, then a checksum.
  bool canBeDecodedHere() const {
    auto next = filters.begin();
    if (next != filters.end() && *next == H5Z_FILTER_SHUFFLE) ++next;
    if (next != filters.end() && compressorOf(*next)) ++next;
    if (next != filters.end() && *next == H5Z_FILTER_FLETCHER32) ++next;
    return !sides.empty() && next == filters.end();
  }
};

Chunking chunkingOf(const Dataset& dataset) {
  const Object& object = dataset.object();
  const Handle creation(H5Dget_create_plist(object.id()));
  Chunking chunking;
  if (H5Pget_layout(creation.id()) != H5D_CHUNKED) return chunking;
  const auto rank = static_cast<int>(dataset.shape().size());
  chunking.sides.resize(rank);
  if (H5Pget_chunk(creation.id(), rank, chunking.sides.data()) != rank) object.fail();
  auto bytes = static_cast<double>(dataset.stored().bytes());
  for (const hsize_t side : chunking.sides) bytes *= static_cast<double>(side);
  if (bytes < 1 || bytes > INT32_MAX)
    throw FileError(object.file(), "its chunks are empty or over 2 GB");
  chunking.bytes = static_cast<std::size_t>(bytes);
  limits::requirePlausibleSize(object.file(), InputFile(object.file()).size(), true,
                               chunking.bytes);
  for (int i = 0; i < H5Pget_nfilters(creation.id()); ++i) {
    std::array<unsigned, 3> parameters{};
    std::size_t count = parameters.size();
    const H5Z_filter_t filter = chunking.filters.emplace_back(
        H5Pget_filter2(creation.id(), i, nullptr, &count, parameters.data(), 0, nullptr, nullptr));
    // These two filters unpack as many elements as their third parameter says.
    if ((filter == H5Z_FILTER_SCALEOFFSET || filter == H5Z_FILTER_NBIT) &&
        parameters[2] != chunking.bytes / dataset.stored().bytes())
      throw FileError(object.file(), "the HDF5 file is damaged (a filter does not fit its chunks)");
  }
  return chunking;
}

void unshuffle(std::span<const std::byte> planes, std::size_t width, std::span<std::byte> out) {
  const auto count = static_cast<std::int64_t>(out.size() / width);
  for (std::size_t byte = 0; byte < width; ++byte) {
    const std::byte* plane = &planes[byte * count];
    for (std::int64_t i = 0; i < count; ++i) out[i * width + byte] = plane[i];
  }
}

/// The library decodes on one core, so chunks with the usual filters are only fetched through it.
class DatasetReader final : public ChunkedReader {
 public:
  struct Array {
    Dataset dataset;
    ArrayAxes axes;
    Chunking chunking;
    bool decodesChunks = false;

    /// The size of a chunk in the volume; the whole volume if there are none.
    Int3 chunkSize() const {
      std::array sides{1, 1, 1};
      for (std::size_t i = 0; i < axes.size(); ++i) {
        if (isSpatial(axes[i]))
          sides.at(static_cast<std::size_t>(axes[i].role)) = static_cast<int>(
              chunking.sides.empty() ? axes[i].length : chunking.sides[axes.size() - 1 - i]);
      }
      return {sides[0], sides[1], sides[2]};
    }

    bool slicesAreApart() const {
      return chunking.sides.empty() &&
             std::ranges::is_sorted(spatialStrides(axes, lengthsOf(axes)));
    }
  };

  DatasetReader(ArrayVolume volume, std::shared_ptr<const Array> array)
      : ChunkedReader(std::move(volume.header), array->slicesAreApart() ? 1 : array->chunkSize().z),
        array_(std::move(array)),
        corner_(std::move(volume.corner)) {}

  std::size_t bufferBytes() const override {
    const std::size_t slabs = array_->slicesAreApart() ? 0 : ChunkedReader::bufferBytes();
    return (array_->decodesChunks ? 1 : 2) * slabs + 3 * array_->chunking.bytes * workers();
  }

 private:
  int workers() const {
    constexpr std::size_t kDecodingBytes = 128 << 20;
    return std::clamp(static_cast<int>(kDecodingBytes / (3 * array_->chunking.bytes + 1)), 1,
                      tbb::this_task_arena::max_concurrency());
  }

  /// An index or a size in the volume, for each axis of the dataset, the fastest first.
  std::vector<std::int64_t> onAxes(Int3 spatial, std::vector<std::int64_t> others) const {
    for (std::size_t i = 0; const ArrayAxis& axis : array_->axes) {
      if (isSpatial(axis)) others[i] = spatial[static_cast<int>(axis.role)];
      ++i;
    }
    return others;
  }

  void decode(const Box& box, std::span<std::byte> out) override {
    const StoredType& stored = array_->dataset.stored();
    if (!array_->decodesChunks) {
      readByLibrary(box, stored.inOrder(std::endian::little), out.data(), box.size);
      return toSamples(out, stored.inOrder(std::endian::little));
    }
    const Int3 side = array_->chunkSize();
    const Int3 first{box.origin.x / side.x, box.origin.y / side.y, box.origin.z / side.z};
    const Int3 counts = Int3{(box.end().x - 1) / side.x + 1, (box.end().y - 1) / side.y + 1,
                             (box.end().z - 1) / side.z + 1} -
                        first;
    std::atomic<std::int64_t> next = 0;
    tbb::parallel_for(0, workers(), [&](int /*worker*/) {
      std::array<Buffer, 2> buffers;
      for (std::int64_t i = next++;
           i < voxelCount(counts) && !tbb::is_current_task_group_canceling(); i = next++) {
        const Int3 place =
            first + Int3{static_cast<int>(i % counts.x), static_cast<int>(i / counts.x % counts.y),
                         static_cast<int>(i / counts.x / counts.y)};
        const Int3 corner{place.x * side.x, place.y * side.y, place.z * side.z};
        const Int3 low = clampIndex(corner - box.origin, box.size);
        const Box part{
            box.origin + low,
            clampIndex(corner + side - Int3{1, 1, 1} - box.origin, box.size) - low + Int3{1, 1, 1}};
        readChunk(part, buffers, &out[linearIndex(low, box.size) * stored.bytes()], box.size);
      }
    });
    toSamples(out, stored);
  }

  /// Copies `part`, which lies in one chunk, into a volume of `outSize`.
  void readChunk(const Box& part, std::array<Buffer, 2>& buffers, std::byte* out,
                 Int3 outSize) const {
    setUp();
    const auto& [dataset, axes, chunking, decodes] = *array_;
    const std::vector<std::int64_t> sides(chunking.sides.rbegin(), chunking.sides.rend());
    std::vector<std::int64_t> within = onAxes(part.origin, corner_);
    Indices start(within.size());
    for (std::size_t i = 0; i < within.size(); within[i] %= sides[i], ++i)
      start[within.size() - 1 - i] = within[i] / sides[i] * sides[i];
    hsize_t length = 0;
    // The library fills in a chunk that was never written.
    if (H5Dget_chunk_storage_size(dataset.object().id(), start.data(), &length) < 0 || length == 0)
      return readByLibrary(part, dataset.stored(), out, outSize);
    const FileError damaged(
        dataset.object().file(),
        fmt::format("a chunk of {} is damaged", printable(dataset.object().name())));
    if (length > 2 * chunking.bytes + (1 << 16)) throw FileError(damaged);
    std::span<std::byte> bytes = buffers[0].resize(length);
    const std::optional<std::uint32_t> skipped = readStoredChunk(dataset.object(), start, bytes);
    if (!skipped) throw FileError(damaged);
    for (std::size_t i = chunking.filters.size(); i-- > 0;) {
      if ((*skipped >> i & 1U) != 0) continue;
      if (chunking.filters[i] == H5Z_FILTER_FLETCHER32) {
        if (!hasRightChecksum(bytes)) throw FileError(damaged);
        bytes = bytes.first(bytes.size() - kChecksumBytes);
        continue;
      }
      const std::span<std::byte> next = buffers[1].resize(chunking.bytes);
      const auto compressor = Chunking::compressorOf(chunking.filters[i]);
      if (compressor ? !unpack(*compressor, bytes, next, {0, next.size()})
                     : bytes.size() != next.size())
        throw FileError(damaged);
      if (!compressor) unshuffle(bytes, dataset.stored().bytes(), next);
      std::swap(buffers[0], buffers[1]);
      bytes = next;
    }
    if (bytes.size() != chunking.bytes) throw FileError(damaged);
    const std::size_t sample = dataset.stored().bytes();
    copyStrided(&bytes[offsetIn(sides, within) * sample], spatialStrides(axes, sides), part.size,
                sample, out, outSize);
  }

  void readByLibrary(const Box& box, const StoredType& wanted, std::byte* out, Int3 outSize) const {
    setUp();
    const Object& object = array_->dataset.object();
    const std::vector<std::int64_t> lengths =
        onAxes(box.size, std::vector<std::int64_t>(corner_.size(), 1));
    const std::vector<std::int64_t> first = onAxes(box.origin, corner_);
    const Indices start(first.rbegin(), first.rend());
    const Indices count(lengths.rbegin(), lengths.rend());
    const Strides strides = spatialStrides(array_->axes, lengths);
    const bool isInPlace = box.size == outSize && strides == stridesOf(box.size);
    std::vector<std::byte> inFileOrder(isInPlace ? 0 : voxelCount(box.size) * wanted.bytes());
    const Handle type = libraryTypeOf(wanted);
    const Handle all(H5Dget_space(object.id()));
    const Handle memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    if (H5Sselect_hyperslab(all.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                            nullptr) < 0 ||
        H5Dread(object.id(), type.id(), memory.id(), all.id(), H5P_DEFAULT,
                isInPlace ? out : inFileOrder.data()) < 0)
      object.fail();
    if (!isInPlace)
      copyStrided(inFileOrder.data(), strides, box.size, wanted.bytes(), out, outSize);
  }

  std::shared_ptr<const Array> array_;
  std::vector<std::int64_t> corner_;
};

void requireKnownFilters(const Object& object, const Chunking& chunking) {
  const std::map<H5Z_filter_t, const char*> names{{307, "bzip2"},
                                                  {32000, "LZF and another"},
                                                  {32001, "Blosc and another"},
                                                  {32015, "Zstandard and another"},
                                                  {32004, "LZ4"},
                                                  {32008, "Bitshuffle"},
                                                  {32013, "ZFP"},
                                                  {32026, "Blosc2"}};
  for (const H5Z_filter_t filter : chunking.filters) {
    if (H5Zfilter_avail(filter) > 0) continue;
    throw FileError(
        object.file(),
        fmt::format("{} is compressed with the filter {}, which cannot be read here; repack it "
                    "with gzip, as by h5repack -f GZIP=1",
                    printable(object.name()),
                    names.contains(filter) ? names.at(filter) : std::to_string(filter)));
  }
}

}  // namespace

std::optional<Dataset> Dataset::of(const Object& object) {
  if (!object.isDataset()) return std::nullopt;
  // This comes first, as merely asking a virtual dataset for its shape opens its sources.
  const Handle creation(H5Dget_create_plist(object.id()));
  if (!creation) object.fail();
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL || H5Pget_external_count(creation.id()) != 0)
    throw FileError(object.file(),
                    fmt::format("{} keeps its numbers in other files, which are never opened; copy "
                                "it into one, as by h5repack -l CONTI",
                                printable(object.name())));

  Handle type(H5Dget_type(object.id()));
  if (H5Tget_class(type.id()) == H5T_ENUM)
    type = Handle(H5Tget_super(type.id()));  // as booleans are
  const H5T_class_t kind = H5Tget_class(type.id());
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) return std::nullopt;
  const std::size_t bits = 8 * H5Tget_size(type.id());
  const auto stored = storedTypeNamed(
      kind == H5T_FLOAT
          ? fmt::format("float{}", bits)
          : fmt::format("{}int{}", H5Tget_sign(type.id()) == H5T_SGN_NONE ? "u" : "", bits));
  if (!stored || !hasSoundBitFields(type.id())) return std::nullopt;

  Dataset dataset(object);
  const bool isBig = H5Tget_order(type.id()) == H5T_ORDER_BE;
  dataset.stored_ = stored->inOrder(isBig ? std::endian::big : std::endian::little);
  dataset.isStandardType_ = H5Tequal(type.id(), libraryTypeOf(dataset.stored_).id()) > 0;
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  const Handle space(H5Dget_space(object.id()));
  const int rank = H5Sget_simple_extent_dims(space.id(), lengths.data(), nullptr);
  if (rank < 0) object.fail();
  dataset.shape_.assign(lengths.begin(), lengths.begin() + rank);
  if (H5Pget_layout(creation.id()) == H5D_COMPACT &&
      H5Dget_storage_size(object.id()) / (bits / 8) <
          static_cast<hsize_t>(H5Sget_simple_extent_npoints(space.id())))
    throw FileError(object.file(), fmt::format("the HDF5 file is damaged ({} overruns its header)",
                                               printable(object.name())));
  return dataset;
}

std::vector<double> Dataset::readAll() const {
  double count = 1;
  for (const std::int64_t length : shape_) count *= static_cast<double>(length);
  if (count < 1 || count > limits::kSlices) return {};
  chunkingOf(*this);
  std::vector<double> values(static_cast<std::size_t>(count));
  if (H5Dread(object_.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0)
    object_.fail();
  return values;
}

VolumeReaders Dataset::volumes(VolumeHeader shared, const ArrayAxes& axes,
                               const VolumeDescriber& describe) const {
  shared.grid.size = checkedSize(axes, object_.file());
  shared.setType(stored_);
  const Chunking chunking = chunkingOf(*this);
  const bool decodesChunks = isStandardType_ && chunking.canBeDecodedHere();
  if (!decodesChunks) requireKnownFilters(object_, chunking);
  limits::requirePlausibleSize(object_.file(), InputFile(object_.file()).size(), true,
                               chunking.sides.empty() ? bytesOfArray(axes, stored_) : 0);
  const auto array = std::make_shared<const DatasetReader::Array>(
      DatasetReader::Array{*this, axes, chunking, decodesChunks});
  VolumeReaders readers;
  for (ArrayVolume& volume : volumesOfArray(shared, axes, describe))
    readers.push_back(std::make_shared<DatasetReader>(std::move(volume), array));
  return readers;
}

}  // namespace vxs::hdf5
