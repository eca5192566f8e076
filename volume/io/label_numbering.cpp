#include "volume/io/label_numbering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace vxs {

namespace {

/// Rounds a value that misses a whole number only by `slack` and the error of float arithmetic.
double snapped(double value, double slack) {
  const double tolerance = slack + std::min(1e-5 * std::max(std::abs(value), 1.0), 0.01);
  return std::abs(value - std::round(value)) <= tolerance ? std::round(value) : value;
}

}  // namespace

LabelDecoder::LabelDecoder(std::shared_ptr<VolumeReader> reader)
    : reader_(std::move(reader)), narrowCodes_(kMaxLevel + 1) {
  requireValid(reader_->header());
}

void LabelDecoder::readAll(const SliceSink& consume, Progress& progress) {
  constexpr std::int64_t kVoxelsAtOnce = 1 << 21;
  const VolumeHeader& header = reader_->header();
  std::vector<Level> codes;
  progress.restart(header.grid.size.z);
  forEachSlab(header.grid.size, kVoxelsAtOnce, [&](Slices slab) {
    codes.resize(voxelCount(boxOf(slab, header.grid.size).size));
    read(slab, codes);
    consume(std::as_bytes(std::span(codes)));
    progress.advance(slab.count);
  });
  reader_->requireEnd();
  if (hasFractions_ || range_.low < 0 || range_.high > UINT32_MAX) {
    throw FileError(
        header.files.front(),
        fmt::format(
            "labels must be whole numbers from 0 to {}, but these {}run from {:.10g} to {:.10g}",
            UINT32_MAX, hasFractions_ ? "have fractions and " : "", range_.low, range_.high));
  }
  if (hasTooMany_)
    throw FileError(header.files.front(), "it holds more than 65,535 labels, which is the limit");
}

void LabelDecoder::read(Slices slices, std::span<Level> codes) {
  const VolumeHeader& header = reader_->header();
  std::vector<std::byte> bytes(header.sliceBytes() * slices.count);
  reader_->read(slices, bytes);
  const std::size_t area = codes.size() / slices.count;
  withSampleType(header.type, [&]<typename Sample>(Sample) {
    for (int z = 0; z < slices.count; ++z) {
      const ValueScale rescale =
          header.rescale.at(header.rescale.size() > 1 ? slices.first + z : 0);
      // NiBabel stores float labels as integers with a fine scale, which is off by up to half a
      // step.
      const double slack = isInteger(header.type) && std::abs(rescale.step) < 0.02
                               ? 0.51 * std::abs(rescale.step)
                               : 0;
      const auto samples = spanOf<Sample>(std::span(bytes)).subspan(area * z, area);
      for (std::size_t first = 0, end = 0; first < area; first = end) {
        end = first + 1;
        while (end < area && samples[end] == samples[first]) ++end;
        std::fill_n(&codes[area * z + first], end - first,
                    codeOf(snapped(rescale.value(samples[first]), slack)));
      }
    }
  });
}

Level LabelDecoder::codeOf(double value) {
  if (std::isnan(value)) return 0;
  range_ = {std::min(range_.low, value), std::max(range_.high, value)};
  hasFractions_ = hasFractions_ || !isWhole(value);
  if (value < 1 || value > UINT32_MAX || hasFractions_ || hasTooMany_) return 0;
  const auto number = static_cast<LabelNumber>(value);
  Level& code = number <= kMaxLevel ? narrowCodes_[number] : wideCodes_[number];
  if (code != 0) return code;
  hasTooMany_ = values_.size() > kMaxLevel;
  if (hasTooMany_) return 0;
  values_.push_back(number);
  return code = static_cast<Level>(values_.size() - 1);
}

LabelNumbering::LabelNumbering(ImportedLabels& labels, const ImportedLabels& others)
    : styles_(labels.styles), notices_(labels.notices), isStored_(kMaxLevel + 1) {
  for (const ImportedLabels* taken : {&std::as_const(labels), &others}) {
    const auto take = [&](Level label) {
      isStored_[label] = true;
      takenNumbers_.insert(numberOf(label, taken->styles));
    };
    for (const auto& [label, style] : taken->styles) take(label);
    for (const HostLayer& layer : taken->layers) std::ranges::for_each(layer.labels, take);
  }
}

void LabelNumbering::chooseNumbers(FileLabelStyles& styles) {
  std::vector<LabelStyle*> displaced;
  for (auto& [value, style] : styles) {
    style.number = style.number.value_or(value);
    if (!takenNumbers_.insert(*style.number).second) displaced.push_back(&style);
  }
  // The search goes on from the last number given, so that its time stays linear.
  LabelNumber next = 1;
  for (LabelStyle* style : displaced) {
    next = std::max(next, style->number.value());
    while (!takenNumbers_.insert(next).second) next = next == UINT32_MAX ? 1 : next + 1;
    style->number = next;
  }
}

std::vector<Level> LabelNumbering::add(const VolumeHeader& header,
                                       const std::vector<LabelNumber>& values) {
  FileLabelStyles styles = header.labelStyles;
  for (const LabelNumber value : std::span(values).subspan(1)) styles[value];
  // An empty mask still takes a number, so that the same files give the same numbers for each scan.
  if (styles.empty() && !header.maskName.empty()) {
    styles[1];
    notices_.push_back(
        fmt::format("The mask {} is empty, so tables have no row for it.", header.maskName));
  }
  if (styles.size() == 1 && header.labelStyles.empty())
    styles.begin()->second.name = header.maskName;
  if (takenNumbers_.size() + styles.size() > kMaxLevel)
    throw FileError(header.files.front(),
                    "with its labels there would be more than 65,535, which is the limit");
  chooseNumbers(styles);

  std::map<LabelNumber, Level> stored{{0, 0}};
  for (auto& [value, style] : styles) {
    if (const LabelNumber number = style.number.value();
        number <= kMaxLevel && !isStored_[number]) {
      isStored_[stored[value] = static_cast<Level>(number)] = true;
      style.number.reset();
    }
  }
  // The others take the highest free stored values, in the order of their own values.
  Level free = kMaxLevel;
  for (const auto& [value, style] : std::views::reverse(styles)) {
    if (!style.number) continue;
    while (isStored_[free]) --free;
    isStored_[stored[value] = free] = true;
  }
  for (const auto& [value, style] : styles) {
    if (style != LabelStyle{}) styles_[stored[value]] = style;
  }

  std::vector<Level> table;
  table.reserve(values.size());
  for (const LabelNumber value : values) table.push_back(stored[value]);
  return table;
}

}  // namespace vxs
