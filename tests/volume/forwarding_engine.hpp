#pragma once

#include "volume/compute/cpu/cpu_engine.hpp"

namespace vxs::test {

/// Forwards to the CPU engine, without its fast paths, so that tests can intercept single calls.
class ForwardingEngine : public Engine {
 public:
  std::size_t capacity() const override { return cpu_->capacity(); }
  bool isOnHost() const override { return true; }
  std::size_t bytesFor(Int3 size) const override { return cpu_->bytesFor(size); }
  void trim() override { cpu_->trim(); }
  std::unique_ptr<SlabUploader> makeSlabUploader(const Layout& layout) override {
    return cpu_->makeSlabUploader(layout);
  }
  std::unique_ptr<SlabDownloader> makeSlabDownloader() override {
    return cpu_->makeSlabDownloader();
  }
  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    return cpu_->recycle(layout, wanted);
  }
  VoxelsPtr upload(std::shared_ptr<const HostVolume> source, Role role) override {
    return cpu_->upload(source, role);
  }
  void download(const Voxels& voxels, const SlabConsumer& consume) override {
    cpu_->download(voxels, consume);
  }
  void wait() override {}
  void finish() override {}
  bool specialises(std::type_index kernel) const override { return cpu_->specialises(kernel); }
  Histogram countByLevel(const std::function<void(void*)>& count) override {
    // The table counts as scratch memory, as it does on a GPU.
    const auto table = allocateScratch((kMaxLevel + 1) * sizeof(Histogram::value_type));
    return cpu_->countByLevel(count);
  }
  void launch(const KernelCall& kernel, const Operands& operands, const Box& items, double cost,
              Progress& progress) override {
    cpu_->launch(kernel, operands, items, cost, progress);
  }
  std::shared_ptr<void> allocateScratch(std::size_t bytes) override {
    return cpu_->allocateScratch(bytes);
  }
  void clearScratch(void* scratch, std::size_t bytes) override {
    cpu_->clearScratch(scratch, bytes);
  }
  void writeScratch(void* scratch, std::span<const std::byte> contents) override {
    cpu_->writeScratch(scratch, contents);
  }
  void readScratch(const void* scratch, std::span<std::byte> contents) override {
    cpu_->readScratch(scratch, contents);
  }

 private:
  std::unique_ptr<Engine> cpu_ = cpu::makeEngine();
};

}  // namespace vxs::test
