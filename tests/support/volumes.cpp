#include "tests/support/volumes.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

namespace vxs {

std::ostream& operator<<(std::ostream& stream, Int3 value) {
  return stream << value.x << ',' << value.y << ',' << value.z;
}

std::ostream& operator<<(std::ostream& stream, LevelRange range) {
  return stream << range.low << ".." << range.high;
}

}  // namespace vxs

namespace vxs::test {

Volume volumeFrom(Int3 size, const std::function<int(Int3)>& formula) {
  auto volume = std::make_shared<HostVolume>(size);
  for (int z = 0; z < size.z; ++z) {
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x)
        volume->row(y, z)[x] = static_cast<Level>(formula({x, y, z}));
    }
  }
  return volume;
}

Volume noise(Int3 size, unsigned seed, LevelRange range) {
  std::minstd_rand random(seed + 1);
  return volumeFrom(size, [&](Int3 /*at*/) {
    return range.low + static_cast<int>((random() >> 8) % (range.high - range.low + 1));
  });
}

Level voxel(const Volume& volume, Int3 at) {
  const Int3 size = volume->size();
  return volume->row(std::clamp(at.y, 0, size.y - 1),
                     std::clamp(at.z, 0, size.z - 1))[std::clamp(at.x, 0, size.x - 1)];
}

std::shared_ptr<const Scan> scanOf(const Volume& volume, Grid grid) {
  auto scan = std::make_shared<Scan>();
  grid.size = volume->size();
  scan->grid = grid;
  const auto [low, high] = std::ranges::minmax(volume->voxels());
  scan->range = {static_cast<double>(low), static_cast<double>(high)};
  scan->voxels = volume;
  return scan;
}

std::shared_ptr<Scan> withFloats(const Scan& scan) {
  const Int3 size = scan.grid.size;
  const auto floats = std::make_shared<HostVolume>(size, VoxelType::Float32);
  for (int i = 0; float& value : floats->voxels<float>()) {
    const Int3 at{i % size.x, i / size.x % size.y, i / size.x / size.y};
    const bool isMissing = i % 97 == 50 || (at.x > size.x * 3 / 4 && at.z > size.z / 2);
    value = isMissing ? NAN : static_cast<float>(voxel(scan.voxels, at) + i % 8 / 8.0);
    ++i;
  }
  auto result = std::make_shared<Scan>(scan);
  result->voxels = floats;
  result->voxelType = VoxelType::Float32;
  result->hasNonFinite = true;
  return result;
}

Volume download(Engine& engine, const Voxels& voxels) {
  auto volume = std::make_shared<HostVolume>(voxels.size(), voxels.type());
  engine.download(voxels, [&](Slices slab, std::span<const std::byte> bytes) {
    std::ranges::copy(bytes, volume->bytes(slab).begin());
  });
  return volume;
}

testing::AssertionResult sameVoxels(const Volume& found, const Volume& expected, int tolerance) {
  const Int3 size = expected->size();
  if (found->size() != size)
    return testing::AssertionFailure() << "size " << found->size() << ", expected " << size;
  if (found->type() != expected->type()) return testing::AssertionFailure() << "another type";
  return withVoxelType(found->type(), [&]<typename Voxel>(Voxel) {
    const std::span have = found->voxels<Voxel>();
    const std::span want = expected->voxels<Voxel>();
    double allowed = tolerance;
    if (std::is_floating_point_v<Voxel>) {
      ValueRange range;
      for (const double value : want)
        range = {std::min(range.low, value), std::max(range.high, value)};
      allowed *= 1e-5 * range.width();
    }
    const auto [a, b] = std::ranges::mismatch(have, want, [=](double x, double y) {
      return std::abs(x - y) <= allowed || (std::isnan(x) && std::isnan(y));
    });
    if (a == have.end()) return testing::AssertionSuccess();
    const auto i = a - have.begin();
    return testing::AssertionFailure()
           << "voxel " << i % size.x << ',' << i / size.x % size.y << ',' << i / size.x / size.y
           << " of " << size << " is " << *a << ", expected " << *b;
  });
}

Volume onlyLayer(const std::vector<HostLayer>& layers) {
  EXPECT_LE(layers.size(), 1U);
  return layers.empty() ? nullptr : layers.front().voxels;
}

Volume labelsOf(Engine& engine, const State& state) {
  return onlyLayer(downloaded(engine, state.labels));
}

void setLabels(Engine& engine, State& state, const Volume& labels) {
  state.labels.layers = {{engine.upload(labels, Role::Labels), layerOf(labels).labels}};
}

testing::AssertionResult sameLabels(const std::vector<HostLayer>& found,
                                    const std::vector<HostLayer>& expected) {
  const auto membersOf = [](const std::vector<HostLayer>& layers) {
    std::map<Level, std::vector<std::size_t>> members;
    for (const HostLayer& layer : layers) {
      const std::span voxels = layer.voxels->voxels();
      for (std::size_t i = 0; i < voxels.size(); ++i) {
        if (voxels[i] != 0) members[voxels[i]].push_back(i);
      }
    }
    return members;
  };
  const auto have = membersOf(found);
  const auto want = membersOf(expected);
  const auto [a, b] = std::ranges::mismatch(have, want);
  if (a == have.end() && b == want.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "label " << (a != have.end() ? a : b)->first << " differs";
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "voxelsmith-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> TemporaryFolder::names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace vxs::test
