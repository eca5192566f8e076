#pragma once

#include <sys/types.h>

#include <cstdio>

#include "gl/draw/canvas.hpp"

namespace vxs::gl {

/// Encodes pictures as H.264 in MP4, or as VP9 in WebM. It runs the program `ffmpeg`, because that
/// program's libraries are under the GPL. Each function throws an `Error` that names the cause.
class MovieEncoder {
 public:
  /// Starts the program. The suffix of `name` selects the format.
  MovieEncoder(Path name, glm::ivec2 size, double framesPerSecond, bool transparent);
  MovieEncoder(const MovieEncoder&) = delete;
  MovieEncoder& operator=(const MovieEncoder&) = delete;
  /// Stops the program if the movie was not finished.
  ~MovieEncoder();

  void add(const Picture& frame);
  void finish(ByteSink& file);

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  using File = std::unique_ptr<std::FILE, Close>;

  /// Ends the input, waits for the program, and throws its last words if it failed.
  void wait();

  Path name_;
  // The program writes the movie and its messages into unnamed files, as it must be able to seek.
  File movie_{std::tmpfile()};
  File log_{std::tmpfile()};
  File input_;
  pid_t process_ = 0;
};

}  // namespace vxs::gl
