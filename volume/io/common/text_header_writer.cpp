#include "volume/io/common/text_header_writer.hpp"

#include <fmt/format.h>

#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

Path dataPathFor(const Path& header) {
  std::string name = header.filename();
  std::ranges::replace(name, '%', '_');  // readers take % for a pattern of many files
  const Path plain = header.parent_path() / name;
  Path usual = Path(plain).replace_extension(".raw");
  std::error_code ignored;
  if (!std::filesystem::exists(usual, ignored)) return usual;
  const bool ours =
      std::filesystem::is_regular_file(header, ignored) &&
      InputFile(header)
              .head(limits::kHeaderBytes)
              .find(fmt::format(" {}", usual.filename().string())) != std::string::npos;
  return ours ? usual : Path(plain) += ".raw";
}

class TextHeaderWriter final : public VolumeWriter {
 public:
  TextHeaderWriter(const Path& path, const Path& dataPath, const TextHeaderFormat& format,
                   OutputFiles& files)
      : format_(format),
        storage_{dataPath.filename(), {}},
        headerFile_(files.create(path)),
        data_(dataPath.empty() ? headerFile_ : files.create(dataPath)) {}

  LayerOrder layerOrder() const override { return format_.layerOrder; }

  void begin(const OutputHeader& header) override {
    header_ = header;
    if (header.role == Role::Labels && storage_.file.empty()) storage_.compressedBytes = 0;
    headerFile_.writeText(format_.formatHeader(header, storage_));
    if (storage_.compressedBytes) compressor_.emplace(data_, format_.wrapper);
  }

  void write(std::span<const std::byte> samples) override {
    compressor_ ? compressor_->write(samples) : data_.write(samples);
  }

  std::optional<std::string> finish() override {
    if (!compressor_) return std::nullopt;
    compressor_->finish();
    storage_.compressedBytes = data_.size() - format_.formatHeader(header_, storage_).size();
    headerFile_.rewriteStart(format_.formatHeader(header_, storage_));
    return std::nullopt;
  }

 private:
  TextHeaderFormat format_;
  DataStorage storage_;
  OutputHeader header_;
  NewFile& headerFile_;
  NewFile& data_;
  std::optional<GzipOutput> compressor_;
};

}  // namespace

std::unique_ptr<VolumeWriter> makeTextHeaderWriter(const Path& path, bool detached,
                                                   const TextHeaderFormat& format,
                                                   OutputFiles& files) {
  return std::make_unique<TextHeaderWriter>(path, detached ? dataPathFor(path) : Path(), format,
                                            files);
}

}  // namespace vxs
