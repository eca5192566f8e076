#include "gl/textures/presenter.hpp"

#include <map>
#include <utility>

#include "volume/engine/pool.hpp"
#include "volume/primitives/edits.hpp"

namespace vxs::gl {
namespace {

class UploadPresenter final : public Presenter {
 public:
  explicit UploadPresenter(Engine& engine) : engine_(engine) {}

 private:
  std::shared_ptr<VolumeTexture> textureOf(const std::shared_ptr<const Voxels>& voxels) override {
    const Layout& layout = voxels->layout();
    std::shared_ptr<VolumeTexture>& last = lastShown_[layout.role];
    if (last && last->edition.number() == voxels->edition.number()) return last;
    const auto texture = pool_.acquire(layout, voxels->edition,
                                       [&] { return std::make_shared<VolumeTexture>(layout); });
    const Edition held = std::exchange(texture->edition, {});
    for (const Box& box : staleBoxes(held, voxels->edition, layout.size))
      copy(*voxels, box, *texture);
    texture->edition = voxels->edition;
    return last = texture;
  }

  void copy(const Voxels& voxels, const Box& box, VolumeTexture& texture) {
    // A partial upload copies its box twice, so for a large box the whole volume is just as fast.
    if (4 * voxelCount(box.size) > voxelCount(voxels.size())) {
      return engine_.download(
          voxels, [&](Slices slab, std::span<const Level> levels) { texture.write(slab, levels); });
    }
    Progress unwatched;
    texture.write(box, Patch(engine_, &voxels, box, unwatched).read());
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
          state.intensities->edition,
          editionOf(state.labels.get()),
          state.source ? state.source->wholeGrid() : state.grid};
}

std::unique_ptr<Presenter> makeUploadPresenter(Engine& engine) {
  return std::make_unique<UploadPresenter>(engine);
}

}  // namespace vxs::gl
