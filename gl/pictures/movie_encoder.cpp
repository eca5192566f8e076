#include "gl/pictures/movie_encoder.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "volume/core/text.hpp"

namespace vxs::gl {
namespace {

std::vector<std::string> ffmpegCommand(const Path& name, glm::ivec2 size, double framesPerSecond,
                                       bool transparent) {
  // H.264 can halve the resolution of the colours, as players expect, only if both sides are even.
  const std::string codec =
      hasSuffix(name, ".mp4")
          ? fmt::format("libx264 -crf 16 -pix_fmt {} -movflags +faststart -f mp4",
                        size.x % 2 == 0 && size.y % 2 == 0 ? "yuv420p" : "yuv444p")
          : fmt::format("libvpx-vp9 -crf 20 -b:v 0 -row-mt 1 -cpu-used 2 -pix_fmt {} -f webm",
                        transparent ? "yuva420p" : "yuv420p");
  const std::string line = fmt::format(
      "ffmpeg -nostdin -loglevel error -y -f rawvideo -pix_fmt rgba -s {}x{} -framerate {} -i "
      "pipe:0 -vf scale=out_color_matrix=bt709:flags=accurate_rnd -colorspace bt709 "
      "-color_primaries bt709 -color_trc iec61966-2-1 -color_range tv -c:v {} file:/dev/stdout",
      size.x, size.y, framesPerSecond, codec);
  const std::vector<std::string_view> words = split(line, " ");
  return {words.begin(), words.end()};
}

}  // namespace

MovieEncoder::MovieEncoder(Path name, glm::ivec2 size, double framesPerSecond, bool transparent)
    : name_(std::move(name)) {
  // A socket, unlike a pipe, can be written without SIGPIPE after the program has ended.
  std::array<int, 2> ends{};
  if (!movie_ || !log_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw FileError(name_, "could not make the temporary files for ffmpeg", errno);
  input_.reset(fdopen(ends[0], "w"));
  const File theirs(fdopen(ends[1], "r"));

  std::vector<std::string> words = ffmpegCommand(name_, size, framesPerSecond, transparent);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(movie_.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(log_.get()), STDERR_FILENO);
  const int failure =
      posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw FileError(name_,
                    "a movie needs the program ffmpeg (the Debian package ffmpeg), which "
                    "could not be started",
                    failure);
  }
}

MovieEncoder::~MovieEncoder() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void MovieEncoder::add(const Picture& frame) {
  for (auto rest = std::as_bytes(std::span(frame.pixels)); !rest.empty();) {
    const ssize_t sent = send(fileno(input_.get()), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      rest = rest.subspan(sent);
    } else if (errno != EINTR) {
      wait();
      throw FileError(name_, "ffmpeg ended before the last frame");
    }
  }
}

void MovieEncoder::finish(ByteSink& file) {
  wait();
  std::vector<std::byte> buffer(1 << 20);
  while (std::feof(movie_.get()) == 0) {
    const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), movie_.get());
    if (std::ferror(movie_.get()) != 0)
      throw FileError(name_, "could not read what ffmpeg wrote", errno);
    file.write(std::span(buffer).first(count));
  }
}

void MovieEncoder::wait() {
  shutdown(fileno(input_.get()), SHUT_WR);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  // Some versions report a full disk and still succeed, and only errors are logged.
  std::string words(400, '\0');
  words.resize(std::max<ssize_t>(pread(fileno(log_.get()), words.data(), words.size(), 0), 0));
  if (status != 0 || words.find("No space left") != std::string::npos)
    throw FileError(name_, fmt::format("ffmpeg failed: {}", trim(printable(words))));
}

}  // namespace vxs::gl
