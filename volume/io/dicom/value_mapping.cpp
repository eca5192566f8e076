#include "volume/io/dicom/value_mapping.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>

#include <algorithm>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"

namespace vxs::dicom {
namespace {

constexpr int kWordValues = 1 << 16;

/// Interprets a table's 16-bit bound with the pixels' signedness, which implicit VR leaves open.
int storedValue(double number, const PixelFormat& format) {
  const int word =
      static_cast<int>(std::clamp<double>(number, -kWordValues, kWordValues)) & (kWordValues - 1);
  return limitsOf(format.type).low < 0 && word >= kWordValues / 2 ? word - kWordValues : word;
}

/// Reads a Modality LUT (DICOM PS3.3 C.11.1).
LookUpTable modalityTable(DcmItem& lut, const PixelFormat& format) {
  const std::vector<double> descriptor = checkedNumbers(lut, DCM_LUTDescriptor, 3);
  const Uint16* words = nullptr;
  unsigned long wordCount = 0;
  if (descriptor.empty() || lut.findAndGetUint16Array(DCM_LUTData, words, &wordCount).bad() ||
      words == nullptr)
    throw Error("its modality look-up table cannot be read");
  const auto stated = static_cast<std::size_t>(storedValue(descriptor[0], {}));
  const std::size_t count = stated == 0 ? kWordValues : stated;

  LookUpTable table{storedValue(descriptor[1], format), {}};
  if (wordCount >= count) {
    table.values.assign(words, words + count);
  } else if (descriptor[2] == 8 && 2 * wordCount >= count) {
    table.values.assign(reinterpret_cast<const Uint8*>(words),
                        reinterpret_cast<const Uint8*>(words) + count);
  } else {
    throw Error("its modality look-up table has fewer entries than it says");
  }
  return table;
}

std::string unitOf(DcmItem& mapping) {
  const auto codes = itemsOf(mapping, DCM_MeasurementUnitsCodeSequence);
  std::string unit;
  for (const DcmTagKey& tag : {DCM_CodeValue, DCM_LongCodeValue}) {
    if (unit.empty() && !codes.empty()) unit = freeText(*codes.front(), tag);
  }
  if (unit == "[hnsf'U]") return "HU";
  return unit == "1" ? "" : unit;
}

/// The items of the Real World Value Mapping Sequence that share the first item's unit. Each maps a
/// range of stored values. Items in other units are alternatives, and are dropped.
std::vector<DcmItem*> realWorldMappings(DcmItem& data, const Frame& frame) {
  std::vector<DcmItem*> items;
  for (DcmItem* holder : {frame.groups()[0], frame.groups()[1], &data}) {
    if (items.empty() && holder != nullptr)
      items = itemsOf(*holder, DCM_RealWorldValueMappingSequence);
  }
  std::erase_if(items, [](DcmItem* item) {
    return !item->tagExistsWithValue(DCM_RealWorldValueSlope) &&
           !item->tagExistsWithValue(DCM_RealWorldValueLUTData);
  });
  const std::string unit = items.empty() ? "" : unitOf(*items.front());
  std::erase_if(items, [&](DcmItem* item) { return unitOf(*item) != unit; });
  return items;
}

ValueScale linearMappingOf(DcmItem& mapping) {
  return {number(mapping, DCM_RealWorldValueSlope, 1),
          number(mapping, DCM_RealWorldValueIntercept, 0)};
}

/// Tabulates real-world value mappings (PS3.3 C.7.6.16.2.11). Unmapped values become NaN.
LookUpTable realWorldTable(const std::vector<DcmItem*>& mappings, const PixelFormat& format) {
  const auto rangeOf = [&](DcmItem* mapping) {
    return LevelRange{storedValue(number(*mapping, DCM_RealWorldValueFirstValueMapped, 0), format),
                      storedValue(number(*mapping, DCM_RealWorldValueLastValueMapped, 0), format)};
  };
  LevelRange all = rangeOf(mappings.front());
  for (DcmItem* mapping : mappings) {
    const LevelRange own = rangeOf(mapping);
    if (own.empty()) throw Error("its real-world value mapping ends before it starts");
    all = {std::min(all.low, own.low), std::max(all.high, own.high)};
  }
  LookUpTable table{all.low, std::vector<float>(all.high - all.low + 1, NAN)};
  for (DcmItem* mapping : mappings) {
    const auto [first, last] = rangeOf(mapping);
    const Float64* entries = nullptr;
    unsigned long count = 0;
    mapping->findAndGetFloat64Array(DCM_RealWorldValueLUTData, entries, &count);
    if (entries != nullptr && count <= static_cast<std::size_t>(last - first))
      throw Error("its real-world value table has fewer entries than it says");
    const ValueScale line = linearMappingOf(*mapping);
    for (int stored = first; stored <= last; ++stored)
      table.values[stored - all.low] =
          static_cast<float>(entries != nullptr ? entries[stored - first] : line.value(stored));
  }
  return table;
}

/// Reads PixelPaddingValue and PixelPaddingRangeLimit (DICOM PS3.3 C.7.5.1.1.2).
std::optional<ValueRange> paddingOf(DcmItem& data, const PixelFormat& format) {
  const std::vector<double> value = numbers(data, DCM_PixelPaddingValue, 1);
  if (value.empty()) return std::nullopt;
  const double first = storedValue(value[0], format);
  const double last = storedValue(number(data, DCM_PixelPaddingRangeLimit, value[0]), format);
  return ValueRange{std::min(first, last), std::max(first, last)};
}

std::string unitOfRescale(DcmItem& data, const std::string& rescaleType) {
  if (text(data, DCM_Modality) == "CT" && (rescaleType.empty() || rescaleType == "HU")) return "HU";
  if (text(data, DCM_DoseUnits) == "GY") return "Gy";
  const std::string units = printable(text(data, DCM_Units));
  return units == "BQML" || rescaleType == "BQML" ? "Bq/ml" : units;
}

}  // namespace

void readValueMapping(DcmItem& data, const Frame& frame, Image& image) {
  image.padding = paddingOf(data, image.format);
  if (const auto luts = itemsOf(data, DCM_ModalityLUTSequence); !luts.empty()) {
    image.table = std::make_shared<const LookUpTable>(modalityTable(*luts.front(), image.format));
    image.info.unit = unitOfRescale(data, text(*luts.front(), DCM_ModalityLUTType));
    image.readDifferentlyInV01 = true;
    return;
  }

  DcmItem& values = frame.group(DCM_PixelValueTransformationSequence);
  const auto rescaleSlope = checkedNumbers(values, DCM_RescaleSlope, 1);
  const auto intercept = checkedNumbers(values, DCM_RescaleIntercept, 1);
  const double step =
      rescaleSlope.empty() ? number(values, DCM_DoseGridScaling, 1) : rescaleSlope[0];
  image.rescale = {step != 0 ? step : 1, intercept.empty() ? 0 : intercept[0]};
  image.info.unit = unitOfRescale(data, text(values, DCM_RescaleType));

  // A classic PET names the unit of its rescale. In an enhanced one, only the mapping has a unit.
  const auto mappings = realWorldMappings(data, frame);
  if (mappings.empty() || (data.tagExistsWithValue(DCM_Units) && !rescaleSlope.empty())) return;
  const ValueScale line = linearMappingOf(*mappings.front());
  const bool isLinear = std::ranges::all_of(mappings, [&](DcmItem* mapping) {
    return !mapping->tagExistsWithValue(DCM_RealWorldValueLUTData) &&
           linearMappingOf(*mapping) == line;
  });
  const bool repeatsRescale =
      isLinear && std::abs(line.step / image.rescale.step - 1) < 1e-4 &&
      std::abs(line.offset - image.rescale.offset) <= 1e-4 * std::abs(line.offset);
  if (!repeatsRescale) {
    if (image.rescale != ValueScale{} && text(data, DCM_Modality) != "PT") return;
    image.rescale = isLinear ? line : ValueScale{};
    if (!isLinear)
      image.table = std::make_shared<const LookUpTable>(realWorldTable(mappings, image.format));
    image.readDifferentlyInV01 = true;
  }
  if (!repeatsRescale || image.info.unit.empty()) image.info.unit = unitOf(*mappings.front());
}

void lookUpValues(const Image& image, std::span<const std::byte> stored, std::span<float> out) {
  withSampleType(image.format.type, [&]<typename Sample>(Sample) {
    const std::span samples(reinterpret_cast<const Sample*>(stored.data()), out.size());
    std::ranges::transform(samples, out.begin(), [table = image.table.get()](Sample sample) {
      if (table == nullptr) return static_cast<float>(sample);
      const double entry = std::min(static_cast<double>(sample) - table->first,
                                    static_cast<double>(table->values.size() - 1));
      return table->values[entry > 0 ? static_cast<std::size_t>(entry) : 0];
    });
  });
}

}  // namespace vxs::dicom
