#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>

#include "volume/compute/state.hpp"

namespace vxs {

std::ostream& operator<<(std::ostream& stream, Int3 value);
std::ostream& operator<<(std::ostream& stream, LevelRange range);

}  // namespace vxs

namespace vxs::test {

using Volume = std::shared_ptr<const HostVolume>;

Volume volumeFrom(Int3 size, const std::function<int(Int3)>& formula);
/// Uniform noise, the same for the same seed.
Volume noise(Int3 size, unsigned seed, LevelRange range = {0, kMaxLevel});
/// Returns the voxel at `at`, clamped to the volume.
Level voxel(const Volume& volume, Int3 at);

/// A scan whose real values are its grey levels.
std::shared_ptr<const Scan> scanOf(const Volume& volume, Grid grid = {});
/// The same scan as floats, with fractions added and a few NaN voxels, alone and in a block.
std::shared_ptr<Scan> withFloats(const Scan& scan);

Volume download(Engine& engine, const Voxels& voxels);

/// The only layer of labels, or null if there is none.
Volume labelsOf(Engine& engine, const State& state);
Volume onlyLayer(const std::vector<HostLayer>& layers);

void setLabels(Engine& engine, State& state, const Volume& labels);

/// Whether each label has the same voxels in both lists, however they are divided into layers.
testing::AssertionResult sameLabels(const std::vector<HostLayer>& found,
                                    const std::vector<HostLayer>& expected);

/// On failure, names the first voxel that differs by more than `tolerance` grey levels. For floats,
/// a level is 1e-5 of the expected range.
testing::AssertionResult sameVoxels(const Volume& found, const Volume& expected, int tolerance = 0);

/// The message of the `Exception` that `body` throws, or a note that it threw none.
template <typename Exception = Error>
std::string errorOf(const std::function<void()>& body) {
  try {
    body();
  } catch (const Exception& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// A new folder, removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  /// Lists the folder's entries in sorted order, including hidden ones.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

}  // namespace vxs::test
