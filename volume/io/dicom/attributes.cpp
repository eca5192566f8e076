#include "volume/io/dicom/attributes.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcrledrg.h>
#include <dcmtk/dcmdata/dcsequen.h>
#include <dcmtk/dcmdata/dcspchrs.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <mutex>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs::dicom {
namespace {

constexpr char kEscape = '\x1B';

bool isPlainAscii(char byte) { return static_cast<unsigned char>(byte) < 0x80 && byte != kEscape; }

template <typename Number>
std::string numbersIn(std::string_view bytes) {
  std::vector<Number> values(bytes.size() / sizeof(Number));
  std::copy_n(bytes.begin(), values.size() * sizeof(Number),
              reinterpret_cast<char*>(values.data()));
  return fmt::format("{}", fmt::join(values, "\\"));
}

}  // namespace

void setUpDcmtk() {
  static std::once_flag once;
  std::call_once(once, [] {
    OFLog::configure(OFLogger::OFF_LOG_LEVEL);
    dcmEnableUnknownVRConversion.set(OFTrue);  // some archives store standard tags as UN
    DJDecoderRegistration::registerCodecs();
    DJLSDecoderRegistration::registerCodecs();
    DcmRLEDecoderRegistration::registerCodecs();
  });
  // Without its dictionary, DCMTK misreads implicit VR and says nothing.
  if (!dcmDataDict.isDictionaryLoaded()) {
    throw Error(
        "DCMTK's data dictionary was not found: install it, or name dicom.dic in DCMDICTPATH");
  }
}

std::string text(DcmItem& item, const DcmTagKey& tag) {
  // DCMTK loads long values lazily, and a damaged file may claim any length, so check it first.
  DcmElement* element = nullptr;
  if (item.findAndGetElement(tag, element).bad() ||
      element->getLengthField() > limits::kHeaderBytes)
    return {};
  OFString value;
  if (element->getOFStringArray(value).bad()) return {};
  return std::string(trim({value.c_str(), std::strlen(value.c_str())}));
}

std::optional<std::string> convertedText(DcmItem& item, const DcmTagKey& tag) {
  std::string stored = text(item, tag);
  if (std::ranges::all_of(stored, isPlainAscii)) return stored;
  DcmItem* declaring = &item;
  while (!declaring->tagExists(DCM_SpecificCharacterSet) && declaring->getParentItem() != nullptr)
    declaring = declaring->getParentItem();

  DcmSpecificCharacterSet converter;
  OFString converted;
  if (converter.selectCharacterSet(*declaring).bad() ||
      converter.convertString(stored.data(), stored.size(), converted, "\\^=").bad())
    return std::nullopt;
  return std::string(converted.c_str(), converted.size());
}

std::string freeText(DcmItem& item, const DcmTagKey& tag) {
  if (const auto converted = convertedText(item, tag)) return printable(*converted);
  std::string ascii = text(item, tag);
  // After an escape sequence to another character set, even ASCII bytes stand for other letters.
  if (constexpr std::string_view kToAscii = "\x1B(B"; ascii.starts_with(kToAscii))
    ascii.erase(0, kToAscii.size());
  if (const std::size_t escape = ascii.find(kEscape); escape != std::string::npos)
    ascii.resize(escape + 1);
  std::ranges::replace_if(ascii, std::not_fn(isPlainAscii), '?');
  return printable(ascii);
}

std::vector<DcmItem*> itemsOf(DcmItem& item, const DcmTagKey& sequence) {
  std::vector<DcmItem*> items;
  DcmSequenceOfItems* found = nullptr;
  if (item.findAndGetSequence(sequence, found).bad()) return items;
  // Iterate, as fetching each item by index would walk DCMTK's list from its start every time.
  for (DcmObject* next = nullptr; (next = found->nextInContainer(next)) != nullptr;)
    items.push_back(&dynamic_cast<DcmItem&>(*next));
  return items;
}

std::vector<double> numbers(DcmItem& item, const DcmTagKey& tag, std::size_t count) {
  std::vector<double> values;
  const std::string stored = text(item, tag);
  for (const std::string_view part : split(stored, "\\")) {
    if (part.empty()) continue;
    const auto value = parseDecimal(part);
    if (!value) return {};
    values.push_back(*value);
  }
  values.resize(values.size() < count ? 0 : count);
  return values;
}

std::vector<double> allNumbers(DcmItem& item, const DcmTagKey& tag) {
  DcmElement* element = nullptr;
  if (item.findAndGetElement(tag, element).bad()) return {};
  // DCMTK's own joining of a string's values takes quadratic time.
  char* stored = nullptr;
  const bool isString = element->isaString() && element->getLengthField() <= limits::kTextBytes &&
                        element->getString(stored).good() && stored != nullptr;
  const std::string all = isString ? stored : text(item, tag);
  std::vector<double> values;
  for (const std::string_view part : split(all, "\\")) {
    if (part.empty()) continue;
    const auto value = parseDecimal(part);
    if (!value)
      throw Error(fmt::format("its {} holds '{:.30}', which is not a number", nameOf(tag),
                              printable(part)));
    values.push_back(*value);
  }
  return values;
}

std::vector<double> checkedNumbers(DcmItem& item, const DcmTagKey& tag, std::size_t count) {
  std::vector<double> values = numbers(item, tag, count);
  if (const std::string stored = text(item, tag);
      values.empty() && stored.find_first_not_of("\\ ") != std::string::npos) {
    throw Error(fmt::format("its {} is '{:.60}', which is not {}", nameOf(tag), printable(stored),
                            count == 1 ? "a number" : fmt::format("{} numbers", count)));
  }
  return values;
}

std::string nameOf(const DcmTagKey& tag) {
  return fmt::format("{} {}", DcmTag(tag).getTagName(), tag.toString().c_str());
}

std::optional<DcmTagKey> keyOf(DcmItem& item, const PrivateTag& tag) {
  constexpr Uint16 kFirstBlock = 0x10;
  constexpr Uint16 kEndOfUsualBlocks = 0x18;
  const auto keyIn = [&](Uint16 block) {
    return DcmTagKey(tag.group, static_cast<Uint16>(block << 8 | tag.element));
  };
  for (Uint16 block = kFirstBlock; block < kEndOfUsualBlocks; ++block) {
    if (lowerCase(text(item, DcmTagKey(tag.group, block))) == lowerCase(tag.creator))
      return keyIn(block);
  }
  if (item.tagExistsWithValue({tag.group, kFirstBlock}) || !isMadeBy(item, tag.vendor))
    return std::nullopt;
  return keyIn(kFirstBlock);
}

std::string text(DcmItem& item, const PrivateTag& tag) {
  const auto key = keyOf(item, tag);
  DcmElement* element = nullptr;
  if (!key || item.findAndGetElement(*key, element).bad()) return {};
  constexpr Uint32 kLongest = 256;
  const DcmEVR type = element->getVR();
  if (type != EVR_UN && type != EVR_UNKNOWN && type != EVR_UNKNOWN2B && type != EVR_OB)
    return text(item, *key);

  Uint8* start = nullptr;
  if (element->getLengthField() > kLongest || element->getUint8Array(start).bad() ||
      start == nullptr)
    return {};
  const std::string_view bytes(reinterpret_cast<const char*>(start), element->getLengthField());
  if (tag.type == EVR_FL) return numbersIn<float>(bytes);
  if (tag.type == EVR_FD) return numbersIn<double>(bytes);
  if (tag.type == EVR_US) return numbersIn<std::uint16_t>(bytes);
  if (tag.type == EVR_SS) return numbersIn<std::int16_t>(bytes);
  return std::string(trim(bytes.substr(0, bytes.find('\0'))));
}

bool isMadeBy(DcmItem& item, std::string_view vendor) {
  const std::string manufacturer = lowerCase(text(item, DCM_Manufacturer));
  return std::ranges::any_of(split(manufacturer, " ,._-/"), [&](std::string_view word) {
    return word == vendor || (vendor == "ge" && (word == "gems" || word == "gehc"));
  });
}

double number(DcmItem& item, const DcmTagKey& tag, double absent) {
  const auto values = numbers(item, tag, 1);
  return values.empty() ? absent : values[0];
}

int integer(DcmItem& item, const DcmTagKey& tag, int absent) {
  return static_cast<int>(std::clamp(number(item, tag, absent), -2e9, 2e9));
}

std::string parseErrorMessage(const OFCondition& status) {
  return fmt::format("the DICOM file is truncated or damaged ({})", status.text());
}

}  // namespace vxs::dicom
