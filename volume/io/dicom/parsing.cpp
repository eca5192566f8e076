#include "volume/io/dicom/parsing.hpp"

#include <dcmtk/dcmdata/dcistrmb.h>
#include <dcmtk/dcmdata/dcistrmf.h>
#include <fmt/core.h>

#include <dcmtk/dcmdata/dcmetinf.h>
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs::dicom {
namespace {

/// Limits DCMTK's recursion. Its parser has no depth limit, but asks for the stream's status at
/// each level, so this stream reports an error once that call comes from too deep in the stack.
template <typename Stream>
class DepthLimitedStream final : public Stream {
 public:
  using Stream::Stream;

  OFCondition status() const override {
    constexpr std::uintptr_t kBytesForALevel = 2048;  // DCMTK 3.6.7 uses less stack per level
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    top_ = std::max(top_, here);
    tooDeep_ = tooDeep_ || top_ - here > limits::kNesting * kBytesForALevel;
    if (!tooDeep_) return Stream::status();
    return makeOFCondition(
        OFM_dcmdata, OFCondition(EC_CorruptedData).code(), OF_error,
        fmt::format("its sequences are nested too deeply; the limit is {} levels", limits::kNesting)
            .c_str());
  }

 private:
  mutable std::uintptr_t top_ = 0;
  mutable bool tooDeep_ = false;
};

/// Parses the data set in `syntax`, whatever the file's meta information says.
OFCondition parseAs(E_TransferSyntax syntax, const Path& path, DcmFileFormat& file,
                    const DcmTagKey& end) {
  DepthLimitedStream<DcmInputFileStream> stream(path.c_str());
  file.clear();
  file.transferInit();
  OFCondition status = file.getMetaInfo()->read(stream);
  if (status.good())
    status = file.getDataset()->readUntilTag(stream, syntax, EGL_noChange, DCM_MaxReadLength, end);
  file.transferEnd();
  return stream.status().bad() ? stream.status() : status;
}

}  // namespace

OFCondition parseFile(const Path& path, DcmFileFormat& file, const DcmTagKey& end) {
  setUpDcmtk();
  DepthLimitedStream<DcmInputFileStream> stream(path.c_str());
  if (stream.status().bad()) return stream.status();
  file.transferInit();
  const OFCondition status =
      file.readUntilTag(stream, EXS_Unknown, EGL_noChange, DCM_MaxReadLength, end);
  file.transferEnd();
  if (const std::string syntax = text(*file.getMetaInfo(), DCM_TransferSyntaxUID);
      isHighThroughput(syntax))
    return parseAs(syntax.ends_with("203") ? EXS_JPEG2000 : EXS_JPEG2000LosslessOnly, path, file,
                   end);
  return stream.status().bad() ? stream.status() : status;
}

OFCondition parseBytes(std::string_view bytes, DcmDataset& data) {
  setUpDcmtk();
  DepthLimitedStream<DcmInputBufferStream> stream;
  stream.setBuffer(bytes.data(), static_cast<offile_off_t>(bytes.size()));
  stream.setEos();
  data.transferInit();
  const OFCondition status = data.read(stream, EXS_LittleEndianExplicit);
  data.transferEnd();
  return stream.status().bad() ? stream.status() : status;
}

}  // namespace vxs::dicom
