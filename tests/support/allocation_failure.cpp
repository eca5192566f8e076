#include "tests/support/allocation_failure.hpp"

#include <gmock/gmock.h>

#include <atomic>

#include "tests/support/volumes.hpp"
#include "volume/document/document.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

constexpr std::int64_t kPlenty = INT64_MAX;
std::atomic<std::int64_t> allocationsLeft = kPlenty;

}  // namespace

bool isOutOfMemory() { return --allocationsLeft < 0; }

void expectSurvivesEveryAllocationFailure(const std::function<void(gl::Backend&)>& make) {
  const auto scan = scanOf(noise({40, 21, 19}, 1));
  const Steps first = parseRecipe("median\nthreshold min=30000", "");
  const Steps more = parseRecipe(
      "gaussian sigma=3vox\notsu label=2\nopen radius=1vox\nislands keep=3\nfill-holes\n"
      "paint points=5,5,5 radius=2vox\ncrop from=1,1,1\ndistance\nmeasure",
      "");
  Progress progress;
  std::optional<std::pair<Volume, Volume>> expected;
  for (std::int64_t allowed = kPlenty;; allowed = allowed == kPlenty ? 0 : allowed + 1) {
    SCOPED_TRACE(testing::Message() << "after " << allowed << " allocations");
    gl::Backend backend;
    make(backend);
    if (!backend.engine) return;
    gl::ShownState shown;
    Document document(*backend.engine, scan, 1 << 30, [&](const State& state) {
      if (backend.presenter) shown = backend.presenter->present(state);
    });
    const auto voxels = [&] {
      return std::pair(download(*backend.engine, *document.state().intensities),
                       labelsOf(*backend.engine, document.state()));
    };
    const auto expectVoxels = [&](const std::pair<Volume, Volume>& wanted) {
      EXPECT_TRUE(sameVoxels(voxels().first, wanted.first));
      EXPECT_TRUE(sameVoxels(voxels().second, wanted.second));
    };
    document.append(first, progress);
    const auto before = voxels();

    allocationsLeft = allowed;
    const std::string error = errorOf<OutOfMemory>([&] { document.append(more, progress); });
    const bool ranOut = allocationsLeft.exchange(kPlenty) < 0;
    if (ranOut) {
      EXPECT_THAT(error, testing::HasSubstr("out of memory"));
      ASSERT_EQ(document.steps(), first);
      expectVoxels(before);
      document.append(more, progress);
    }
    if (!expected) expected = voxels();
    expectVoxels(expected.value());
    if (ranOut || allowed == kPlenty) continue;
    EXPECT_GT(allowed, 20);
    return testing::Test::RecordProperty("shortages", static_cast<int>(allowed));
  }
}

}  // namespace vxs::test
