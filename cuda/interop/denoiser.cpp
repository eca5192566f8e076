#include "cuda/interop/denoiser.hpp"

#include <glad/gl.h>

// CUDA's interop header must follow glad, which has to come before any other OpenGL header.
#include <cuda_gl_interop.h>

#include <array>

#include "cuda/interop/denoise.hpp"
#include "cuda/runtime/buffer.hpp"

namespace vxs::cuda {
namespace {

struct Unregister {
  void operator()(cudaGraphicsResource_t resource) const {
    cudaGraphicsUnregisterResource(resource);
  }
};
using Resource = std::unique_ptr<cudaGraphicsResource, Unregister>;

Resource registerBuffer(GLuint buffer) {
  cudaGraphicsResource_t resource = nullptr;
  check(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsReadOnly),
        "register a pixel buffer");
  return Resource(resource);
}

Resource registerTexture(GLuint texture) {
  cudaGraphicsResource_t resource = nullptr;
  check(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D,
                                    cudaGraphicsRegisterFlagsWriteDiscard),
        "register a picture");
  return Resource(resource);
}

/// Maps the pixel buffer and the texture into CUDA for one scope.
class FrameMapping {
 public:
  FrameMapping(const Resource& buffer, const Resource& texture, const Stream& stream)
      : resources_{buffer.get(), texture.get()}, stream_(stream) {
    check(cudaGraphicsMapResources(2, resources_.data(), stream.handle()), "map a frame");
  }
  FrameMapping(const FrameMapping&) = delete;
  FrameMapping& operator=(const FrameMapping&) = delete;
  ~FrameMapping() { cudaGraphicsUnmapResources(2, resources_.data(), stream_.handle()); }

  const gl::FramePixel* pixels() const {
    void* address = nullptr;
    std::size_t bytes = 0;
    check(cudaGraphicsResourceGetMappedPointer(&address, &bytes, resources_[0]),
          "find a frame's pixels");
    return static_cast<const gl::FramePixel*>(address);
  }

  cudaArray_t picture() const {
    cudaArray_t array = nullptr;
    check(cudaGraphicsSubResourceGetMappedArray(&array, resources_[1], 0, 0),
          "find a picture's array");
    return array;
  }

 private:
  std::array<cudaGraphicsResource_t, 2> resources_;
  const Stream& stream_;
};

class Denoiser final : public gl::FrameFilter {
 public:
  explicit Denoiser(const Objects& objects)
      : size_{objects.size.x, objects.size.y, 1},
        buffer_(registerBuffer(objects.pixelBuffer)),
        texture_(registerTexture(objects.texture)) {}

  void run(Noise noise, int passes) override {
    const auto count = static_cast<std::size_t>(voxelCount(size_));
    HalfColour* result = result_.reserve(count).data();
    const FrameMapping mapping(buffer_, texture_, stream_);
    if (noise == Noise::Shadows) {
      denoise(mapping.pixels(), size_, passes, shadows_.reserve(2 * count).data(), result, stream_);
    } else {
      denoiseIllumination(mapping.pixels(), size_, passes, illumination_.reserve(2 * count).data(),
                          result, stream_);
    }
    const std::size_t rowBytes = size_.x * sizeof(HalfColour);
    check(cudaMemcpy2DToArrayAsync(mapping.picture(), 0, 0, result, rowBytes, rowBytes, size_.y,
                                   cudaMemcpyDeviceToDevice, stream_.handle()),
          "copy a frame");
  }

 private:
  Int3 size_;
  Stream stream_;
  Resource buffer_;
  Resource texture_;
  DeviceBuffer<float> shadows_;
  DeviceBuffer<gl::Illumination> illumination_;
  DeviceBuffer<HalfColour> result_;
};

}  // namespace

gl::FrameFilterFactory denoiserOn(const Device& device) {
  return [index = device.index](const gl::FrameFilter::Objects& objects) {
    check(cudaSetDevice(index), "use the GPU from a view's thread");
    return std::make_unique<Denoiser>(objects);
  };
}

}  // namespace vxs::cuda
