#include "gl/textures/volume_texture.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gl/core/context.hpp"
#include "gl/core/textures.hpp"
#include "volume/core/text.hpp"

namespace vxs::gl {

VolumeTexture::VolumeTexture(const Layout& layout) : layout_(layout) {
  const Int3 size = layout.size;
  if (const ContextInfo context = describeContext(); largestOf(size) > context.maxTextureSide) {
    throw Error(fmt::format("cannot show {} voxels: {} holds at most {} a side", formatSize(size),
                            context.renderer, context.maxTextureSide));
  }
  const bool labels = layout.role == Role::Labels;
  texture_ = textureWithoutStorage(GL_TEXTURE_3D, labels ? GL_NEAREST : GL_LINEAR);
  glTextureStorage3D(texture_.id(), 1,
                     labels ? GL_R16UI : (layout.type == VoxelType::Float32 ? GL_R32F : GL_R16),
                     size.x, size.y, size.z);
  checkErrors(fmt::format("make a texture of {} voxels ({})", formatSize(size),
                          formatBytes(voxelCount(size) * bytesOf(layout.type))));
}

void VolumeTexture::write(const Box& box, std::span<const std::byte> voxels) {
  const TextureAccess access({this});
  glPixelStorei(GL_UNPACK_ALIGNMENT, sizeof(Level));
  glTextureSubImage3D(
      access.id(*this), 0, box.origin.x, box.origin.y, box.origin.z, box.size.x, box.size.y,
      box.size.z, layout_.role == Role::Labels ? GL_RED_INTEGER : GL_RED,
      layout_.type == VoxelType::Float32 ? GL_FLOAT : GL_UNSIGNED_SHORT, voxels.data());
  checkErrors("upload a volume");
}

void VolumeTexture::lock() {
  std::unique_lock guard(mutex_);
  served_.wait(guard, [this, ticket = nextTicket_++] { return serving_ == ticket; });
}

void VolumeTexture::unlock() {
  const std::scoped_lock guard(mutex_);
  ++serving_;
  served_.notify_all();
}

bool VolumeTexture::isWanted() const {
  const std::scoped_lock guard(mutex_);
  return nextTicket_ - serving_ > 1;
}

TextureAccess::TextureAccess(std::vector<VolumeTexture*> textures)
    : textures_(std::move(textures)) {
  // All threads lock in the order of addresses, so no two can wait for each other.
  std::erase(textures_, nullptr);
  std::ranges::sort(textures_);
  textures_.erase(std::ranges::unique(textures_).begin(), textures_.end());
  for (VolumeTexture* texture : textures_) {
    texture->lock();
    if (texture->lastUse_) glWaitSync(texture->lastUse_.get(), 0, GL_TIMEOUT_IGNORED);
  }
}

TextureAccess::~TextureAccess() {
  for (VolumeTexture* texture : textures_)
    texture->lastUse_.reset(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
  glFlush();  // without a flush, another context could wait for ever on the fence
  for (VolumeTexture* texture : textures_) texture->unlock();
}

GLuint TextureAccess::id(const VolumeTexture& texture) const {
  if (std::ranges::count(textures_, &texture) == 0)
    throw std::logic_error("a texture was used without access to it");
  return texture.texture_.id();
}

bool TextureAccess::isWanted() const {
  return std::ranges::any_of(textures_, &VolumeTexture::isWanted);
}

}  // namespace vxs::gl
