#include "cuda/engine/cuda_engine.hpp"
#include "cuda/engine/device.hpp"
#include "volume/compute/volume_pool.hpp"

namespace vxs::cuda {
namespace {

struct ArrayVoxels final : Voxels {
  explicit ArrayVoxels(const Layout& wanted) : Voxels(wanted), owned(wanted.size, wanted.type) {}

  OwnedArray owned;
};

class PlainStore final : public ArrayStore {
 public:
  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    return pool_.acquire(layout, wanted, [&] { return std::make_shared<ArrayVoxels>(layout); });
  }
  void prepare(std::initializer_list<const Voxels*> /*volumes*/) override {}
  const Array& array(const Voxels& voxels) const override {
    return dynamic_cast<const ArrayVoxels&>(voxels).owned.array();
  }
  void release() override {}
  const Array& persistentArray(const Voxels& voxels) const override { return array(voxels); }
  void trim() override { pool_.trim(); }

 private:
  Pool<ArrayVoxels> pool_;
};

}  // namespace

std::unique_ptr<Engine> makeEngine(const Device& device) {
  selectDevice(device.index);
  return makeEngine(device, std::make_unique<PlainStore>());
}

}  // namespace vxs::cuda
