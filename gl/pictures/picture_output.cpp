#include "gl/pictures/picture_output.hpp"

#include <fmt/core.h>

#include "gl/pictures/movie_encoder.hpp"
#include "gl/scene/picture_limits.hpp"

namespace vxs::gl {
namespace {

/// Writes the linear light as a Portable Float Map, whose rows start at the bottom.
void writePfm(const Picture& picture, ByteSink& file) {
  file.writeText(fmt::format("PF\n{} {}\n-1.0\n", picture.width, picture.height));
  for (std::size_t row = picture.height; row-- > 0;)
    file.write(std::as_bytes(std::span(picture.light).subspan(row * picture.width, picture.width)));
}

std::vector<ByteSink*> createFiles(OutputFiles& files, const PictureJob& job, int frames) {
  const bool isMovie = isMovieName(job.path);
  if (frames > (isMovie ? kMaxMovieFrames : kMaxNumberedPictures)) {
    throw UsageError(
        fmt::format("{}: this would be {} frames; a movie can have {}, and a series of pictures {}",
                    displayName(job.path), frames, kMaxMovieFrames, kMaxNumberedPictures));
  }
  if (isMovie || job.animation.kind == Animation::Kind::Still) return {&files.create(job.path)};
  std::vector<ByteSink*> sinks;
  for (int number = 1; number <= frames; ++number)
    sinks.push_back(&files.create(framePath(job.path, number)));
  return sinks;
}

}  // namespace

bool isMovieName(const Path& path) { return hasSuffix(path, ".mp4") || hasSuffix(path, ".webm"); }

Path framePath(const Path& path, int number) {
  return path.parent_path() /
         fmt::format("{}_{:04}{}", path.stem().string(), number, path.extension().string());
}

std::vector<std::string> checkPictureFormat(const Path& path, const Figure& figure,
                                            const Animation& animation) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) throw UsageError(fmt::format("{}: {}", displayName(path), rule));
  };
  const FigureLayout layout = parseLayout(figure.layout);
  require(hasSuffix(path, ".png") || hasSuffix(path, ".pfm") || isMovieName(path),
          "a picture's name must end in .png or .pfm, and a movie's in .mp4 or .webm");
  require(
      !hasSuffix(path, ".pfm") || (layout.cells == glm::ivec2(1) && layout.has(ViewKind::Volume)),
      "a .pfm holds the light of the 3D view alone");
  require(animation.kind != Animation::Kind::Turntable || layout.has(ViewKind::Volume),
          "a turntable needs the 3D view");
  if (!isMovieName(path)) return {};
  require(animation.kind != Animation::Kind::Still,
          "a movie needs a turntable, a sweep, key frames or a time series");
  require(std::max(figure.size.x, figure.size.y) <= kMaxMovieSide,
          fmt::format("a movie can have at most {} pixels a side", kMaxMovieSide));
  if (!hasSuffix(path, ".mp4")) return {};
  require(!figure.transparent, "MP4 cannot hold a transparent background, but WebM can");
  if (figure.size.x % 2 == 0 && figure.size.y % 2 == 0) return {};
  return {"An MP4 with an odd width or height is stored as 4:4:4, which some players cannot show."};
}

void writePictures(OffscreenRenderer& renderer, const PictureJob& job,
                   const FigureContents& contents, const ContentsAt& contentsAt, OutputFiles& files,
                   Progress& progress) {
  const Grid& grid = contents.state.grid;
  checkPictureFormat(job.path, job.figure, job.animation);
  checkFigure(contents, job.views, job.figure);
  const int frames = job.animation.frameCount(job.views, grid, contents.curveFor(job.views.curve));
  const std::vector<ByteSink*> sinks = createFiles(files, job, frames);
  std::optional<MovieEncoder> encoder;
  if (isMovieName(job.path))
    encoder.emplace(job.path, job.figure.size, job.animation.framesPerSecond,
                    job.figure.transparent);

  PictureOptions quality = job.quality;
  quality.linear = hasSuffix(job.path, ".pfm");
  // A movie has many frames, and the denoiser hides the noise of fewer passes.
  if (encoder && !quality.passes) quality.mostPasses = kMoviePasses;
  progress.restart(frames);
  for (int number = 0; number < frames; ++number) {
    const Picture picture = renderFigure(
        renderer, job.animation.kind == Animation::Kind::TimeSeries ? contentsAt(number) : contents,
        job.animation.shotAt(job.views, grid, number, frames), job.figure, quality, progress);
    if (encoder) {
      encoder->add(picture);
    } else {
      (quality.linear ? writePfm : writePng)(picture, *sinks[number]);
    }
  }
  if (encoder) encoder->finish(*sinks.front());
}

}  // namespace vxs::gl
