// Compares the scratch memory that steps declare with what they allocate from an engine.

#include "tests/support/all_steps.hpp"
#include "tests/support/volumes.hpp"
#include "tests/volume/forwarding_engine.hpp"
#include "volume/model/phantom.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

/// Logs each allocation and release. An upload counts as an allocation, as a GPU makes a copy.
class AllocationLoggingEngine final : public ForwardingEngine {
 public:
  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    return watched(ForwardingEngine::recycle(layout, wanted), bytesOf(layout));
  }
  VoxelsPtr upload(std::shared_ptr<const HostVolume> source, Role role) override {
    return watched(ForwardingEngine::upload(source, role), std::ssize(source->bytes()));
  }
  std::shared_ptr<void> allocateScratch(std::size_t bytes) override {
    return watched(ForwardingEngine::allocateScratch(bytes), static_cast<std::int64_t>(bytes));
  }

  /// Returns the peak of the temporary memory that `step` allocates and frees again.
  std::size_t peakOf(const Step& step, const State& input) {
    const std::size_t first = changes_.size();
    Progress progress;
    State result;
    try {
      result = step.run(input, *this, progress);
    } catch (const Error&) {
      ++failures;  // the memory allocated before the error still counts
    }
    std::int64_t held = 0;
    std::int64_t peak = 0;
    for (const Change& change : std::span(changes_).subspan(first)) {
      held += change.isTemporary ? change.bytes : 0;
      peak = std::max(peak, held);
    }
    return peak;
  }

  int failures = 0;

 private:
  struct Change {
    std::int64_t bytes = 0;
    bool isTemporary = false;
  };

  static std::int64_t bytesOf(const Layout& layout) {
    return voxelCount(layout.size) * static_cast<std::int64_t>(vxs::bytesOf(layout.type));
  }

  template <typename Memory>
  std::shared_ptr<Memory> watched(std::shared_ptr<Memory> memory, std::int64_t bytes) {
    changes_.push_back({bytes});
    return {memory.get(), [this, memory, bytes, taken = changes_.size() - 1](Memory*) mutable {
              memory.reset();
              changes_[taken].isTemporary = true;
              changes_.push_back({-bytes, true});
            }};
  }

  std::vector<Change> changes_;
};

/// An allowance for label sets and weights, which scratch bounds omit. A `kBulky` mask is larger.
constexpr std::size_t kSmallTables = 20'000;
constexpr Int3 kBulky{67, 60, 48};

/// The last step of each recipe is measured. Together they cover every path of every operation.
constexpr std::array kRecipes{
    "gaussian",
    "median",
    "mean",
    "minimum radius=5vox",
    "maximum radius=5vox",
    "tophat",
    "unsharp",
    "gradient",
    "bilateral sigma=0.5vox",
    "diffusion iterations=1",
    "nlm search=0.6mm",
    "vesselness scales=1",
    "distance",
    "thickness",
    "clamp min=9",
    "invert",
    "mask",
    "crop from=0,0,0 to=9,9,9",
    "paint points=0,0,0 radius=1vox label=65535\ncrop label=1",
    "lesion seed=0,0,0",
    "resample interpolation=nearest",
    "resample interpolation=cubic",
    "restore",
    "crop from=0,0,0 to=9,9,9\nrestore",
    "resample\nrestore",
    "saved-labels",
    "threshold min=40%",
    "otsu within=1",
    "grow seed=0,0,0 min=32768",
    "grow-from-seeds",
    "grow-from-seeds within=1 seeds=2",
    "otsu classes=3",
    "region shape=ball label=3\nclassify",
    "active-contour iterations=2",
    "region shape=ball",
    "paint points=0,0,0;9,9,9 label=3 overwrite=share",
    "scissors outline=0,0,0;9,0,0;0,9,0 depth=slice",
    "scissors outline=0,0,0;9,0,0;0,9,0\npaint points=0,0,0 label=3 "
    "radius=1vox\npaint points=0,0,9 label=3 radius=1vox\nfill-between label=3",
    "dilate radius=9vox",
    "dilate radius=12vox",
    "erode radius=8mm",
    "open",
    "close radius=17vox",
    "smooth",
    "fill-holes",
    "islands keep=2",
    "islands keep=2 border=drop",
    "islands where=\"solidity > 0.9 and median > 9\"",
    "split",
    "separate",
    "merge from=1 label=3",
    "describe name=bone",
    "measure of=1"};

/// Noise, a checkerboard and a constant volume, with their upper halves labelled and a label
/// locked.
std::vector<Scan> scansOf(Int3 size) {
  std::vector<Scan> scans;
  for (const Volume& volume :
       {noise(size, 1),
        volumeFrom(size, [](Int3 at) { return (at.x + at.y + at.z) % 2 == 0 ? kMaxLevel : 0; }),
        noise(size, 0, {kMaxLevel, kMaxLevel})}) {
    Scan& scan = scans.emplace_back(*scanOf(volume, {.size = {}, .spacing = {0.5, 2, 2}}));
    scan.labels.layers = {layerOf(volumeFrom(size, [&](Int3 at) {
      return at == Int3{0, 3, 3} ? 2 : voxel(volume, at) >> 15;
    }))};
    scan.labels.styles[2].locked = true;
    scan.savedLabels.layers = {layerOf(noise(size + size, 2, {0, 3}))};
  }
  return scans;
}

struct Use {
  std::size_t bound = 0;
  std::size_t peak = 0;  ///< The highest peak among the scans.
};

Use useOf(const std::string& recipe, const std::vector<Scan>& scans) {
  const Steps steps = parseRecipe(recipe, "test");
  AllocationLoggingEngine engine;
  Use use;
  for (const Scan& scan : scans) {
    Progress progress;
    State input = sourceState(engine, scan);
    for (const Step& step : std::span(steps).first(steps.size() - 1))
      input = step.run(input, engine, progress);
    use.bound = steps.back().scratchBytes(input.grid, input);
    use.peak = std::max(use.peak, engine.peakOf(steps.back(), input));
  }
  // `split` rejects a checkerboard, which has more connected components than there are labels.
  EXPECT_LE(engine.failures, recipe == "split" ? 1 : 0);
  return use;
}

std::vector<std::string> everyOperation() {
  std::vector<std::string> recipes(kRecipes.begin(), kRecipes.end());
  std::ranges::move(examplesNotCoveredBy(recipes), std::back_inserter(recipes));
  return recipes;
}

}  // namespace

TEST(Scratch, TheBoundHoldsAndIsNearTheWorstPeak) {
  const std::vector<Scan> scans = scansOf(kBulky);
  for (const std::string& recipe : everyOperation()) {
    SCOPED_TRACE(recipe);
    const Use use = useOf(recipe, scans);
    EXPECT_LE(use.peak, use.bound + kSmallTables);
    EXPECT_LE(use.bound, 2 * use.peak);
  }
}

TEST(Scratch, TheBoundHoldsForFloatsWithMissingVoxels) {
  const std::vector<Scan> scans{*withFloats(scansOf(kBulky).front())};
  for (const std::string& recipe : everyOperation()) {
    SCOPED_TRACE(recipe);
    const Use use = useOf(recipe, scans);
    EXPECT_LE(use.peak, use.bound + kSmallTables);
  }
}

TEST(Scratch, TheBoundHoldsForLabelsThatOverlap) {
  std::vector<Scan> scans{scansOf(kBulky).front()};
  scans.front().labels.layers.push_back(
      layerOf(volumeFrom(kBulky, [](Int3 at) { return at.x < 30 ? 7 : 0; })));
  std::vector<std::string> recipes = everyOperation();
  recipes.insert(recipes.end(),
                 {"dilate label=all", "fill-holes label=1,7 overwrite=share",
                  "threshold min=9 label=3 overwrite=share", "merge from=1,7 label=3"});
  for (const std::string& recipe : recipes) {
    SCOPED_TRACE(recipe);
    const Use use = useOf(recipe, scans);
    EXPECT_LE(use.peak, use.bound + kSmallTables);
  }
}

TEST(Scratch, TheBoundHoldsForRegistration) {
  Progress progress;
  const std::vector<Scan> scans{makePhantom({48, 56, 44}, progress)};
  // The worst mask is the whole scan.
  const std::string start = "region\nmedian out=b\ntransform in=b rotate=0,0,4\n";
  for (const char* recipe :
       {"register in=b", "register in=b type=deformable", "register in=b within=1",
        "register in=b type=deformable metric=mi", "register in=b type=deformable\nmeasure in=b",
        "transform in=b labels=1", "jacobian in=b"}) {
    SCOPED_TRACE(recipe);
    const Use use = useOf(start + recipe, scans);
    EXPECT_LE(use.peak, use.bound + kSmallTables);
    if (std::string_view(recipe).starts_with("register") &&
        !std::string_view(recipe).ends_with("measure in=b")) {
      EXPECT_LE(use.bound, 2 * use.peak);
    }
  }
}

// At a width of one, a mask takes four bytes per voxel, and every voxel can be a separate run.
TEST(Scratch, TheBoundHoldsOnAVolumeOneVoxelWide) {
  const std::vector<Scan> scans = scansOf({1, 200, 150});
  for (const std::string& recipe : everyOperation()) {
    SCOPED_TRACE(recipe);
    const Use use = useOf(recipe, scans);
    EXPECT_LE(use.peak, use.bound + kSmallTables);
  }
}

}  // namespace vxs::test
