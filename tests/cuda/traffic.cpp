#include "tests/cuda/traffic.hpp"

#include <cuda_runtime_api.h>
#include <glad/gl.h>

#include <utility>
#include "tests/support/allocation_failure.hpp"

namespace {

std::size_t bytes = 0;

bool isOnHost(const void* pointer) {
  cudaPointerAttributes attributes{};
  return pointer != nullptr && cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess &&
         attributes.type != cudaMemoryTypeDevice;
}

void count(const void* to, const void* from, std::size_t length) {
  bytes += isOnHost(to) || isOnHost(from) ? length : 0;
}

void count(const cudaMemcpy3DParms& plan) {
  count(plan.dstPtr.ptr, plan.srcPtr.ptr,
        2 * plan.extent.width * plan.extent.height * plan.extent.depth);
}

/// A call whose transfer size is unknown counts as 1 GiB, so that it fails any traffic limit.
template <typename... Arguments>
std::size_t bytesMovedBy(Arguments... /*arguments*/) {
  return std::size_t{1} << 30;
}

/// The overload for `glTextureSubImage3D`, which assumes 16-bit voxels.
std::size_t bytesMovedBy(GLuint /*texture*/, GLint /*level*/, GLint /*x*/, GLint /*y*/, GLint /*z*/,
                         GLsizei width, GLsizei height, GLsizei depth, GLenum /*format*/,
                         GLenum /*type*/, const void* /*voxels*/) {
  return std::size_t{2} * width * height * depth;
}

/// Replaces one of glad's function pointers for a scope.
template <auto& Function>
class Spy {
 public:
  Spy() {
    real() = std::exchange(Function, [](auto... arguments) {
      bytes += bytesMovedBy(arguments...);
      return real()(arguments...);
    });
  }
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy() { Function = real(); }

 private:
  static auto& real() {
    static std::remove_reference_t<decltype(Function)> function = nullptr;
    return function;
  }
};

}  // namespace

// The linker's --wrap option sends each of these calls to its wrapper, and dictates the names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
decltype(cudaMemcpy) __real_cudaMemcpy;
decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;
decltype(cudaMemcpy3D) __real_cudaMemcpy3D;
decltype(cudaMemcpy3DAsync) __real_cudaMemcpy3DAsync;
cudaError_t __real_cudaMallocHost(void** memory, std::size_t length);
cudaError_t __real_cudaHostGetDevicePointer(void** mapped, void* memory, unsigned flags);

cudaError_t __wrap_cudaMemcpy(void* to, const void* from, std::size_t length, cudaMemcpyKind kind) {
  count(to, from, length);
  return __real_cudaMemcpy(to, from, length, kind);
}

cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, std::size_t length,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  count(to, from, length);
  return __real_cudaMemcpyAsync(to, from, length, kind, stream);
}

cudaError_t __wrap_cudaMemcpy3D(const cudaMemcpy3DParms* plan) {
  count(*plan);
  return __real_cudaMemcpy3D(plan);
}

cudaError_t __wrap_cudaMemcpy3DAsync(const cudaMemcpy3DParms* plan, cudaStream_t stream) {
  count(*plan);
  return __real_cudaMemcpy3DAsync(plan, stream);
}

cudaError_t __wrap_cudaMallocHost(void** memory, std::size_t length) {
  if (vxs::test::isOutOfMemory()) return cudaErrorMemoryAllocation;
  bytes += length;
  return __real_cudaMallocHost(memory, length);
}

cudaError_t __wrap_cudaHostGetDevicePointer(void** mapped, void* memory, unsigned flags) {
  bytes += bytesMovedBy(memory);
  return __real_cudaHostGetDevicePointer(mapped, memory, flags);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace vxs::test {

std::size_t hostTrafficOf(const std::function<void()>& body) {
  const std::tuple<Spy<glTextureSubImage3D>, Spy<glTexSubImage3D>, Spy<glTexImage3D>,
                   Spy<glGetTextureImage>, Spy<glGetTextureSubImage>, Spy<glGetTexImage>,
                   Spy<glReadPixels>, Spy<glMapNamedBufferRange>>
      spies;
  bytes = 0;
  body();
  return bytes;
}

}  // namespace vxs::test
