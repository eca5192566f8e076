#include "tests/support/streaming.hpp"

#include <fmt/format.h>

#include <random>

#include "tests/support/all_steps.hpp"
#include "volume/analysis/mesh/marching_cubes.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/out_of_core.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/streaming/component_statistics.hpp"
#include "volume/streaming/mesh_store.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs::test {
namespace {

/// Collects the surfaces of a state, or of its slabs, and writes them as a PLY file.
class SurfaceCollector {
 public:
  SurfaceCollector(ScratchFolder& scratch, std::size_t capacity) : store_(scratch, capacity) {}

  void add(const ExecutionContext& context, const State& state, std::int64_t mostCubes) {
    for (const Layer& layer : state.labels.layers) {
      MarchingCubes(context, state, layer, false)
          .forEachPart(mostCubes, [&](const EngineMesh& mesh, std::size_t repeated) {
            for (auto& [label, part] : splitByLabel({mesh.read(), repeated}))
              store_.add(label, std::move(part));
          });
    }
  }
  void write(const State& state, ByteSink& file) const {
    writeMeshes(store_.surfaces(), state.grid, state.labelStyles, "a.ply", file);
  }

 private:
  MeshStore store_;
};

constexpr const char* kFirstLabels = "threshold min=33000\nthreshold max=31000 label=2\n";

constexpr std::array kStreamed{
    "gaussian sigma=1vox",
    "gaussian sigma=3mm",
    "median",
    "median radius=2vox",
    "mean radius=2mm",
    "minimum radius=3mm",
    "maximum radius=11vox",
    "tophat radius=2vox",
    "unsharp",
    "gradient sigma=1mm",
    "gradient sigma=3vox",
    "bilateral",
    "bilateral sigma=0.3mm",
    "bilateral range=4%",
    "diffusion iterations=3",
    "nlm search=1vox",
    "vesselness to=2vox scales=2",
    "vesselness to=1vox scales=1 contrast=2%",
    "clamp min=30000",
    "clamp min=60% max=90%",
    "invert",
    "mask",
    "mask label=9 outside=50%",
    "distance",
    "distance label=1,2",
    "distance label=9",
    "region shape=box\npaint points=3,0,0 erase=yes\ndistance",
    "crop from=1,0,2 to=40,20,9",
    "crop from=0,0,5 to=99,99,5",
    "crop label=1 margin=1vox",
    "paint points=5,5,8 radius=2vox label=5\ncrop label=5",
    "resample spacing=0.9mm interpolation=nearest",
    "resample spacing=0.7mm",
    "resample spacing=3.3mm",
    "resample spacing=0.9mm interpolation=cubic",
    "median\nrestore",
    "invert\ncrop from=1,1,3 to=20,20,11\nrestore",
    "resample spacing=1.5mm\nrestore",
    "threshold min=70% max=90% within=1 label=3 overwrite=no",
    "otsu",
    "otsu classes=3 label=2",
    "otsu classes=3 label=3 overwrite=share\ndilate label=3 overwrite=share",
    "classify scale=1vox uncertainty=b",
    "invert out=b\nregion shape=ball label=3 overwrite=share\nclassify with=b within=3 scale=1vox",
    "correct-background levels=1",
    "correct-background levels=1 within=1",
    "remove-rings width=2vox",
    "paint points=0,0,0;20,14,12 radius=3mm within=2 label=3",
    "otsu side=below within=1 label=3",
    "grow seed=2,2,6 max=34000",
    "grow seed=2,2,9 min=65% connectivity=26 label=4",
    "grow seed=2,2,6 min=99999",
    "region shape=cylinder",
    "region shape=ball center=4,5,9 radius=4mm label=3",
    "region shape=cylinder axis=i radius=3mm length=5mm",
    "paint points=0,0,0;20,14,12;3,9,4 radius=2mm",
    "paint points=4,4,4;9,9,9 radius=4mm normal=0,1,1 min=60%",
    "paint points=4,4,7 normal=0,0,1 erase=yes",
    "scissors outline=0,0,1;20,3,9;9,20,5 eye=9,9,-20",
    "scissors outline=3,0,0;3,12,4;3,4,12 action=fill-inside depth=slice",
    "scissors outline=0,0,0;12,6,6;0,9,9 action=fill-inside depth=slice",
    "dilate radius=2mm",
    "islands keep=1\ndilate radius=17vox",
    "erode",
    "open",
    "close radius=2mm",
    "smooth",
    "fill-holes",
    "dilate\nfill-holes overwrite=no",
    "islands keep=1",
    "islands keep=3 border=drop-sides",
    "islands min-size=4 border=drop connectivity=26",
    "threshold min=70%\nislands keep=5",
    "threshold min=85%\nislands keep=7 connectivity=26",
    "split",
    "split connectivity=26 label=2",
    "merge from=2",
    "describe label=2 lock=yes name=a\ndilate",
    "describe label=1 lock=yes\nislands keep=1\ngrow seed=2,2,6 label=2",
    "measure of=1,2\nmeasure label=2\nmeasure label=9 of=9",
    "gaussian sigma=1vox out=b\ncalculate expr=\"b - scan\" out=c\nthreshold in=c min=40% label=3",
    "invert out=b\notsu in=b label=3 overwrite=share\nmeasure in=b label=3\nmask in=b out=scan",
    "crop from=1,0,2 to=40,20,9\ndistance out=b\nthreshold in=b min=1 label=3 overwrite=share",
    "dilate label=1,2 radius=2vox",
    "dilate radius=1vox overwrite=share\nerode label=all radius=1vox",
    "dilate label=1,2 radius=1vox overwrite=share",
    "region shape=ball label=3 overwrite=share\nfill-holes label=2 overwrite=share\nislands keep=2",
    "region shape=ball label=3 overwrite=share\nflatten",
    "region shape=ball label=3 overwrite=share\ncombine op=subtract from=3,1 label=4 "
    "overwrite=share",
    "region shape=ball label=3 overwrite=share\nresample spacing=0.9mm\nsplit label=3"};

/// Steps that cannot stream. They run on the whole volume in memory, even between streamed steps.
constexpr std::array kWhole{
    "thickness",
    "separate",
    "active-contour iterations=3",
    "lesion seed=2,2,6 min=99% label=4",
    "erode\ngrow-from-seeds",
    "saved-labels",
    "paint points=5,5,0 label=4\npaint points=5,7,9 label=4\nfill-between label=4"};

/// These need the whole volume too, but random lists cannot follow them with steps that take
/// points.
constexpr std::array kMeasuring{"bone", "pores", "skeleton", "map-components"};

struct Text final : ByteSink {
  void write(std::span<const std::byte> bytes) override {
    text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  std::string text;
};

struct Result {
  std::map<std::string, Volume> images;
  std::vector<HostLayer> labels;
  State state;
  std::string tables;
  std::string surfaces;
};

Result wholeResult(Engine& engine, const std::shared_ptr<const Scan>& scan, const Steps& steps,
                   bool corners) {
  Progress progress;
  const State state = Checkpoints(engine, scan, 0).run(steps, progress);
  Text surfaces;
  ScratchFolder scratch;
  SurfaceCollector meshes(scratch, SIZE_MAX);
  meshes.add({engine, progress}, state, INT64_MAX);
  meshes.write(state, surfaces);
  Result result{{},
                downloaded(engine, state.labels),
                state,
                tablesOf(engine, state, corners ? Connectivity::Corners : Connectivity::Faces),
                surfaces.text};
  for (const std::string& name : state.imageNames())
    result.images[name] = download(engine, *state.imageNamed(name).intensities);
  result.state.intensities = nullptr;
  result.state.otherImages = {};
  result.state.labels = {};
  return result;
}

Result streamedResult(StreamRun& run, const Scan& scan, const Steps& steps, bool corners) {
  const auto bare = std::make_shared<Scan>(scan);
  bare->voxels = nullptr;
  Streamer streamer(run, {bare, slicesOf(scan.voxels)});
  applySteps(streamer, steps);

  const Grid grid = streamer.state().grid;
  std::map<std::string, std::vector<std::byte>> voxels;
  LabelSums sums;
  ComponentStatisticsAccumulator components(corners ? Connectivity::Corners : Connectivity::Faces,
                                            run.scratch);
  Streamer::Outputs outputs;
  for (const std::string& name : streamer.outline().imageNames()) {
    outputs.images[name] = [&kept = voxels[name]](std::span<const std::byte> bytes) {
      kept.insert(kept.end(), bytes.begin(), bytes.end());
    };
  }
  SurfaceCollector meshes(run.scratch, 20'000);
  streamer.run({.purpose = "the test",
                .halo = std::max(haloOfSums(grid), MarchingCubes::kHalo),
                .visit =
                    [&](const State& slab, const ExecutionContext& context) {
                      sums.add(context, slab);
                      components.add(context, slab);
                      meshes.add(context, slab, 500);
                      return slab;
                    },
                .outputs = outputs,
                .keeps = {false, true}});
  std::vector<HostLayer> layers;
  for (const SlicedLayer& layer : packLayers(streamer.layers(), grid.size, run.progress))
    layers.push_back(readWhole(layer, grid.size, run.progress));

  const State& state = streamer.state();
  Text tables;
  writeStatistics(
      state, [&](const auto& row) { sums.report(state, row); }, tables, run.progress);
  writeStatistics(
      state, [&](const auto& row) { components.report(state, row); }, tables, run.progress);
  writeMeasures(state, tables);
  Text surfaces;
  meshes.write(state, surfaces);
  const auto volumeOf = [&](const std::vector<std::byte>& bytes, VoxelType type) {
    const auto volume = std::make_shared<HostVolume>(grid.size, type);
    EXPECT_EQ(bytes.size(), volume->bytes().size());
    std::copy_n(bytes.begin(), std::min(bytes.size(), volume->bytes().size()),
                volume->bytes().begin());
    return volume;
  };
  Result result{{}, layers, state, tables.text, surfaces.text};
  for (const auto& [name, bytes] : voxels)
    result.images[name] = volumeOf(bytes, state.imageNamed(name).type);
  return result;
}

void expectEqual(const Result& found, const Result& expected) {
  const auto description = [](const State& state) {
    return std::tie(state.grid, state.scale, state.bounds, state.unit, state.derivation,
                    state.labelStyles);
  };
  ASSERT_TRUE(description(found.state) == description(expected.state));
  EXPECT_EQ(found.state.notices, expected.state.notices);
  for (const auto& [name, voxels] : expected.images)
    EXPECT_TRUE(sameVoxels(found.images.at(name), voxels)) << name;
  ASSERT_TRUE(sameLabels(found.labels, expected.labels));
  EXPECT_EQ(found.tables, expected.tables);
  EXPECT_TRUE(found.surfaces == expected.surfaces) << "the surfaces differ";
}

/// Smoothed noise around 32,768, whose thresholds give connected components of all sizes.
std::shared_ptr<const Scan> blobs(Int3 size, unsigned seed, const glm::dvec3& spacing) {
  const auto cpu = cpu::makeEngine();
  Progress progress;
  const State blurred = Checkpoints(*cpu, scanOf(noise(size, seed)), 0)
                            .run({parseStep("gaussian sigma=0.8vox")}, progress);
  const auto scan =
      std::make_shared<Scan>(*scanOf(download(*cpu, *blurred.intensities),
                                     {.size = {}, .spacing = spacing, .origin = {3.1, -7, 0.3}}));
  scan->savedLabels = {{layerOf(noise({9, 8, 7}, 4, {0, 3}))}, {2, 0, 1}, {2, 2, 1}};
  return scan;
}

}  // namespace

std::vector<std::string> streamedRecipes() {
  std::vector<std::string> recipes(kStreamed.begin(), kStreamed.end());
  for (std::string& recipe : recipes) recipe.insert(0, kFirstLabels);
  return recipes;
}

void expectEveryStepStreamedAsWhole(Engine& engine, VoxelType type) {
  auto scan = blobs({37, 19, 31}, 5, {0.5, 0.8, 1.1});
  if (type == VoxelType::Float32) scan = withFloats(*scan);
  const TemporaryFolder folder;
  ScratchFolder scratch(folder / "");
  Progress progress;
  std::vector<std::string> compared;
  const auto compare = [&](const std::string& recipe, bool streams) {
    const Steps steps = parseRecipe(kFirstLabels + recipe, "test");
    compared.push_back(recipe);
    const Operation& last = steps.back().operation();
    EXPECT_EQ(last.footprint != nullptr || last.stream != nullptr, streams) << recipe;
    const Result expected = wholeResult(engine, scan, steps, false);
    for (const int slices : {1, 2, 7}) {
      SCOPED_TRACE(fmt::format("{}, in slabs of {}", recipe, slices));
      StreamRun run{engine, MemoryBudget(engine, {}), scratch, progress, false, slices};
      expectEqual(streamedResult(run, *scan, steps, false), expected);
      const auto isCut = [](const PlannedPass& pass) { return pass.slabs > 1; };
      EXPECT_TRUE(std::ranges::any_of(run.passes, isCut));
    }
  };
  for (const char* recipe : kStreamed) compare(recipe, true);
  for (const char* recipe : kWhole) compare(recipe, false);
  for (const char* recipe : kMeasuring) compare(recipe, false);
  for (const char* turn : {"rotate angles=0,0,90", "align"}) {
    StreamRun run{engine, MemoryBudget(engine, {}), scratch, progress, false, 7};
    compared.emplace_back(turn);
    EXPECT_THROW(
        streamedResult(run, *scan, parseRecipe(kFirstLabels + compared.back(), "test"), false),
        OutOfMemory);
  }
  compare("islands where=sphericity>0.9", true);
  // In thick slices, the area of a face depends on voxels up to a terrace's width away.
  compare("resample spacing=0.5,0.8,2.2mm interpolation=nearest", true);
  compare("resample spacing=2.5,0.8,1.1mm interpolation=nearest", true);
  // The second step must see all overlap at once, although its operation can stream.
  compare("dilate radius=1vox overwrite=share\ndilate label=all radius=1vox overwrite=share", true);
  for (const std::string& example : examplesNotCoveredBy(compared)) compare(example, true);
  EXPECT_TRUE(folder.names().empty());
}

void expectRandomListsStreamedAsWhole(Engine& engine, unsigned seed, int lists) {
  std::mt19937 random(seed);
  const auto upTo = [&](std::size_t count) { return static_cast<int>(random() % count); };
  const TemporaryFolder folder;
  ScratchFolder scratch(folder / "");
  Progress progress;
  int compared = 0;
  for (int list = 0; list < lists; ++list) {
    const Int3 size{8 + upTo(60), 8 + upTo(12), 12 + upTo(70)};
    auto scan = blobs(size, static_cast<unsigned>(random()),
                      {0.4 + 0.1 * upTo(9), 0.8, 0.5 + 0.13 * upTo(9)});
    if (list % 4 == 3) scan = withFloats(*scan);
    std::string recipe = kFirstLabels;
    for (int count = 1 + upTo(4); count > 0; --count)
      recipe += std::string(upTo(15) > 0 ? kStreamed.at(upTo(kStreamed.size()))
                                         : kWhole.at(upTo(kWhole.size()))) +
                "\n";
    const Steps steps = parseRecipe(recipe, "test");
    const bool corners = upTo(2) == 0;
    const bool byMemory = upTo(2) == 0;
    const std::size_t memory = voxelCount(size) * (8 + upTo(30)) * (list % 4 == 3 ? 4 : 1);
    const int slices = byMemory ? kMaxSide : 1 + upTo(9);
    SCOPED_TRACE(fmt::format("seed {}, list {}, {} bytes, {} slices:\n{}", seed, list, memory,
                             slices, recipe));
    StreamRun run{engine,  MemoryBudget(engine, byMemory ? std::optional(memory) : std::nullopt),
                  scratch, progress,
                  false,   slices};
    std::optional<Result> expected;
    const std::string refusal =
        errorOf([&] { expected = wholeResult(engine, scan, steps, corners); });
    try {
      const Result found = streamedResult(run, *scan, steps, corners);
      ASSERT_TRUE(expected) << refusal;
      expectEqual(found, expected.value());
      ++compared;
    } catch (const OutOfMemory& error) {
      EXPECT_TRUE(byMemory || std::string(error.what()).starts_with("images on several grids"))
          << error.what();
    } catch (const Error& error) {
      EXPECT_FALSE(expected) << error.what();  // a step may fail, as on a cropped-away seed
    }
  }
  EXPECT_GT(compared, lists * 2 / 3);
}

}  // namespace vxs::test
