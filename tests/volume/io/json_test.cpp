#include "volume/io/files/json.hpp"

#include <gmock/gmock.h>

#include <glm/mat3x3.hpp>

#include "volume/io/raw/raw_json.hpp"

namespace vxs::test {
namespace {

template <typename Value>
Value read(const char* text) {
  return SortedJson::parse(text).get<Value>();
}

template <typename Value>
void expectRefused(std::initializer_list<const char*> texts) {
  for (const char* text : texts) EXPECT_THROW(read<Value>(text), SortedJson::exception) << text;
}

}  // namespace

TEST(Json, TakesEveryWholeNumberThatFits) {
  EXPECT_EQ(read<std::uint16_t>("65535"), 65535);
  EXPECT_EQ(read<std::uint16_t>("3.0"), 3);
  EXPECT_EQ(read<int>("-2147483648"), INT32_MIN);
  EXPECT_EQ(read<std::int64_t>("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(read<std::uint64_t>("18446744073709551615"), UINT64_MAX);
}

TEST(Json, RefusesANumberThatACastWouldChange) {
  expectRefused<std::uint16_t>({"65536", "65536.0", "-1", "1.5", "true", "\"1\""});
  expectRefused<std::int64_t>({"9223372036854775808", "9223372036854775808.0", "-1e19"});
  expectRefused<std::uint64_t>({"-1", "18446744073709551616"});
  expectRefused<std::array<std::uint8_t, 3>>({"[0, 256, 0]"});
  expectRefused<std::vector<int>>({"[1, 4294967297]"});
}

TEST(Json, SharedTypesKeepTheirStoredShapes) {
  const auto expectStoredAs = []<typename Value>(const Value& value, const char* text) {
    EXPECT_EQ(SortedJson(value), SortedJson::parse(text));
    EXPECT_TRUE(read<Value>(text) == value) << text;
  };
  expectStoredAs(glm::dmat3(1, 2, 3, 4, 5, 6, 7, 8, 9), "[[1, 2, 3], [4, 5, 6], [7, 8, 9]]");
  expectStoredAs(std::optional<glm::dvec3>(), "null");
  expectStoredAs(std::optional(ValueRange{1, 2}), "[1, 2]");
  expectStoredAs(std::filesystem::path("a//b"), R"("a//b")");
  expectStoredAs(std::filesystem::path("a\xFF"), "[97, 255]");
  expectStoredAs(RawLayout{{1, 2, 3}, SampleType::Uint16, std::endian::big, 4},
                 R"({"size": [1, 2, 3], "type": "uint16", "endian": "big", "offset": 4})");
}

}  // namespace vxs::test
