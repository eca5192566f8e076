#include "cuda/interop/mapping.hpp"

#include <cuda_gl_interop.h>

#include <algorithm>

namespace vxs::cuda {
namespace {

template <typename Get>
auto collect(const std::vector<const GraphicsRegistration*>& registrations, const Get& get) {
  std::vector<decltype(get(nullptr))> values(registrations.size());
  std::ranges::transform(registrations, values.begin(), get);
  return values;
}

}  // namespace

GraphicsRegistration::GraphicsRegistration(gl::VolumeTexture& texture) : texture_(texture) {
  const gl::TextureAccess access({&texture});
  check(cudaGraphicsGLRegisterImage(&resource_, access.id(texture), GL_TEXTURE_3D,
                                    cudaGraphicsRegisterFlagsSurfaceLoadStore),
        "register an OpenGL texture");
}

GraphicsRegistration::~GraphicsRegistration() { cudaGraphicsUnregisterResource(resource_); }

Mapping::Mapping(std::vector<const GraphicsRegistration*> registrations, const Stream& stream)
    : registrations_(std::move(registrations)),
      resources_(
          collect(registrations_, [](const GraphicsRegistration* one) { return one->resource_; })),
      stream_(stream),
      access_(
          collect(registrations_, [](const GraphicsRegistration* one) { return &one->texture_; })) {
  check(cudaGraphicsMapResources(static_cast<int>(resources_.size()), resources_.data(),
                                 stream.handle()),
        "map OpenGL textures");
  try {
    for (const GraphicsRegistration* registration : registrations_) {
      cudaArray_t handle = nullptr;
      check(cudaGraphicsSubResourceGetMappedArray(&handle, registration->resource_, 0, 0),
            "find a texture's array");
      const Layout& layout = registration->texture_.layout();
      arrays_.emplace_back(Array::Key(), handle, layout.size, layout.type);
    }
  } catch (...) {
    unmap();
    throw;
  }
}

Mapping::~Mapping() { unmap(); }

const Array& Mapping::array(const GraphicsRegistration& registration) const& {
  return arrays_.at(std::ranges::find(registrations_, &registration) - registrations_.begin());
}

// Errors are not checked here: a fault is sticky, so the next checked CUDA call reports it.
void Mapping::unmap() {
  cudaStreamSynchronize(stream_.handle());  // kernels may still use the arrays' surfaces
  arrays_.clear();
  cudaGraphicsUnmapResources(static_cast<int>(resources_.size()), resources_.data(),
                             stream_.handle());
}

void copyIntoBuffer(GLuint buffer, const void* source, std::size_t bytes) {
  cudaGraphicsResource_t resource = nullptr;
  check(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsWriteDiscard),
        "register an OpenGL buffer");
  const std::unique_ptr<cudaGraphicsResource, decltype(&cudaGraphicsUnregisterResource)> registered(
      resource, cudaGraphicsUnregisterResource);
  check(cudaGraphicsMapResources(1, &resource), "map an OpenGL buffer");
  void* target = nullptr;
  std::size_t capacity = 0;
  cudaError_t status = cudaGraphicsResourceGetMappedPointer(&target, &capacity, resource);
  if (status == cudaSuccess) status = cudaMemcpy(target, source, bytes, cudaMemcpyDeviceToDevice);
  if (status == cudaSuccess)
    status = cudaStreamSynchronize(nullptr);  // the source may now be freed
  cudaGraphicsUnmapResources(1, &resource);
  check(status, "fill an OpenGL buffer");
}

}  // namespace vxs::cuda
