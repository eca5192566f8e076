#include "volume/io/files/output_files.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "tests/support/volumes.hpp"

namespace vxs::test {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(OutputFiles, AppearOnlyOnCommit) {
  const TemporaryFolder folder;
  std::ofstream(folder / "old") << "before";
  for (const bool commit : {false, true}) {
    {
      OutputFiles files;
      files.create(folder / "old").writeText("after");
      files.create(folder / "new").writeText("new");
      EXPECT_THAT(folder.names(),
                  ElementsAre(testing::StartsWith("."), testing::StartsWith("."), "old"));
      if (commit) files.commit();
    }
    EXPECT_EQ(folder.names(),
              (commit ? std::vector<std::string>{"new", "old"} : std::vector<std::string>{"old"}));
    EXPECT_EQ(readTextFile(folder / "old"), commit ? "after" : "before");
  }
}

TEST(OutputFiles, AFailedRenameTakesBackTheEarlierOnes) {
  const TemporaryFolder folder;
  std::ofstream(folder / "old") << "before";
  {
    OutputFiles files;
    for (const char* name : {"old", "new", "blocked"})
      files.create(folder / name).writeText("after");
    std::filesystem::create_directory(folder / "blocked");
    EXPECT_THAT(errorOf([&] { files.commit(); }), HasSubstr("blocked"));
  }
  EXPECT_THAT(folder.names(), ElementsAre("blocked", "old"));
  EXPECT_EQ(readTextFile(folder / "old"), "before");
}

TEST(OutputFiles, NeverReplaceAnInputUnderAnyName) {
  const TemporaryFolder folder;
  std::ofstream(folder / "scan") << "voxels";
  std::filesystem::create_symlink("scan", folder / "link");
  OutputFiles files({folder / "scan"});
  for (const char* name : {"scan", "./scan", "link"}) {
    EXPECT_THAT(errorOf([&] { files.create(folder / name); }), HasSubstr("its own input"));
  }
}

}  // namespace vxs::test
