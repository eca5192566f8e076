#include "volume/io/dicom/pixels.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "volume/core/vectorised.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/parsing.hpp"

namespace vxs::dicom {
namespace {

/// Shifts the stored bits to the top and back down, which clears or sign-extends the rest.
template <typename Sample>
VXS_VECTORISED void keepStoredBitsOf(std::span<std::byte> pixels, const PixelFormat& format) {
  if constexpr (std::is_integral_v<Sample>) {
    constexpr int kBits = 8 * sizeof(Sample);
    const int up = kBits - 1 - format.highBit;
    const int down = kBits - format.bitsStored;
    if (down == 0) return;
    for (Sample& sample :
         std::span(reinterpret_cast<Sample*>(pixels.data()), pixels.size() / sizeof(Sample))) {
      sample = static_cast<Sample>(static_cast<Sample>(sample << up) >> down);
    }
  }
}

void keepStoredBits(std::span<std::byte> pixels, const PixelFormat& format) {
  withSampleType(format.type,
                 [&]<typename Sample>(Sample) { keepStoredBitsOf<Sample>(pixels, format); });
}

bool startsJpeg(std::span<const std::uint8_t> start) {
  return start[0] == 0xFF && start[1] == 0xD8;
}

void requireGood(const OFCondition& status) {
  if (status.bad()) throw Error(status.text());
}

/// Finds a frame's fragments. Each frame starts a new fragment, which `isStart` recognises.
template <typename IsStart>
std::vector<std::pair<std::uint32_t, DcmPixelItem*>> fragmentsOf(DcmPixelSequence& all, int frame,
                                                                 const IsStart& isStart) {
  std::vector<std::pair<std::uint32_t, DcmPixelItem*>> numbered;
  int current = -1;
  DcmObject* next = all.nextInContainer(nullptr);  // skips the offset table
  for (std::uint32_t number = 1; current <= frame && (next = all.nextInContainer(next)) != nullptr;
       ++number) {
    auto* fragment = &dynamic_cast<DcmPixelItem&>(*next);
    std::array<std::uint8_t, 8> start{};
    if (fragment->getLength() >= start.size())
      requireGood(fragment->getPartialValue(start.data(), 0, start.size()));
    if (isStart(start)) ++current;
    if (current == frame) numbered.emplace_back(number, fragment);
  }
  return numbered;
}

std::vector<std::uint8_t> codestreamOf(DcmPixelSequence& all, int frame) {
  std::vector<std::uint8_t> joined;
  for (const auto& [number, fragment] : fragmentsOf(all, frame, startsJpeg2000)) {
    if (Uint8* bytes = nullptr; fragment->getUint8Array(bytes).good())
      joined.insert(joined.end(), bytes, bytes + fragment->getLength());
    fragment->compact();
  }
  if (joined.empty()) throw Error("a frame is missing");
  return joined;
}

/// Finds a JPEG frame's first fragment, which DCMTK cannot do if there are more fragments than
/// frames and no offset table. Returns 0 to leave the search to DCMTK.
std::uint32_t firstFragmentOf(DcmPixelSequence& all, const Image& image) {
  if (all.card() <= image.frameCount + 1UL || all.nextInContainer(nullptr)->getLength() > 0)
    return 0;
  const auto own = fragmentsOf(all, image.frame, startsJpeg);
  return own.empty() ? 0 : own.front().first;
}

/// Whether another frame starts after the last one that the header counts.
bool hasUncountedFrames(DcmPixelSequence& all, E_TransferSyntax syntax, int frameCount) {
  const auto startsAFrame = [syntax](const std::array<std::uint8_t, 8>& start) {
    // An RLE frame starts with its number of segments, and the offset of the first.
    constexpr std::array<std::uint8_t, 7> kRestOfRleStart{0, 0, 0, 64, 0, 0, 0};
    if (syntax == EXS_RLELossless)
      return std::ranges::equal(std::span(start).subspan(1), kRestOfRleStart);
    return isJpeg2000(syntax) ? startsJpeg2000(start) : startsJpeg(start);
  };
  return all.card() > frameCount + 1UL && !fragmentsOf(all, frameCount, startsAFrame).empty();
}

/// For an 8-bit JPEG, DCMTK silently writes bytes, whatever BitsAllocated says. The second half of
/// `out` is prefilled with a mark that no stored value can equal, to detect that case.
template <typename Decode>
void decodeAsWords(std::span<std::byte> out, const Decode& decode) {
  constexpr std::byte kMark{0xA5};
  const std::span<std::byte> half = out.subspan(out.size() / 2);
  std::ranges::fill(half, kMark);
  decode();
  if (std::ranges::count(half, kMark) < std::ssize(half)) return;
  for (std::size_t i = half.size(); i-- > 0;) {
    out[2 * i] = out[i];
    out[2 * i + 1] = {};
  }
}

void readPartly(DcmElement& pixels, std::uint64_t offset, std::span<std::byte> out) {
  if (offset + out.size() > pixels.getLength()) throw Error("there are too few bytes");
  requireGood(pixels.getPartialValue(out.data(), static_cast<Uint32>(offset),
                                     static_cast<Uint32>(out.size())));
}

/// Expands a 1-bit frame to bytes. A frame starts where the last one ends, even inside a byte.
void unpackBits(DcmElement& pixels, int frame, std::span<std::byte> out) {
  const std::uint64_t first = frame * out.size();
  std::vector<std::byte> packed((first % 8 + out.size() + 7) / 8);
  readPartly(pixels, first / 8, packed);
  for (std::size_t i = 0, bit = first % 8; i < out.size(); ++i, ++bit)
    out[i] = packed[bit / 8] >> (bit % 8) & std::byte{1};
}

}  // namespace

bool readFromEnd(const Image& image, std::span<std::byte> out) {
  using namespace std::string_view_literals;
  if (!image.format.plain || image.frameCount > 1) return false;
  // The PixelData tag lies 12 bytes before its value in explicit VR, and 8 in implicit VR. In both
  // cases the last 4 of those bytes are the value's length.
  struct {
    std::array<char, 8> start;
    std::uint32_t length;
  } element{};
  InputFile file(image.file);
  if (file.size() < out.size() + sizeof(element)) return false;
  file.read(file.size() - out.size() - sizeof(element),
            std::as_writable_bytes(std::span(&element, 1)));
  const std::string_view start(element.start.data(), element.start.size());
  constexpr auto kTag = "\xE0\x7F\x10\0"sv;
  if (element.length != out.size() || !(start.starts_with(kTag) || start.ends_with(kTag)))
    return false;
  file.read(file.size() - out.size(), out);
  keepStoredBits(out, image.format);
  return true;
}

PixelFile::PixelFile(Path path) : path_(std::move(path)) {
  if (const OFCondition status = parseFile(path_, contents_); status.bad()) {
    const InputFile readable(path_);  // throws the plainer error if the file has gone
    throw FileError(path_, parseErrorMessage(status));
  }
  for (const DcmTagKey& tag : {DCM_PixelData, DCM_FloatPixelData, DCM_DoubleFloatPixelData}) {
    if (contents_.getDataset()->findAndGetElement(tag, pixels_).good()) return;
  }
  throw FileError(path_, "the DICOM file is truncated: it ends before its pixels");
}

void PixelFile::read(const Image& image, std::span<std::byte> out) {
  try {
    decode(image, out);
  } catch (const Error& error) {
    throw FileError(path_,
                    fmt::format("its pixels, stored as {}, are truncated or cannot be decoded ({})",
                                DcmXfer(contents_.getDataset()->getOriginalXfer()).getXferName(),
                                error.what()));
  }
  keepStoredBits(out, image.format);
}

void PixelFile::decode(const Image& image, std::span<std::byte> out) {
  DcmDataset& data = *contents_.getDataset();
  const E_TransferSyntax syntax = data.getOriginalXfer();
  auto* integers = dynamic_cast<DcmPixelData*>(pixels_);
  if (integers == nullptr) return readPartly(*pixels_, image.frame * out.size(), out);
  DcmPixelSequence* fragments = nullptr;
  if (DcmXfer(syntax).isEncapsulated())
    requireGood(integers->getEncapsulatedRepresentation(syntax, nullptr, fragments));
  if (fragments == nullptr && !image.format.packedBits && out.size() > 1 &&
      integers->getLength() >= (image.frameCount + 1) * out.size())
    throw Error("there are more frames or pixels than its header says");
  if (fragments != nullptr && image.frame == 0 &&
      hasUncountedFrames(*fragments, syntax, image.frameCount))
    throw Error("there are more frames than its header says");
  if (fragments != nullptr && isJpeg2000(syntax))
    return decodeJpeg2000(codestreamOf(*fragments, image.frame), image.format, out);
  if (image.format.packedBits) {
    if (fragments != nullptr) throw Error("single bits cannot be read in this form");
    return unpackBits(*pixels_, image.frame, out);
  }
  if (std::exchange(nextFrame_, image.frame + 1) != image.frame)
    nextFragment_ = fragments != nullptr ? firstFragmentOf(*fragments, image) : 0;
  // DCMTK needs buffer space for the byte that pads an odd length.
  std::vector<std::byte> padded(out.size() % 2 == 0 ? 0 : out.size() + 1);
  const std::span<std::byte> buffer = padded.empty() ? out : padded;
  const auto decodeFrame = [&] {
    OFString colours;
    requireGood(integers->getUncompressedFrame(&data, image.frame, nextFragment_, buffer.data(),
                                               static_cast<Uint32>(buffer.size()), colours));
  };
  if (fragments != nullptr && bytesOf(image.format.type) == 2 && image.format.bitsStored <= 8)
    return decodeAsWords(out, decodeFrame);
  decodeFrame();
  if (!padded.empty()) std::memcpy(out.data(), padded.data(), out.size());
}

}  // namespace vxs::dicom
