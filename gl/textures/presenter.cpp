#include "gl/textures/presenter.hpp"

#include <map>
#include <utility>

#include "volume/algorithms/edits.hpp"
#include "volume/analysis/value_statistics.hpp"
#include "volume/compute/volume_pool.hpp"

namespace vxs::gl {
namespace {

class UploadPresenter final : public Presenter {
 public:
  using Presenter::Presenter;

 private:
  std::shared_ptr<VolumeTexture> textureOf(const VoxelsPtr& voxels) override {
    const Layout& layout = voxels->layout();
    std::shared_ptr<VolumeTexture>& last = lastShown_[layout.role];
    if (last && last->version.number() == voxels->version.number()) return last;
    const auto texture = pool_.acquire(layout, voxels->version,
                                       [&] { return std::make_shared<VolumeTexture>(layout); });
    const ContentVersion held = std::exchange(texture->version, {});
    for (const Box& box : staleBoxes(held, voxels->version, layout.size))
      copy(*voxels, box, *texture);
    texture->version = voxels->version;
    return last = texture;
  }

  void copy(const Voxels& voxels, const Box& box, VolumeTexture& texture) {
    // A partial upload copies its box twice, so for a large box the whole volume is just as fast.
    if (4 * voxelCount(box.size) > voxelCount(voxels.size())) {
      return engine().download(voxels, [&](Slices slab, std::span<const std::byte> bytes) {
        texture.write(boxOf(slab, voxels.size()), bytes);
      });
    }
    Progress unreported;
    const std::vector<Level> patch = Patch(engine(), &voxels, box, unreported).read();
    texture.write(box, std::as_bytes(std::span(patch)));
  }

  Pool<VolumeTexture> pool_;
  std::map<Role, std::shared_ptr<VolumeTexture>> lastShown_;
};

}  // namespace

glm::dvec2 ShownState::texelMapping() const {
  if (intensities->layout().type == VoxelType::Uint16) return {1, 0};
  return glm::dvec2(1, -scale.offset) / (scale.step * kMaxLevel);
}

ValueScale Presenter::displayScaleOf(const State& state) {
  if (!state.isFloat()) return state.scale;
  const std::uint64_t version = state.intensities->version.number();
  if (!displayScales_.contains(version)) {
    Progress unreported;
    displayScales_[version] =
        quantisationOf(floatRangeOf({engine_, unreported}, state.image()).bulk);
  }
  return displayScales_.at(version);
}

ShownState Presenter::present(const State& state) {
  return {state.grid,
          displayScaleOf(state),
          textureOf(state.intensities),
          state.labels ? textureOf(state.labels) : nullptr,
          state.labelStyles,
          state.intensities->version,
          versionOf(state.labels.get()),
          state.source ? state.source->wholeGrid() : state.grid};
}

std::unique_ptr<Presenter> makeUploadPresenter(Engine& engine) {
  return std::make_unique<UploadPresenter>(engine);
}

}  // namespace vxs::gl
