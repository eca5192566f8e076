#include <openjpeg.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "volume/io/dicom/pixels.hpp"

namespace vxs::dicom {
namespace {

constexpr std::array<std::uint8_t, 4> kBareStart{0xFF, 0x4F, 0xFF, 0x51};
constexpr std::array<std::uint8_t, 8> kBoxedStart{0, 0, 0, 12, 'j', 'P', ' ', ' '};

bool startsWith(std::span<const std::uint8_t> bytes, std::span<const std::uint8_t> start) {
  return bytes.size() >= start.size() && std::ranges::equal(bytes.first(start.size()), start);
}

template <typename Object>
auto owning(Object* object, void (*destroy)(Object*)) {
  return std::unique_ptr<Object, void (*)(Object*)>(object, destroy);
}

/// Presents a memory buffer to OpenJPEG through its stream callbacks.
struct Cursor {
  std::span<const std::uint8_t> bytes;
  std::size_t position = 0;

  static OPJ_SIZE_T read(void* to, OPJ_SIZE_T wanted, void* self) {
    auto& cursor = *static_cast<Cursor*>(self);
    const std::size_t count = std::min(wanted, cursor.bytes.size() - cursor.position);
    std::memcpy(to, cursor.bytes.data() + cursor.position, count);
    cursor.position += count;
    return count > 0 ? count : static_cast<OPJ_SIZE_T>(-1);
  }
  static OPJ_BOOL seek(OPJ_OFF_T position, void* self) {
    auto& cursor = *static_cast<Cursor*>(self);
    if (position < 0 || position > std::ssize(cursor.bytes)) return OPJ_FALSE;
    cursor.position = position;
    return OPJ_TRUE;
  }
  static OPJ_OFF_T skip(OPJ_OFF_T count, void* self) {
    return seek(static_cast<OPJ_OFF_T>(static_cast<Cursor*>(self)->position) + count, self) !=
                   OPJ_FALSE
               ? count
               : -1;
  }
};

}  // namespace

bool startsJpeg2000(std::span<const std::uint8_t> bytes) {
  return startsWith(bytes, kBareStart) || startsWith(bytes, kBoxedStart);
}

void decodeJpeg2000(std::span<const std::uint8_t> bytes, const PixelFormat& format,
                    std::span<std::byte> out) {
  Cursor cursor{bytes};
  const auto stream = owning(opj_stream_default_create(OPJ_TRUE), opj_stream_destroy);
  opj_stream_set_user_data(stream.get(), &cursor, nullptr);
  opj_stream_set_user_data_length(stream.get(), bytes.size());
  opj_stream_set_read_function(stream.get(), Cursor::read);
  opj_stream_set_seek_function(stream.get(), Cursor::seek);
  opj_stream_set_skip_function(stream.get(), Cursor::skip);
  const auto codec =
      owning(opj_create_decompress(startsWith(bytes, kBoxedStart) ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K),
             opj_destroy_codec);
  opj_dparameters_t settings{};
  opj_set_default_decoder_parameters(&settings);
  opj_setup_decoder(codec.get(), &settings);

  opj_image_t* header = nullptr;
  const bool hasHeader = opj_read_header(stream.get(), codec.get(), &header) != OPJ_FALSE;
  const auto image = owning(header, opj_image_destroy);
  if (!hasHeader) throw Error("no valid header");
  if (image->numcomps != 1 || std::cmp_not_equal(image->comps->w, format.columns) ||
      std::cmp_not_equal(image->comps->h, format.rows)) {
    throw Error("not of the size that the file states");
  }
  if (opj_decode(codec.get(), stream.get(), image.get()) == OPJ_FALSE ||
      image->comps->data == nullptr)
    throw Error("invalid data");
  withSampleType(format.type, [&]<typename Sample>(Sample) {
    std::ranges::transform(
        std::span(image->comps->data, voxelCount({format.columns, format.rows, 1})),
        reinterpret_cast<Sample*>(out.data()),
        [](OPJ_INT32 value) { return static_cast<Sample>(value); });
  });
}

}  // namespace vxs::dicom
