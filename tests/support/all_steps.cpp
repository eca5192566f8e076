#include "tests/support/all_steps.hpp"

#include <set>

#include "volume/analysis/tables.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

struct Text final : ByteSink {
  void write(std::span<const std::byte> bytes) override {
    text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  std::string text;
};

/// Steps whose results may differ by one grey level between engines, so no other step follows them.
constexpr std::array kRounded{
    "gaussian",
    "mean radius=2vox",
    "unsharp",
    "gradient sigma=1mm",
    "gradient sigma=1vox",
    "gradient sigma=2vox",
    "gradient sigma=3vox",
    "bilateral",
    "diffusion",
    "nlm search=1vox",
    "nlm strength=900",
    "nlm strength=900 search=2.3mm patch=1.05mm",
    "nlm strength=900 search=1vox patch=2vox",
    "nlm strength=900 search=1mm patch=0.85mm",
    "bilateral sigma=1mm range=900",
    "bilateral sigma=0.25mm range=900",
    "unsharp sigma=2vox amount=0.2",
    "resample spacing=0.4mm",
    "gaussian sigma=5vox",
    "gaussian sigma=8vox",
    "vesselness to=2vox",
    "resample spacing=0.9mm interpolation=cubic",
    "rotate angles=10,0,30 interpolation=cubic",
    "resample\nrestore",
    "calculate expr=\"exp(scan / 9999) * log(scan) + sqrt(abs(scan - 32000))\"",
    "resample spacing=1.3mm interpolation=nearest out=b\nresample in=b like=scan "
    "interpolation=cubic"};

constexpr std::array kExact{
    "median",
    "median radius=2vox",
    "minimum radius=3mm",
    "maximum radius=11vox",
    "minimum radius=0.6mm",
    "maximum",
    "tophat",
    "clamp min=30000",
    "invert",
    "mask",
    "distance",
    "region shape=ball radius=100mm center=0,0,0\npaint points=3,0,0 erase=yes\ndistance",
    "region shape=box\npaint points=3,0,0 erase=yes\ndistance",
    "thickness",
    "region shape=ball radius=11mm\nthickness",
    "describe lock=yes\ncrop from=0,0,0 to=40,20,9\nsaved-labels",
    "paint points=9,9,0 normal=0,0,1 label=4\npaint points=0,9,9 "
    "radius=7mm normal=0,0,1 label=4\nfill-between label=4",
    "paint points=0,0,0 label=4\npaint points=30,0,0 radius=4mm "
    "label=4\nfill-between axis=i label=4 overwrite=no",
    "crop from=0,0,0 to=40,20,9\nrestore",
    "crop label=1",
    "resample spacing=0.9mm interpolation=nearest",
    "otsu side=below within=1 label=3",
    "grow seed=0,0,0 connectivity=26 max=32768",
    "erode\ngrow-from-seeds",
    "erode\nregion shape=ball radius=4mm label=3\ndescribe label=3 lock=yes\ngrow-from-seeds",
    "erode\nregion shape=ball label=3 overwrite=share\ngrow-from-seeds within=3 overwrite=share",
    "otsu classes=4 label=2",
    "classify scale=4vox uncertainty=b",
    "invert out=b\nregion shape=ball label=3 overwrite=share\nclassify with=b within=3 scale=2mm",
    "active-contour iterations=7",
    "region shape=ball label=3 overwrite=share\nactive-contour iterations=3 smoothing=3 within=3",
    "correct-background levels=2",
    "remove-rings width=2vox",
    "paint points=0,0,0;40,30,9 radius=4mm within=2 label=3",
    "region shape=cylinder",
    "paint points=0,0,0;40,30,9 radius=4mm normal=0,1,1 min=32000",
    "scissors outline=0,0,1;50,3,1;9,40,1 eye=9,9,-20 depth=slice",
    "dilate radius=2mm",
    "islands keep=1\ndilate radius=12mm",
    "islands keep=1\ndilate radius=16vox",
    "islands keep=2 connectivity=26",
    "open",
    "close radius=1mm",
    "smooth",
    "fill-holes",
    "smooth sigma=0.5mm",
    "laplacian",
    "islands keep=3 border=drop-sides",
    "split",
    "split connectivity=26",
    "separate depth=0.5vox",
    "describe label=2 lock=yes\ndilate",
    "merge from=2",
    "measure of=1,2",
    "region shape=cylinder label=3 overwrite=share\nbone of=3",
    "dilate radius=2mm\npores axis=j",
    "skeleton label=1,2",
    "rotate angles=10,0,30 interpolation=nearest",
    "region shape=box size=9,3,2vox center=0,0,0 label=3\nalign label=3 interpolation=nearest",
    "islands label=1,2 where=\"solidity > 0.8 and median > 9 or euler < 1\"",
    "map-components label=1,2 column=\"max_diameter_mm * major_axis_mm + kurtosis\"",
    "invert out=b\ncalculate expr=\"max(b, scan) - (b > 32000) * 7\" out=c\nthreshold in=c min=90% "
    "label=4",
    "resample spacing=1.3mm interpolation=nearest out=b\nthreshold in=b min=33000 label=4 "
    "overwrite=share\nmeasure in=b label=4",
    "dilate label=1,2 radius=1vox",
    "dilate radius=1vox overwrite=share\nerode label=all radius=0.6mm\nmeasure label=2",
    "region shape=ball label=3 overwrite=share\nsmooth label=all overwrite=share\nmeasure of=3",
    "region shape=ball label=3 overwrite=share\nfill-holes label=1-3 overwrite=share\nislands "
    "label=all keep=2",
    "region shape=ball label=3 overwrite=share\npaint points=9,9,4 radius=3mm label=2 "
    "overwrite=share\nflatten",
    "region shape=ball label=3 overwrite=share\ncombine op=intersect from=1,3 label=4 "
    "overwrite=share",
    "region shape=ball label=3 overwrite=share\ncrop from=0,0,0 to=40,20,9\nresample spacing=0.9mm "
    "interpolation=nearest",
    "invert out=b\ntransform in=b rotate=5,-9,20 translate=1,0,0.3 labels=2\njacobian in=b out=c\n"
    "measure in=b",
    "invert out=b\nlandmarks in=b fixed=0,0,0;9,0,0 moving=1,0,0;9,2,0 interpolation=nearest",
    "lesion seed=0,0,0 min=99% label=4 overwrite=share"};

}  // namespace

std::vector<std::string> examplesNotCoveredBy(const std::vector<std::string>& recipes) {
  std::set<std::string> covered{"suv"};  // `suv` needs a PET scan, and touches no voxel
  for (const std::string& recipe : recipes) {
    for (const Step& step : parseRecipe(recipe, "test")) covered.insert(step.operation().name);
  }
  std::vector<std::string> examples;
  for (const Operation& operation : operations()) {
    // Registration takes a second image, so it has recipes and tests of its own.
    if (!covered.contains(operation.name) && operation.category != "Registration")
      examples.push_back(operation.name + " " + operation.example);
  }
  return examples;
}

std::string tablesOf(Engine& engine, const State& state, Connectivity connectivity) {
  Text tables;
  Progress progress;
  const ExecutionContext context{engine, progress};
  writeStatistics(
      state, [&](const auto& row) { measureLabels(context, state, row); }, tables, progress);
  writeStatistics(
      state, [&](const auto& row) { measureComponents(context, state, connectivity, row); }, tables,
      progress);
  writeMeasures(state, tables);
  engine.finish();
  return tables.text;
}

void expectEveryStepAsOnTheCpu(Engine& engine, Int3 size, VoxelType type) {
  const auto cpu = cpu::makeEngine();
  Progress progress;
  const State blurred = Checkpoints(*cpu, scanOf(noise(size, 3)), 0)
                            .run({parseStep("gaussian sigma=1.5vox")}, progress);
  auto scan = std::make_shared<Scan>(
      *scanOf(download(*cpu, *blurred.intensities), {.size = {}, .spacing = {0.5, 0.8, 1.1}}));
  scan->savedLabels = {{layerOf(noise({9, 8, 7}, 4, {0, 3}))}, {2, 0, 1}, {2, 2, 1}};
  if (type == VoxelType::Float32) scan = withFloats(*scan);
  Checkpoints tested(engine, scan, engine.capacity() / 8);
  Checkpoints reference(*cpu, scan, cpu->capacity() / 8);
  std::vector<std::string> compared;
  const auto compare = [&](const std::string& recipe, int tolerance) {
    SCOPED_TRACE(recipe);
    const Steps steps = parseRecipe(
        "threshold min=33000\nthreshold max=30500 label=2\npaint points=0,0,0\n" + recipe, "test");
    compared.push_back(recipe);
    const State found = tested.run(steps, progress);
    const State expected = reference.run(steps, progress);
    for (const std::string& name : expected.imageNames()) {
      EXPECT_TRUE(sameVoxels(download(engine, *found.imageNamed(name).intensities),
                             download(*cpu, *expected.imageNamed(name).intensities), tolerance));
    }
    EXPECT_TRUE(sameLabels(downloaded(engine, found.labels), downloaded(*cpu, expected.labels)));
    if (!found.measures.empty()) {
      EXPECT_EQ(tablesOf(engine, found), tablesOf(*cpu, expected));
    }
  };
  for (const char* recipe : kRounded) compare(recipe, 1);
  for (const char* recipe : kExact) compare(recipe, 0);
  for (const std::string& example : examplesNotCoveredBy(compared)) compare(example, 0);
}

}  // namespace vxs::test
