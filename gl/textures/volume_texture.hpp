#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "gl/core/handle.hpp"
#include "volume/engine/engine.hpp"

namespace vxs::gl {

/// A volume as a `GL_TEXTURE_3D`: `GL_R16` for intensities, `GL_R16UI` for labels. Contexts on
/// several threads share it, so its name is only to be had through a `TextureAccess`.
class VolumeTexture {
 public:
  /// The contents start undefined. Throws `OutOfMemory`, or an `Error` past OpenGL's size limit.
  explicit VolumeTexture(const Layout& layout);

  const Layout& layout() const { return layout_; }
  void write(Slices slices, std::span<const Level> levels);
  void write(const Box& box, std::span<const Level> levels);

  Edition edition;  ///< Of what a presenter last copied into it, for that presenter alone.

 private:
  friend class TextureAccess;

  // A ticket lock: a thread that lets go and asks again gets in line behind those that wait.
  void lock();
  void unlock();
  bool isWanted() const;

  Layout layout_;
  Texture texture_ = Texture::create(GL_TEXTURE_3D);
  Fence lastUse_;
  mutable std::mutex mutex_;
  std::condition_variable served_;
  std::uint64_t nextTicket_ = 0;
  std::uint64_t serving_ = 0;
};

/// Sole use of some textures by the current context, for one scope: a draw, an upload, or a CUDA
/// mapping. It waits for the user before, on the CPU by a lock and on the GPU by a fence. So OpenGL
/// never touches a texture that CUDA has mapped, and no view sees a half-written one.
///
/// A thread holds one of these at a time.
class TextureAccess {
 public:
  /// Null and repeated entries are ignored.
  explicit TextureAccess(std::vector<VolumeTexture*> textures);
  TextureAccess(const TextureAccess&) = delete;
  TextureAccess& operator=(const TextureAccess&) = delete;
  ~TextureAccess();

  /// The OpenGL name of one of the textures.
  GLuint id(const VolumeTexture& texture) const;
  /// Whether another thread waits for one of them.
  bool isWanted() const;

 private:
  std::vector<VolumeTexture*> textures_;
};

}  // namespace vxs::gl
