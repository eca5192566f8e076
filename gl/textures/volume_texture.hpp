#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "gl/core/handle.hpp"
#include "volume/compute/engine.hpp"

namespace vxs::gl {

/// A volume as a `GL_TEXTURE_3D`: `GL_R16` or `GL_R32F` for intensities, `GL_R16UI` for labels.
/// Contexts on several threads share it, so its OpenGL name is only available through a
/// `TextureAccess`.
class VolumeTexture {
 public:
  /// The contents start undefined. Throws `OutOfMemory`, or an `Error` past OpenGL's size limit.
  explicit VolumeTexture(const Layout& layout);

  const Layout& layout() const { return layout_; }
  void write(const Box& box, std::span<const std::byte> voxels);

  /// The content that a presenter last uploaded. Only that presenter uses it.
  ContentVersion version;

 private:
  friend class TextureAccess;

  struct DeleteFence {
    void operator()(GLsync fence) const { glDeleteSync(fence); }
  };

  // A ticket lock, which is fair: a thread that unlocks and locks again queues behind the waiters.
  void lock();
  void unlock();
  bool isWanted() const;

  Layout layout_;
  Texture texture_;
  std::unique_ptr<std::remove_pointer_t<GLsync>, DeleteFence> lastUse_;
  mutable std::mutex mutex_;
  std::condition_variable served_;
  std::uint64_t nextTicket_ = 0;
  std::uint64_t serving_ = 0;
};

/// A scoped, exclusive lock on some textures for a draw, an upload or a CUDA mapping. It waits for
/// the previous user, with a mutex on the CPU and a fence on the GPU. So OpenGL never touches a
/// texture that CUDA has mapped, and no view sees a half-written one.
///
/// A thread may hold only one `TextureAccess` at a time.
class TextureAccess {
 public:
  /// Null and repeated entries are ignored.
  explicit TextureAccess(std::vector<VolumeTexture*> textures);
  TextureAccess(const TextureAccess&) = delete;
  TextureAccess& operator=(const TextureAccess&) = delete;
  ~TextureAccess();

  /// The OpenGL name of one of the textures.
  GLuint id(const VolumeTexture& texture) const;
  /// Whether another thread is waiting for one of the locked textures.
  bool isWanted() const;

 private:
  std::vector<VolumeTexture*> textures_;
};

}  // namespace vxs::gl
