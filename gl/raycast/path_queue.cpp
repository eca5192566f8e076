#include "gl/raycast/path_queue.hpp"

#include <algorithm>

#include "gl/core/context.hpp"

namespace vxs::gl {
namespace {

// These must match path_queue.glsl.
constexpr GLuint kQueuesBinding = 5;
constexpr GLuint kPathsBinding = 6;
constexpr GLsizeiptr kBytesPerPath = 64;
using Stages = std::array<glm::uvec4, PathQueue::kFirstBounces.size() + 1>;

/// A frame of 1080p just fits, in the 128 MiB that every driver allows a buffer.
constexpr int kMostPaths = 1 << 21;

}  // namespace

void PathQueue::trace(const Program& program, const AccumulationBuffer& frame, Rows rows,
                      int bounces) {
  const int width = frame.region().size.x;
  const int bandRows = std::min(rows.count, kMostPaths / width);
  reserve(GLsizeiptr{width} * bandRows);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kQueuesBinding, queues_.id());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kPathsBinding, paths_.id());
  glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, queues_.id());
  program.set("maxBounces", bounces);
  for (int done = 0; done < rows.count; done += bandRows) {
    const glm::uvec4 noGroups(0, 1, 1, 0);
    glClearNamedBufferSubData(queues_.id(), GL_RGBA32UI, 0, sizeof(Stages), GL_RGBA_INTEGER,
                              GL_UNSIGNED_INT, &noGroups);
    for (std::size_t stage = 0; stage < kFirstBounces.size() && kFirstBounces.at(stage) < bounces;
         ++stage) {
      const int end = stage + 1 < kFirstBounces.size() ? kFirstBounces.at(stage + 1) : bounces;
      program.set("stage", static_cast<int>(stage));
      program.set("stageBounces", glm::ivec2(kFirstBounces.at(stage), std::min(end, bounces)));
      if (stage == 0) {
        frame.run(program, {rows.first + done, std::min(bandRows, rows.count - done)});
      } else {
        glDispatchComputeIndirect(static_cast<GLintptr>(stage * sizeof(glm::uvec4)));
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
      }
    }
  }
}

void PathQueue::reserve(GLsizeiptr paths) {
  if (paths <= capacity_) return;
  capacity_ = 0;
  glNamedBufferData(queues_.id(),
                    GLsizeiptr{sizeof(Stages)} + 2 * paths * GLsizeiptr{sizeof(GLuint)}, nullptr,
                    GL_DYNAMIC_COPY);
  glNamedBufferData(paths_.id(), paths * kBytesPerPath, nullptr, GL_DYNAMIC_COPY);
  checkErrors("make room for the paths");
  capacity_ = paths;
}

}  // namespace vxs::gl
