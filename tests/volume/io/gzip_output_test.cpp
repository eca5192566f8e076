#include "volume/io/files/gzip_output.hpp"

#include <zlib.h>

#include <random>

#include "tests/support/volumes.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::test {
namespace {

using Bytes = std::vector<std::byte>;

/// Returns byte strings of many lengths and entropies.
std::vector<Bytes> randomParts() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same on each run
  std::vector<Bytes> parts;
  for (int number = 0; number < 600; ++number) {
    const std::size_t length = random() % (std::size_t{1} << number % 19);
    const auto kinds = 1U << random() % 9;
    const auto longestRun = 1U << random() % 10;
    Bytes& part = parts.emplace_back();
    while (part.size() < length)
      part.insert(part.end(), 1 + random() % longestRun, std::byte(random() % kinds));
  }
  return parts;
}

void writeGzip(const Path& path, const std::vector<Bytes>& writes) {
  OutputFiles files;
  GzipOutput gzip(files.create(path));
  for (const Bytes& bytes : writes) gzip.write(bytes);
  gzip.finish();
  files.commit();
}

bool inflatesTo(const Path& path, const Bytes& expected) {
  Bytes read(expected.size());
  openCompressed(path)->read(0, read);
  return read == expected;
}

}  // namespace

// Each stream ends in a short block, so the inputs give hundreds of end codes and every length of
// padding. zlib reads on through the empty blocks that follow, to the checksum.
TEST(GzipOutput, InflatesToWhatWasWrittenOfAnyLengthAndEntropy) {
  const TemporaryFolder folder;
  const Path file = folder / "part.gz";
  for (const Bytes& part : randomParts()) {
    writeGzip(file, {part});
    Bytes read(part.size() + 1);
    gzFile stream = gzopen(file.c_str(), "rb");
    const int length = gzread(stream, read.data(), static_cast<unsigned>(read.size()));
    ASSERT_EQ(gzclose(stream), Z_OK);
    ASSERT_EQ(length, std::ssize(part));
    read.pop_back();
    ASSERT_TRUE(read == part);
    std::filesystem::remove(file);
  }
}

TEST(GzipOutput, GivesTheSameBytesHoweverTheWritesAreCut) {
  const TemporaryFolder folder;
  const std::vector<Bytes> parts = randomParts();
  Bytes whole;
  for (const Bytes& part : parts) whole.insert(whole.end(), part.begin(), part.end());
  writeGzip(folder / "parts.gz", parts);
  writeGzip(folder / "whole.gz", {whole});
  EXPECT_TRUE(inflatesTo(folder / "parts.gz", whole));
  EXPECT_TRUE(readTextFile(folder / "parts.gz") == readTextFile(folder / "whole.gz"));
  EXPECT_LT(std::filesystem::file_size(folder / "parts.gz"), whole.size() / 2);
}

}  // namespace vxs::test
