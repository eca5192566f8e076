#include "cuda/interop/interop.hpp"

#include <cuda_gl_interop.h>
#include <fmt/core.h>

#include <algorithm>

#include "cuda/engine/cuda_engine.hpp"
#include "cuda/engine/device.hpp"
#include "cuda/interop/mapping.hpp"
#include "gl/core/context.hpp"
#include "volume/compute/volume_pool.hpp"

namespace vxs::cuda {
namespace {

struct TextureVoxels final : Voxels {
  explicit TextureVoxels(const Layout& wanted)
      : Voxels(wanted), texture(wanted), registration(texture) {}

  static const TextureVoxels& of(const Voxels& voxels) {
    return dynamic_cast<const TextureVoxels&>(voxels);
  }

  mutable gl::VolumeTexture texture;  ///< Mutable because drawing locks it, even for reading.
  GraphicsRegistration registration;
};

/// Keeps textures mapped from one kernel to the next, as mapping costs as much as a filter.
class TextureStore final : public ArrayStore {
 public:
  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    if (!pool_.hasFree(layout))
      release();  // the pool may destroy textures, and registering is slow
    return pool_.acquire(layout, wanted, [&] { return std::make_shared<TextureVoxels>(layout); });
  }

  void prepare(std::initializer_list<const Voxels*> volumes) override {
    std::vector<const GraphicsRegistration*> wanted;
    if (mapping_ && mapping_->isWanted()) release();
    if (mapping_) wanted = mapping_->registrations();
    const std::size_t mapped = wanted.size();
    for (const Voxels* voxels : volumes) {
      if (voxels == nullptr) continue;
      const GraphicsRegistration* registration = &TextureVoxels::of(*voxels).registration;
      if (std::ranges::count(wanted, registration) == 0) wanted.push_back(registration);
    }
    if (wanted.size() > mapped) mapping_.emplace(std::move(wanted), stream());
  }

  const Array& array(const Voxels& voxels) const override {
    return mapping_.value().array(TextureVoxels::of(voxels).registration);
  }

  void release() override { mapping_.reset(); }
  void trim() override {
    release();
    pool_.trim();
  }

 private:
  Pool<TextureVoxels> pool_;
  std::optional<Mapping> mapping_;
};

class DirectPresenter final : public gl::Presenter {
 public:
  using Presenter::Presenter;

 private:
  std::shared_ptr<gl::VolumeTexture> textureOf(const VoxelsPtr& voxels) override {
    engine().finish();
    return {voxels, &TextureVoxels::of(*voxels).texture};
  }

  void fill(const gl::Buffer& buffer, const void* scratch, std::size_t bytes) override {
    engine().wait();
    copyIntoBuffer(buffer.id(), scratch, bytes);
  }
};

int deviceOfContext() {
  unsigned count = 0;
  int index = 0;
  if (cudaGLGetDevices(&count, &index, 1, cudaGLDeviceListAll) != cudaSuccess || count == 0) {
    cudaGetLastError();
    throw Error(fmt::format("OpenGL runs on {}, whose textures CUDA cannot map",
                            gl::describeContext().renderer));
  }
  return index;
}

}  // namespace

Interop makeInterop() {
  const Device device = selectDevice(deviceOfContext());
  auto store = std::make_unique<TextureStore>();
  // Some platforms, such as WSL2, name a device and then refuse its textures.
  for (const Role role : {Role::Intensities, Role::Labels}) {
    const auto trial = store->recycle({{8, 8, 8}, role}, {});
    store->prepare({trial.get()});
    store->array(*trial).surface();
    store->release();
  }
  auto engine = makeEngine(device, std::move(store));
  auto presenter = std::make_unique<DirectPresenter>(*engine);
  return {device, std::move(engine), std::move(presenter)};
}

}  // namespace vxs::cuda
