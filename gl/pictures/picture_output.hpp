#pragma once

#include "gl/pictures/figure_renderer.hpp"
#include "gl/scene/animation.hpp"

namespace vxs::gl {

bool isMovieName(const Path& path);
/// The path of a numbered picture: `NAME_0001.png` and so on.
Path framePath(const Path& path, int number);

/// Throws a `UsageError` unless the format that `path` names can hold this figure and animation.
/// Returns notices for the user.
std::vector<std::string> checkPictureFormat(const Path& path, const Figure& figure,
                                            const Animation& animation);

/// Returns the contents at a time point, counted from 0.
using ContentsAt = std::function<FigureContents(int timePoint)>;

/// A picture or an animation to render.
struct PictureJob {
  Path path;
  Views views;
  Figure figure;
  Animation animation = {};
  PictureOptions quality = {};
};

/// Renders a picture, a numbered series of pictures or a movie into `files`. It creates them and
/// starts any encoder first, so that a fault shows early. Only a time series calls `contentsAt`.
void writePictures(OffscreenRenderer& renderer, const PictureJob& job,
                   const FigureContents& contents, const ContentsAt& contentsAt, OutputFiles& files,
                   Progress& progress);

}  // namespace vxs::gl
