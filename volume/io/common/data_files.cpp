#include "volume/io/common/data_files.hpp"

#include <fmt/format.h>
#include <fmt/printf.h>

#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

std::vector<Path> listedFiles(const TextHeader& fields) {
  const std::string text = readTextFile(fields.path());
  std::vector<Path> names;
  for (const std::string_view line : split(
           std::string_view(text).substr(std::min<std::size_t>(fields.end(), text.size())), "\n")) {
    if (!line.empty()) names.emplace_back(line);
    limits::requireFileCountWithinLimit(fields.path(), names.size());
  }
  if (names.empty()) throw FileError(fields.path(), "its list of data files is empty");
  return names;
}

/// Returns none unless `value` is a pattern. It is never passed to printf.
std::vector<Path> numberedFiles(const TextHeader& fields, std::string_view value,
                                std::int64_t count) {
  const std::size_t percent = value.find('%');
  const std::size_t letter = value.find_first_not_of("0123456789.", percent + 1);
  if (percent == std::string_view::npos || letter - percent > 4 || letter >= value.size() ||
      !isAmong(value.substr(letter, 1), "d,i,u"))
    return {};
  const std::size_t end = std::min(value.find_first_of(" \t", letter), value.size());
  std::vector<double> range =
      parseNumbers(value.substr(end), " \t").value_or(std::vector<double>{0, 0, 0});
  if (range.empty()) range = {1};
  if (range.size() == 1) range.push_back(range[0] + static_cast<double>(count) - 1);
  const double step = range.size() > 2 ? range[2] : 1;
  const double files = std::floor((range[1] - range[0]) / step) + 1;
  const bool isValid = files >= 1 && files <= limits::kFiles && std::abs(range[0]) < 1e15 &&
                       std::abs(range[1]) < 1e15;
  if (!isValid)
    throw FileError(fields.path(), fmt::format("'{:.80}' does not name 1 to {} data files",
                                               printable(value), limits::kFiles));
  const std::string format(value.substr(percent, letter - percent));
  if (std::ranges::count(format, '.') > 1) return {};
  std::vector<Path> names;
  names.reserve(static_cast<std::size_t>(files));
  for (int i = 0; i < files; ++i) {
    names.emplace_back(fmt::format("{}{}{}", value.substr(0, percent),
                                   fmt::sprintf(format + "d", std::llround(range[0] + i * step)),
                                   value.substr(letter + 1, end - letter - 1)));
  }
  return names;
}

class JoinedFiles final : public ByteSource {
 public:
  JoinedFiles(Path header, std::vector<Path> files, std::uint64_t bytesEach, DataOpener open)
      : header_(std::move(header)),
        files_(std::move(files)),
        bytesEach_(bytesEach),
        open_(std::move(open)) {
    for (std::size_t i = 0; i < files_.size(); ++i) select(i);
  }

  const Path& path() const override { return header_; }
  void requireLength(std::uint64_t /*length*/) const override {}
  bool isLongerThan(std::uint64_t length) override { return files_.size() * bytesEach_ > length; }

  void read(std::uint64_t offset, std::span<std::byte> out) override {
    while (!out.empty()) {
      if (offset / bytesEach_ != selected_) select(offset / bytesEach_);
      const std::uint64_t within = offset % bytesEach_;
      const std::size_t count = std::min<std::uint64_t>(out.size(), bytesEach_ - within);
      data_.source->read(data_.offset + within, out.first(count));
      if (within + count == bytesEach_ && data_.source->isLongerThan(data_.offset + bytesEach_ + 2))
        throw FileError(
            files_[selected_],
            fmt::format("the data is longer than the {} bytes that the header gives each file",
                        bytesEach_));
      offset += count;
      out = out.subspan(count);
    }
  }

  const StoredType& stored() const { return data_.stored; }

 private:
  void select(std::size_t index) {
    data_ = open_(files_.at(index), bytesEach_);
    selected_ = index;
    data_.source->requireLength(data_.offset + bytesEach_);
  }

  Path header_;
  std::vector<Path> files_;
  std::uint64_t bytesEach_;
  DataOpener open_;
  std::size_t selected_ = 0;
  PackedData data_;
};

class BytesInMemory final : public ByteSource {
 public:
  BytesInMemory(Path path, std::vector<std::byte> bytes)
      : path_(std::move(path)), bytes_(std::move(bytes)) {}

  const Path& path() const override { return path_; }
  void requireLength(std::uint64_t length) const override {
    if (length > bytes_.size()) throw FileError(path_, "the file is truncated");
  }
  bool isLongerThan(std::uint64_t length) override { return bytes_.size() > length; }
  void read(std::uint64_t offset, std::span<std::byte> out) override {
    requireLength(offset + out.size());
    std::ranges::copy(std::span(bytes_).subspan(offset, out.size()), out.begin());
  }

 private:
  Path path_;
  std::vector<std::byte> bytes_;
};

}  // namespace

std::vector<Path> dataFilesOf(const TextHeader& fields, const std::string& name,
                              std::int64_t count) {
  const std::string& value = fields.text(name);
  std::vector<Path> files = split(value, " \t").front() == "LIST"
                                ? listedFiles(fields)
                                : numberedFiles(fields, value, count);
  if (files.empty()) files = {value};
  for (Path& file : files) {
    std::string fromWindows = file.string();
    std::ranges::replace(fromWindows, '\\', '/');
    std::error_code ignored;
    const Path folder = fields.path().parent_path();
    file = folder / (std::filesystem::exists(folder / file, ignored) ? file : Path(fromWindows));
  }
  return files;
}

PackedData joinDataFiles(const Path& header, const std::vector<Path>& files, std::uint64_t bytes,
                         const DataOpener& open) {
  if (files.size() == 1) return open(files.front(), bytes);
  if (bytes % files.size() != 0)
    throw FileError(
        header,
        fmt::format(
            "its {} data files cannot share {} bytes equally; is one missing from the list?",
            files.size(), bytes));
  const auto joined = std::make_shared<JoinedFiles>(header, files, bytes / files.size(), open);
  return {joined, 0, joined->stored()};
}

PackedData openUncompressed(const Path& file, std::int64_t offset, std::uint64_t bytes,
                            const StoredType& stored) {
  const auto source = std::make_shared<InputFile>(file);
  return {source, offset == -1 ? source->size() - std::min(source->size(), bytes) : offset, stored};
}

PackedData parseTextSamples(const Path& file, std::uint64_t offset, std::uint64_t count,
                            const StoredType& stored) {
  const std::string text = readTextFile(file);
  std::vector<std::byte> bytes;
  withSampleType(stored.type, [&]<typename Sample>(Sample) {
    for (const std::string_view word : split(
             std::string_view(text).substr(std::min<std::size_t>(offset, text.size())), " \t\n,")) {
      if (word.empty()) continue;
      const auto value =
          !isInteger(stored.type) && lowerCase(word) == "nan" ? NAN : parseNumber(word);
      if (!value ||
          (isInteger(stored.type) ? !isWhole(*value) || !holds(stored.type, {*value, *value})
                                  : std::abs(*value) > limitsOf(stored.type).high))
        throw FileError(file, fmt::format("its data holds '{:.30}', which is no {}",
                                          printable(word), nameOf(stored.type)));
      const auto sample = static_cast<Sample>(*value);
      std::ranges::copy(std::as_bytes(std::span(&sample, 1)), std::back_inserter(bytes));
    }
  });
  if (const std::size_t found = bytes.size() / bytesOf(stored.type); found != count)
    throw FileError(
        file, fmt::format("its data holds {} numbers, and its header gives {}", found, count));
  return {std::make_shared<BytesInMemory>(file, std::move(bytes)), 0, {stored.type}};
}

}  // namespace vxs
