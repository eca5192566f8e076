#pragma once

#include "gl/pictures/offscreen_renderer.hpp"
#include "gl/scene/views.hpp"
#include "volume/document/markup.hpp"

namespace vxs::gl {

/// A document's part of a figure.
struct FigureContents {
  ShownState state;
  LabelList labels = {};  ///< The labels that a legend lists.
  std::vector<Markup> markups = {};
  std::vector<std::string> captions = {};  ///< One for each markup.
  std::string caption = {};                ///< Text for the first panel, such as the time.

  /// The curve that `camera` names, or else the last one; nothing if there is none.
  std::optional<Curve> curveFor(const CurveCamera& camera) const;
};

/// The curve among `markups` that `camera` names, or else the last one; null if there is none.
const Markup* followedCurve(const std::vector<Markup>& markups, const CurveCamera& camera);

/// Presents `state`, and measures its regions in `measuredImage`. Call it on the engine's thread.
FigureContents figureContentsOf(const Backend& backend, const State& state,
                                std::vector<Markup> markups, const std::string& measuredImage,
                                Progress& progress);

/// Throws a `UsageError` if the figure's layout shows an image or a curve that is not there, or has
/// more cells than pixels.
void checkFigure(const FigureContents& contents, const Shot& shot, const Figure& figure);

/// Renders the views of the figure's layout into one picture, with their annotations. Of `quality`,
/// only the passes, `denoised` and `linear` count. The picture advances `progress` by 1.
Picture renderFigure(OffscreenRenderer& renderer, const FigureContents& contents, const Shot& shot,
                     const Figure& figure, const PictureOptions& quality, Progress& progress);

}  // namespace vxs::gl
