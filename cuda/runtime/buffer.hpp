#pragma once

#include <memory>
#include <span>

#include "cuda/runtime/stream.hpp"

namespace vxs::cuda {

enum class Memory { Device, PinnedHost };

/// Linear memory that grows on demand and is then reused.
template <typename Element, Memory Where>
class Buffer {
 public:
  /// Returns space for `count` uninitialised elements. Earlier spans become invalid.
  std::span<Element> reserve(std::size_t count) {
    if (count > capacity_) {
      capacity_ = 0;
      elements_.reset();
      void* memory = nullptr;
      const std::size_t bytes = count * sizeof(Element);
      check(Where == Memory::Device ? cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes),
            "allocate scratch memory");
      elements_.reset(static_cast<Element*>(memory));
      capacity_ = count;
    }
    return {elements_.get(), count};
  }

  /// Uploads a few `values` in `stream` order. Returns their device address, or null if empty.
  Element* assign(std::span<const Element> values,
                  const Stream& stream) requires(Where == Memory::Device) {
    if (values.empty()) return nullptr;
    Element* copy = reserve(values.size()).data();
    stream.upload(copy, std::as_bytes(values));
    return copy;
  }

 private:
  struct Free {
    void operator()(Element* memory) const {
      Where == Memory::Device ? cudaFree(memory) : cudaFreeHost(memory);
    }
  };

  std::unique_ptr<Element, Free> elements_;
  std::size_t capacity_ = 0;
};

template <typename Element>
using DeviceBuffer = Buffer<Element, Memory::Device>;
template <typename Element>
using PinnedBuffer = Buffer<Element, Memory::PinnedHost>;

}  // namespace vxs::cuda
