#include "gl/pictures/figure_renderer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gl/marks/annotations.hpp"
#include "volume/core/text.hpp"

namespace vxs::gl {
namespace {

/// Draws one panel of a figure.
class PanelRenderer {
 public:
  PanelRenderer(OffscreenRenderer& renderer, const FigureContents& contents, const Shot& shot,
                const AnnotationList& shown, PictureOptions options)
      : renderer_(renderer),
        contents_(contents),
        shot_(shot),
        options_(std::move(options)),
        annotations_(options_.size, options_.scale, shown) {}

  Annotations& annotations() { return annotations_; }

  Picture render(ViewKind kind, const Appearance& appearance, Progress& progress) {
    const ShownState& state = contents_.state;
    if (kind == ViewKind::Volume) {
      annotations_.addForVolume(state, appearance, shot_.camera);
      addMarkups(MarkupView::of(shot_.camera, options_.size, options_.scale));
      return renderer_.renderVolume({state, appearance, shot_.camera}, annotated(), progress);
    }
    if (kind != ViewKind::Curved && kind != ViewKind::Section) {
      const SliceGeometry slice = shot_.slices.at(static_cast<std::size_t>(kind))
                                      .geometry(state.grid, shot_.cursor, options_.size);
      annotations_.addForSlice(state, appearance, slice);
      addMarkups(MarkupView::of(slice, state.grid, appearance.slabMm, options_.scale));
      return renderer_.renderSlice(state, appearance, slice, annotated(), progress);
    }
    const Markup& markup = *followedCurve(contents_.markups, shot_.curve);
    const Curve curve = contents_.curveFor(shot_.curve).value();
    const double length = markup.length(state.sourceGrid);
    if (kind == ViewKind::Section) {
      const SliceGeometry slice = shot_.curve.crossSection(curve, options_.size);
      annotations_.addForCrossSection(state, appearance, slice, shot_.curve.place * length);
      return renderer_.renderSlice(state, appearance, slice, annotated(), progress);
    }
    const StraightenedGeometry straightened(curve, shot_.curve, options_.size);
    annotations_.addForStraightened(state, appearance, straightened, shot_.curve.place, length);
    return renderer_.renderSlice(state, appearance, straightened, annotated(), progress);
  }

 private:
  void addMarkups(const MarkupView& view) {
    for (std::size_t i = 0; const Markup& markup : contents_.markups)
      annotations_.addMarkup(markup.kind, shapeOf(markup, contents_.state.sourceGrid, view),
                             contents_.captions.at(i++));
  }

  const PictureOptions& annotated() {
    options_.marks = annotations_.strokes();
    return options_;
  }

  OffscreenRenderer& renderer_;
  const FigureContents& contents_;
  const Shot& shot_;
  PictureOptions options_;
  Annotations annotations_;
};

/// The pixels of a panel, from the picture's upper left. Panels are parted by `gap` pixels.
Region regionOf(const Panel& panel, const FigureLayout& layout, glm::ivec2 size, int gap) {
  const glm::ivec2 first = panel.first * (size + gap) / layout.cells;
  return {first, panel.end * (size + gap) / layout.cells - gap - first, size};
}

int gapFor(const Figure& figure) {
  return static_cast<int>(std::lround(2 * figure.annotationScale()));
}

Appearance appearanceIn(const Panel& panel, const Shot& shot, const Figure& figure) {
  Appearance appearance = shot.appearance;
  if (figure.transparent) appearance.background = Background::Transparent;
  if (panel.image.empty()) return appearance;
  if (appearance.images.contains(panel.image)) appearance.images[panel.image].visible = true;
  return withImageAlone(appearance, panel.image);
}

/// Slices show every label in its colour, but the 3D view only those without a transfer function.
LabelList labelsInTheirColours(const FigureContents& contents, const Appearance& appearance,
                               const FigureLayout& layout) {
  LabelList labels = contents.labels;
  if (!layout.hasOnly(ViewKind::Volume) || !usesTransferFunction(appearance.mode)) return labels;
  for (const auto& [label, look] : appearance.labelAppearances) {
    if (look.transfer) std::erase(labels, label);
  }
  return labels;
}

}  // namespace

const Markup* followedCurve(const std::vector<Markup>& markups, const CurveCamera& camera) {
  const Markup* found = nullptr;
  for (const Markup& markup : markups) {
    if (markup.kind != Markup::Kind::Curve) continue;
    found = &markup;
    if (markup.name == camera.curve) break;
  }
  return found;
}

std::optional<Curve> FigureContents::curveFor(const CurveCamera& camera) const {
  const Markup* markup = followedCurve(markups, camera);
  return markup != nullptr ? markup->curve(state.sourceGrid) : std::nullopt;
}

FigureContents figureContentsOf(const Backend& backend, const State& state,
                                std::vector<Markup> markups, const std::string& measuredImage,
                                Progress& progress) {
  const std::string image = state.otherImages.contains(measuredImage) ? measuredImage : kScanName;
  std::vector<std::string> captions;
  for (const Markup& markup : markups) {
    std::optional<IntensityStatistics> statistics;
    if (markup.isRegion())
      statistics = statisticsOf(markup, *backend.engine, state, image, progress);
    captions.push_back(
        captionOf(markup, state.source->wholeGrid(), statistics, state.imageNamed(image).unit));
  }
  return {backend.presenter->present(state), state.labels.all(), std::move(markups),
          std::move(captions)};
}

void checkFigure(const FigureContents& contents, const Shot& shot, const Figure& figure) {
  const FigureLayout layout = parseLayout(figure.layout);
  if (layout.followsCurve() && !contents.curveFor(shot.curve))
    throw UsageError(
        "a curved reformation needs a curve, and there is no curve (--curve gives one)");
  for (const Panel& panel : layout.panels) {
    const bool isThere =
        panel.image == kScanName || (contents.state.otherImages.contains(panel.image) &&
                                     shot.appearance.images.contains(panel.image));
    if (!panel.image.empty() && !isThere)
      throw UsageError(fmt::format(
          "the layout names the image {}, which is not among those drawn (--overlay adds it)",
          printable(panel.image)));
    const glm::ivec2 size = regionOf(panel, layout, figure.size, gapFor(figure)).size;
    if (std::min(size.x, size.y) < 1) throw UsageError("the picture is too small for its layout");
  }
}

Picture renderFigure(OffscreenRenderer& renderer, const FigureContents& contents, const Shot& shot,
                     const Figure& figure, const PictureOptions& quality, Progress& progress) {
  checkFigure(contents, shot, figure);
  const FigureLayout layout = parseLayout(figure.layout);
  const Background background = appearanceIn({}, shot, figure).background;
  Picture picture{figure.size.x, figure.size.y, {}, background == Background::Transparent};
  const std::uint8_t grey = background == Background::White ? 255 : 0;
  const Pixel gutter{grey, grey, grey, static_cast<std::uint8_t>(picture.transparent ? 0 : 255)};

  const auto volume = std::ranges::find(layout.panels, ViewKind::Volume, &Panel::kind);
  const Panel& withLegend = volume != layout.panels.end() ? *volume : layout.panels.front();
  for (int index = 0; const Panel& panel : layout.panels) {
    const Region region = regionOf(panel, layout, figure.size, gapFor(figure));
    const Appearance appearance = appearanceIn(panel, shot, figure);
    PictureOptions options = quality;
    options.size = region.size;
    options.scale = figure.annotationScale();
    options.shareOfProgress = 1.0 / static_cast<double>(layout.panels.size());
    PanelRenderer one(renderer, contents, shot, figure.annotations, options);
    if (panel.kind == ViewKind::Volume) one.annotations().suitBackground(appearance);
    one.annotations().addPanelLetter(index);
    if (index++ == 0) one.annotations().addCaption(contents.caption);
    if (&panel == &withLegend)
      one.annotations().addLabelLegend(labelsInTheirColours(contents, appearance, layout),
                                       contents.state, appearance);
    Picture part = one.render(panel.kind, appearance, progress);
    if (region.size == figure.size) {
      picture = std::move(part);
      break;
    }
    picture.pixels.resize(static_cast<std::size_t>(area(figure.size)), gutter);
    for (std::ptrdiff_t y = 0; y < part.height; ++y) {
      std::copy_n(part.pixels.begin() + y * part.width, part.width,
                  picture.pixels.begin() + (region.origin.y + y) * picture.width + region.origin.x);
    }
  }
  picture.dpi = figure.dpi;
  return picture;
}

}  // namespace vxs::gl
