#include "gl/textures/presenter.hpp"

#include <atomic>
#include <map>

#include "volume/engine/pool.hpp"

namespace vxs::gl {
namespace {

class UploadPresenter final : public Presenter {
 public:
  explicit UploadPresenter(Engine& engine) : engine_(engine) {}

 private:
  /// Holding the volume keeps its engine from recycling it, so equal addresses mean equal voxels.
  struct Upload {
    std::shared_ptr<const Voxels> voxels;
    std::shared_ptr<VolumeTexture> texture;
  };

  std::shared_ptr<VolumeTexture> textureOf(const std::shared_ptr<const Voxels>& voxels) override {
    const Layout& layout = voxels->layout();
    Upload& last = lastUploads_[layout.role];
    if (last.voxels != voxels) {
      const auto texture =
          pool_.acquire(layout, [&] { return std::make_shared<VolumeTexture>(layout); });
      engine_.download(*voxels, [&](Slices slab, std::span<const Level> levels) {
        texture->write(slab, levels);
      });
      last = {voxels, texture};
    }
    return last.texture;
  }

  Engine& engine_;
  Pool<VolumeTexture> pool_;
  std::map<Role, Upload> lastUploads_;
};

}  // namespace

std::uint64_t Presenter::Revision::of(const std::shared_ptr<const Voxels>& voxels) {
  static std::atomic<std::uint64_t> count = 0;  // of all presenters, which may share a view
  if (!voxels || last.lock() != voxels) number = ++count;
  last = voxels;
  return number;
}

ShownState Presenter::present(const State& state) {
  return {state.grid,
          state.scale,
          textureOf(state.intensities),
          state.labels ? textureOf(state.labels) : nullptr,
          state.labelStyles,
          intensities_.of(state.intensities),
          labels_.of(state.labels)};
}

std::unique_ptr<Presenter> makeUploadPresenter(Engine& engine) {
  return std::make_unique<UploadPresenter>(engine);
}

}  // namespace vxs::gl
