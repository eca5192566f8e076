#pragma once

#include "gl/raycast/accumulation_buffer.hpp"

namespace vxs::gl {

/// The host side of `path_queue.glsl`: the memory of the paths, and the dispatches of a pass.
class PathQueue {
 public:
  /// The first bounce of each stage. Most paths end early, so the later stages are longer.
  static constexpr auto kFirstBounces = std::to_array({0, 1, 2, 3, 5, 8, 12, 24, 64});

  /// Traces one path of up to `bounces` bounces for each pixel of `rows`.
  void trace(const Program& program, const AccumulationBuffer& frame, Rows rows, int bounces);

 private:
  void reserve(GLsizeiptr paths);

  Buffer queues_ = Buffer::create();
  Buffer paths_ = Buffer::create();
  GLsizeiptr capacity_ = 0;
};

}  // namespace vxs::gl
