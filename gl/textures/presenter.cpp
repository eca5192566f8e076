#include "gl/textures/presenter.hpp"

#include <map>
#include <utility>

#include "volume/algorithms/edits.hpp"
#include "volume/compute/volume_pool.hpp"

namespace vxs::gl {
namespace {

class UploadPresenter final : public Presenter {
 public:
  explicit UploadPresenter(Engine& engine) : engine_(engine) {}

 private:
  std::shared_ptr<VolumeTexture> textureOf(const std::shared_ptr<const Voxels>& voxels) override {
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
      return engine_.download(voxels, [&](Slices slab, std::span<const Level> levels) {
        texture.write(boxOf(slab, voxels.size()), levels);
      });
    }
    Progress unreported;
    texture.write(box, Patch(engine_, &voxels, box, unreported).read());
  }

  Engine& engine_;
  Pool<VolumeTexture> pool_;
  std::map<Role, std::shared_ptr<VolumeTexture>> lastShown_;
};

}  // namespace

ShownState Presenter::present(const State& state) {
  return {state.grid,
          state.scale,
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
