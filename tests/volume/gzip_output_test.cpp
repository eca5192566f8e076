#include "volume/io/output/gzip_output.hpp"

#include <random>

#include "tests/support/volumes.hpp"
#include "volume/io/input_file.hpp"

namespace vxs::test {

// Each write ends a block, so these give hundreds of end codes and every length of padding.
TEST(GzipOutput, InflatesToWhatWasWrittenInAnyPartsOfAnyEntropy) {
  const TemporaryFolder folder;
  OutputFiles files;
  GzipOutput gzip(files.create(folder / "parts.gz"));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same on each run
  std::vector<std::byte> written;
  for (int part = 0; part < 600; ++part) {
    const std::size_t first = written.size();
    const std::size_t length = random() % (std::size_t{1} << part % 19);
    const auto kinds = 1U << random() % 9;
    const auto longestRun = 1U << random() % 10;
    while (written.size() < first + length)
      written.insert(written.end(), 1 + random() % longestRun, std::byte(random() % kinds));
    gzip.write(std::span(written).subspan(first));
  }
  gzip.finish();
  files.commit();
  std::vector<std::byte> read(written.size());
  openCompressed(folder / "parts.gz")->read(0, read);
  EXPECT_TRUE(read == written);
  EXPECT_LT(std::filesystem::file_size(folder / "parts.gz"), written.size() / 2);
}

}  // namespace vxs::test
