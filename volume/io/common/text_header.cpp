#include "volume/io/common/text_header.hpp"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>

#include "volume/core/text.hpp"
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
  TextHeaderWriter(const Path& path, bool detached, HeaderFormatter format, OutputFiles& files,
                   LayerOrder layerOrder)
      : format_(format),
        layerOrder_(layerOrder),
        dataPath_(detached ? dataPathFor(path) : Path()),
        header_(files.create(path)),
        data_(detached ? files.create(dataPath_) : header_) {}

  LayerOrder layerOrder() const override { return layerOrder_; }
  void begin(const OutputHeader& header) override {
    header_.writeText(format_(header, dataPath_.filename().string()));
  }
  void write(std::span<const std::byte> samples) override { data_.write(samples); }
  std::optional<std::string> finish() override { return std::nullopt; }

 private:
  HeaderFormatter format_;
  LayerOrder layerOrder_;
  Path dataPath_;
  ByteSink& header_;
  ByteSink& data_;
};

}  // namespace

TextHeader::TextHeader(const Path& path, const Syntax& syntax) : path_(path) {
  const std::string text = InputFile(path).head(limits::kHeaderBytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw FileError(path, "its header is UTF-16 text; save it again as UTF-8");
  for (std::size_t start = text.size() - withoutByteOrderMark(text).size();
       start < text.size() && end_ == 0;) {
    const std::size_t stop = std::min(text.find('\n', start), text.size());
    const std::string_view line = trim(std::string_view(text).substr(start, stop - start));
    start = stop + 1;
    if (line.empty() && syntax.lastField.empty()) end_ = start;
    const std::size_t middle = line.find(syntax.separator);
    if (middle == std::string_view::npos || line.starts_with('#')) continue;
    std::string name = lowerCase(trim(line.substr(0, middle)));
    if (line.substr(middle).starts_with(":=")) {
      pairs_[name] = trim(line.substr(middle + 2));
      continue;
    }
    std::erase(name, ' ');
    fields_[name] = trim(line.substr(middle + 1));
    if (!name.empty() && name == syntax.lastField) end_ = start;
  }
  if (end_ == 0 && text.size() == limits::kHeaderBytes && text.find('\0') == std::string::npos) {
    throw FileError(path, fmt::format("its header is too long; the limit is {}",
                                      formatBytes(limits::kHeaderBytes)));
  }
}

std::string TextHeader::oneOf(std::initializer_list<const char*> names) const {
  const auto* const found =
      std::ranges::find_if(names, [&](const char* name) { return has(name); });
  return found != names.end() ? *found : *names.begin();
}

const std::string& TextHeader::text(const std::string& name) const {
  if (!has(name))
    throw FileError(path_, fmt::format("its header is truncated or lacks the field '{}'", name));
  return fields_.at(name);
}

std::string TextHeader::word(const std::string& name) const {
  return has(name) ? lowerCase(text(name)) : "";
}

std::int64_t TextHeader::integer(const std::string& name) const {
  const auto parsed = has(name) ? parseInteger(text(name)) : 0;
  if (!parsed) reject(name);
  return *parsed;
}

std::vector<double> TextHeader::numbers(const std::string& name, std::size_t count) const {
  std::string words = text(name);
  auto parsed = parseNumbers(words, " \t(),");
  if (parsed && parsed->size() > count && words.find_first_of("(.") == std::string::npos) {
    std::ranges::replace(words, ',', '.');  // too many numbers, so the commas mark decimals
    parsed = parseNumbers(words, " \t");
  }
  if (!parsed || parsed->size() != count) reject(name);
  return *parsed;
}

glm::dvec3 TextHeader::vector(const std::string& name) const {
  const auto n = numbers(name, 3);
  return {n[0], n[1], n[2]};
}

glm::dmat3 TextHeader::matrix(const std::string& name) const {
  const auto n = numbers(name, 9);
  return {n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8]};
}

Int3 TextHeader::size(const std::string& name) const {
  const glm::dvec3 sides = glm::clamp(vector(name), -1e18, 1e18);
  if (sides != glm::floor(sides)) reject(name);
  return checkedSize(std::llround(sides.x), std::llround(sides.y), std::llround(sides.z), path_);
}

SampleType TextHeader::type(const std::string& name,
                            std::span<const std::string_view> spellings) const {
  const std::string given = lowerCase(text(name));
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    if (isAmong(given, lowerCase(spellings[i]))) return kSampleTypes.at(i);
  }
  reject(name);
}

void TextHeader::dropAxis(const std::string& name, std::size_t index) {
  if (!has(name)) return;
  std::vector<std::string_view> words = split(text(name), " \t");
  std::erase(words, "");
  if (index >= words.size()) reject(name);
  words.erase(words.begin() + static_cast<std::ptrdiff_t>(index));
  fields_[name] = fmt::format("{}", fmt::join(words, " "));
}

void TextHeader::dropWord(const std::string& name, std::string_view word) {
  if (const std::size_t at = this->word(name).find(word); at != std::string::npos)
    fields_[name] = std::string(trim(fields_[name].erase(at, word.size())));
}

void TextHeader::reject(const std::string& name) const {
  throw FileError(path_,
                  fmt::format("cannot read a volume with {} '{}'", name, printable(text(name))));
}

std::shared_ptr<VolumeReader> openUncompressed(VolumeHeader header, std::uint64_t start,
                                               std::int64_t skip, std::endian order) {
  auto file = std::make_shared<InputFile>(header.files.back());
  const std::uint64_t offset =
      skip == -1 ? file->size() - std::min(file->size(), header.bytes()) : start + skip;
  return makePackedReader(std::move(header), std::move(file), offset, order);
}

std::unique_ptr<VolumeWriter> makeTextHeaderWriter(const Path& path, bool detached,
                                                   HeaderFormatter format, OutputFiles& files,
                                                   LayerOrder layerOrder) {
  return std::make_unique<TextHeaderWriter>(path, detached, format, files, layerOrder);
}

std::optional<double> millimetresIn(std::string_view unit) {
  // ImageJ writes the micro sign as an escape.
  constexpr std::array<std::pair<std::string_view, double>, 6> kUnits{{
      {"nm,nanometer,nanometers", 1e-6},
      {"um,micron,microns,micrometer,micrometers,\u00B5m,\u03BCm,\\u00b5m", 1e-3},
      {"mm,millimeter,millimeters", 1},
      {"cm,centimeter,centimeters", 10},
      {"inch,inches", 25.4},
      {"m,meter,meters", 1e3},
  }};
  for (const auto& [spellings, millimetres] : kUnits) {
    if (isAmong(lowerCase(unit), spellings)) return millimetres;
  }
  return std::nullopt;
}

std::optional<double> secondsIn(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 4> kUnits{{
      {"ms,msec,millisecond,milliseconds", 1e-3},
      {"s,sec,second,seconds", 1},
      {"min,minute,minutes", 60},
      {"h,hr,hour,hours", 3600},
  }};
  for (const auto& [spellings, seconds] : kUnits) {
    if (isAmong(lowerCase(unit), spellings)) return seconds;
  }
  return std::nullopt;
}

}  // namespace vxs
