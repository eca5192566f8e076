// Steps on the connected components of a label: fill holes, filter by size, and split.

#include <fmt/core.h>

#include <numeric>

#include "volume/core/orientation.hpp"
#include "volume/ops/steps/common.hpp"
#include "volume/stream/pieces.hpp"

namespace vxs::steps {
namespace {

using kernels::Count;

Mask backgroundOf(const Step& step, const State& input, const Work& work) {
  Mask background = maskOf(step, input, work);
  invert(work, background);
  return background;
}

State withAllBut(const Step& step, const State& input, const Work& work, Mask outside) {
  invert(work, outside);
  return withClaimed(input, work, outside, claimOf(step));
}

State fillHoles(const Step& step, const State& input, const Work& work) {
  return withAllBut(step, input, work,
                    Pieces(work, backgroundOf(step, input, work), Connectivity::Faces)
                        .touching(facesOf(work, input.grid.size)));
}

void streamFillHoles(const Step& step, Streamer& streamer) {
  streamPieces(
      streamer, step,
      {.select = std::bind_front(backgroundOf, step),
       .mark = [](const State& slab, const Work& work) { return facesOf(work, slab.grid.size); },
       .fate = [](const WholePiece& piece) { return piece.isMarked; },
       .apply =
           [&](const State& slab, const Work& work, const Pieces& pieces, const auto& fates) {
             return withAllBut(step, slab, work, pieces.withAtLeast({work.engine, fates}, 1));
           }});
}

/// Returns the grid axis nearest to inferior-superior, or k if the orientation is unknown.
int uprightAxis(const Grid& grid) {
  return grid.oriented ? static_cast<int>(lettersOf(grid.direction).find_first_of("SI")) : 2;
}

/// Returns the border voxels whose components are dropped, or nullopt for `border=keep`.
std::optional<Mask> borderOf(const Step& step, const State& input, const Work& work) {
  const auto& border = step.get<std::string>("border");
  if (border == "keep") return std::nullopt;
  return facesOf(work, input.grid.size, border == "drop-sides" ? uprightAxis(input.grid) : -1);
}

Count leastSizeOf(const Step& step) {
  return std::max<Count>(static_cast<Count>(step.get<double>("min-size")), 1);
}

State islands(const Step& step, const State& input, const Work& work) {
  const Pieces pieces(work, maskOf(step, input, work), connectivityOf(step));
  PieceCounts sizes = [&] {
    const std::optional<Mask> border = borderOf(step, input, work);
    if (!border) return pieces.sizes();
    Mask others = pieces.touching(*border);
    invert(work, others);
    return pieces.voxelsIn(others);
  }();
  Count least = leastSizeOf(step);
  if (const auto keep = step.find<double>("keep"))
    least = std::max(least, sizeOfLargest(work, sizes, static_cast<std::int64_t>(*keep)));
  return withClaimed(input, work, pieces.withAtLeast(sizes, least), {step.get<Level>("label")});
}

/// Selects the largest components from a histogram of sizes, which is smaller than a list of all.
class LargestPieces {
 public:
  LargestPieces(Count least, Count most) : least_(least), left_(most) {}

  void count(const WholePiece& piece) {
    if (!piece.isMarked && piece.voxels >= least_) ++piecesOfSize_[piece.voxels];
  }

  void decide() {
    for (const auto& [size, pieces] : piecesOfSize_) {
      least_ = size;
      if (pieces >= left_) return;
      left_ -= pieces;
    }
    left_ = UINT64_MAX;
  }

  /// Whether a component is kept. Ties at the cut-off size go to the first ones, on every call.
  bool holds(const WholePiece& piece) {
    if (piece.isMarked || piece.voxels != least_) return !piece.isMarked && piece.voxels > least_;
    if (piece.order >= endOfTaken_ && left_ > 0) {
      --left_;
      endOfTaken_ = piece.order + 1;
    }
    return piece.order < endOfTaken_;
  }

 private:
  std::map<Count, Count, std::greater<>> piecesOfSize_;
  Count least_;
  Count left_;
  std::uint64_t endOfTaken_ = 0;
};

PieceWork onPiecesOfLabel(const Step& step) {
  return {.select = [&](const State& slab, const Work& work) { return maskOf(step, slab, work); },
          .connectivity = connectivityOf(step)};
}

void streamIslands(const Step& step, Streamer& streamer) {
  LargestPieces largest(leastSizeOf(step),
                        static_cast<Count>(step.find<double>("keep").value_or(1e18)));
  PieceWork job = onPiecesOfLabel(step);
  job.mark = std::bind_front(borderOf, step);
  job.count = [&](const WholePiece& piece) { largest.count(piece); };
  job.counted = [&] { largest.decide(); };
  job.fate = [&](const WholePiece& piece) { return largest.holds(piece); };
  job.apply = [&](const State& slab, const Work& work, const Pieces& pieces, const auto& fates) {
    return withClaimed(slab, work, pieces.withAtLeast({work.engine, fates}, 1),
                       {step.get<Level>("label")});
  };
  streamPieces(streamer, step, job);
}

/// Returns the component indices sorted by decreasing size. Equal sizes keep their order.
std::vector<std::size_t> largestFirst(const std::vector<kernels::Count>& sizes) {
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t piece) { return sizes[piece]; });
  return order;
}

/// Returns labels for `count` components: the step's own label first, and then unused ones.
LabelList labelsForPieces(const Step& step, std::int64_t count, const Histogram& used,
                          const LabelStyles& styles) {
  const Level own = step.get<Level>("label");
  LabelList free{own};
  for (int label = 1; label <= kMaxLevel && std::ssize(free) < count; ++label) {
    if (used[label] == 0 && label != own && !styles.contains(static_cast<Level>(label)))
      free.push_back(static_cast<Level>(label));
  }
  if (count <= std::ssize(free)) return free;
  throw Error(
      fmt::format("{}: there are {} components, and only {} labels for them.\nDrop small ones with "
                  "islands, or list them all with --components.",
                  step.text(), count, free.size()));
}

State withPiecesLabelled(const State& input, const Work& work, const Pieces& pieces,
                         const LabelList& labels) {
  const Scratch<Level> table(work.engine, labels);
  return withLabels(input, work.make({input.grid.size, Role::Labels},
                                     {kernels::LabelPieces{pieces.view(), table.address()}},
                                     nullptr, input.labels.get()));
}

State splitPieces(const Step& step, const State& input, const Work& work) {
  const Pieces pieces(work, maskOf(step, input, work), connectivityOf(step));
  const LabelList free =
      labelsForPieces(step, pieces.count(), labelCounts(work, input), input.labelStyles);
  LabelList labels(pieces.count());
  for (auto next = free.begin(); const std::size_t piece : largestFirst(pieces.sizes().read()))
    labels[piece] = *next++;
  return withPiecesLabelled(input, work, pieces, labels);
}

void streamSplit(const Step& step, Streamer& streamer) {
  Histogram used;
  std::int64_t count = 0;
  std::vector<WholePiece> all;
  std::map<std::uint64_t, Level> labelOfOrder;
  PieceWork job = onPiecesOfLabel(step);
  job.select = [&](const State& slab, const Work& work) {
    used = labelCounts(work, slab);
    return maskOf(step, slab, work);
  };
  job.count = [&](const WholePiece& piece) {
    if (++count <= kMaxLevel) all.push_back(piece);
  };
  job.counted = [&] {
    const LabelList free = labelsForPieces(step, count, used, streamer.state().labelStyles);
    std::ranges::sort(all, [](const WholePiece& a, const WholePiece& b) {
      return a.voxels != b.voxels ? a.voxels > b.voxels : a.order < b.order;
    });
    for (std::size_t i = 0; i < all.size(); ++i) labelOfOrder[all[i].order] = free[i];
  };
  job.fate = [&](const WholePiece& piece) { return labelOfOrder.at(piece.order); };
  job.apply = [](const State& slab, const Work& work, const Pieces& pieces, const auto& fates) {
    return withPiecesLabelled(slab, work, pieces, LabelList(fates.begin(), fates.end()));
  };
  streamPieces(streamer, step, job);
}

}  // namespace

std::vector<Operation> pieceSteps() {
  const Parameter label = labelParameter("The label to change.");
  return {
      {.name = "fill-holes",
       .title = "Fill holes",
       .help = "Fills the holes (cavities) that the label completely encloses.",
       .details = "Reference: `scipy.ndimage.binary_fill_holes`, exactly.",
       .writes = Role::Labels,
       .parameters = {label, overwriteParameter()},
       .passes = 16,
       .scratch = holding<needs::mask, needs::touching, needs::mask, needs::mask>,
       .run = fillHoles,
       .stream = streamFillHoles},
      {.name = "islands",
       .title = "Connected components",
       .help = "Filters the label's connected components (islands) by size or border contact.",
       .details = "`border` is applied first. Among components of equal size, the first in the "
                  "file wins. Top and bottom are\nthe patient's, or the ends of k if the "
                  "orientation is unknown. Reference: `scipy.ndimage.label`, exactly.",
       .writes = Role::Labels,
       .parameters =
           {numberParameter(ParameterType::Count, "keep",
                            "How many of the largest to keep; by default all.", {}, {1, 1e9}),
            numberParameter(ParameterType::Count, "min-size",
                            "The minimum size of a component, in voxels.", 1.0, {0, 1e15}),
            choiceParameter("border",
                            "What to do with components on the volume's faces. `drop-sides` keeps "
                            "those that touch only the top or bottom, as lungs do.",
                            {"keep", "drop", "drop-sides"}),
            connectivityParameter(), label},
       .passes = 13,
       .scratch = holding<needs::mask, needs::pieces, needs::ranking, needs::mask, needs::mask>,
       .run = islands,
       .stream = streamIslands},
      {.name = "split",
       .title = "Split into components",
       .help =
           "Connected-component labelling gives each component its own label, in order of size.",
       .details = "The largest keeps the label. The others get labels that have no voxels and were "
                  "not described. Reference: `scipy.ndimage.label`, exactly.",
       .writes = Role::Labels,
       .parameters = {connectivityParameter(), label},
       .passes = 13,
       .scratch = holding<needs::mask, needs::fewPieces>,
       .run = splitPieces,
       .stream = streamSplit},
  };
}

}  // namespace vxs::steps
