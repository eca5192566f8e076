// Steps that label voxels by position: geometric regions, the brush and the scissors.

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "volume/algorithms/edits.hpp"
#include "volume/compute/kernels/edits.hpp"
#include "volume/compute/kernels/shapes.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

kernels::Vector toKernel(const glm::dvec3& vector) { return toTriple<double>(vector); }

/// Returns the slab's origin in the whole grid. Shapes are computed in the whole grid, so that
/// slabs give identical voxels. Subtracting this from a result of `indexOf` is exact.
Int3 originOf(const ExecutionContext& context) { return {0, 0, context.firstSlice()}; }

void checkRegion(const Step& step) {
  const auto& shape = step.get<std::string>("shape");
  const bool misplaced = (step.find<Lengths>("size") && shape != "box") ||
                         (step.find<Length>("radius") && shape == "box") ||
                         (step.find<Length>("length") && shape != "cylinder");
  if (misplaced)
    rejectStep(step, "a box takes a size, a ball a radius, and a cylinder a radius and a length");
}

State region(const Step& step, const State& input, const ExecutionContext& context) {
  const Grid& grid = context.whole(input.grid);
  const auto& shape = step.get<std::string>("shape");
  const auto centre = step.find<glm::dvec3>("center");
  // Omitted parameters are fitted to the whole scan, even if only a region of it is open.
  const Grid frame = grid == input.source->grid ? input.source->wholeGrid() : grid;
  glm::dvec3 halfSides(HUGE_VAL);
  glm::dvec3 radii(HUGE_VAL);
  if (const auto size = step.find<Lengths>("size")) halfSides = inVoxels(*size, grid) / 2.0;
  if (shape != "box") {
    const int straight = shape == "cylinder" ? step.get<std::string>("axis").front() - 'i' : -1;
    glm::dvec3 extent = frame.extent();
    if (straight >= 0) extent[straight] = HUGE_VAL;
    const Length fitting{smallestOf(extent) / 2, LengthUnit::Millimetres};
    radii = step.find<Length>("radius").value_or(fitting).inVoxels(grid);
    if (straight >= 0) radii[straight] = HUGE_VAL;
    if (const auto length = step.find<Length>("length"))
      halfSides[straight] = length->inVoxels(grid)[straight] / 2;
  }
  const glm::dvec3 middle = centre ? indexOf(*centre, input.source->wholeGrid(), grid)
                                   : indexOf((toVector(frame.size) - 1.0) / 2.0, frame, grid);
  const kernels::InRegion inRegion{toKernel(middle - toVector(originOf(context))),
                                   toKernel(halfSides), toKernel(radii)};
  return withAssignedLabel(
      step, input, context,
      selectVoxels(context, input.grid.size, inRegion, {}, 10 * ExecutionContext::kVoxelCost));
}

Points indicesOf(const Step& step, std::string_view parameter, const Grid& source,
                 const Grid& grid) {
  Points indices = step.get<Points>(parameter);
  for (glm::dvec3& point : indices) point = indexOf(point, source, grid);
  return indices;
}

/// The voxels whose centres lie within half a voxel of the plane through `point`. `normal` is in
/// millimetres along the grid's axes.
kernels::InLayer layerThrough(const glm::dvec3& point, const glm::dvec3& normal, const Grid& grid) {
  const glm::dvec3 across = glm::normalize(normal * grid.spacing);
  const double half = std::max({std::abs(across.x), std::abs(across.y), std::abs(across.z)}) / 2;
  const double height = glm::dot(point, across);
  return {toKernel(across), height - half, height + half};
}

/// Converts a direction in voxels of `source` to millimetres along the axes of `grid`.
glm::dvec3 alongAxesOf(const Grid& grid, const glm::dvec3& direction, const Grid& source) {
  const glm::dvec3 mm = direction * source.spacing;
  return grid.direction == source.direction ? mm : (source.direction * mm) * grid.direction;
}

void checkPaint(const Step& step) {
  checkRange(step);
  if (step.find<glm::dvec3>("normal") == glm::dvec3(0)) rejectStep(step, "normal has no direction");
}

/// Returns a bounding box of the voxels of `layer` within `footprint` of `path`. The box is clipped
/// to the volume of `size` that starts at `origin`, and is relative to that origin.
Box boundsOf(std::span<const glm::dvec3> path, const glm::dvec3& footprint,
             const kernels::InLayer& layer, Int3 origin, Int3 size) {
  glm::dvec3 low(HUGE_VAL);
  glm::dvec3 high(-HUGE_VAL);
  for (const glm::dvec3& index : path) {
    low = glm::min(low, index - footprint);
    high = glm::max(high, index + footprint + 2.0);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(layer.normal[axis]) < 1 - 1e-12) continue;
    const double slice = (layer.low + layer.high) / 2 * layer.normal[axis];
    low[axis] = std::max(low[axis], slice - 0.6);
    high[axis] = std::min(high[axis], slice + 1.6);
  }
  low = glm::clamp(low, toVector(origin), toVector(origin + size));
  high = glm::clamp(high, low, toVector(origin + size));
  return {toInt3(low) - origin, toInt3(high) - toInt3(low)};
}

/// The bits of a `LabelFilter` that passes all but the locked labels.
std::vector<std::uint32_t> unlockedBits(const LabelStyles& styles) {
  std::vector<std::uint32_t> bits = labelBits(lockedLabels(styles));
  for (std::uint32_t& word : bits) word = ~word;
  return bits;
}

/// Paints the step's stroke into a copy of `layer`. Unless null, `collided` is a flag in scratch
/// memory for `PaintStroke`.
VoxelsPtr withStroke(const Step& step, const State& given, const ExecutionContext& context,
                     const Voxels* layer, std::uint32_t* collided = nullptr) {
  const bool isLimited = step.find<Intensity>("min") || step.find<Intensity>("max");
  const Selection selection = isLimited ? selectionOf(step, given, context)
                                        : Selection{given.focusedOn(kScanName), kFiniteFloats};
  const State& input = selection.state;
  // A long stroke is painted in parts, so that each voxel is tested only against nearby points.
  constexpr std::size_t kSegmentsInAPart = 4;
  const Grid& grid = context.whole(input.grid);
  const Int3 size = input.grid.size;
  const auto& radius = step.get<Length>("radius");
  const glm::dvec3 spacing = radius.unitsPerVoxel(grid);
  const Points indices = indicesOf(step, "points", input.source->wholeGrid(), grid);
  std::vector<kernels::Vector> points;
  for (const glm::dvec3& index : indices) points.push_back(toKernel(index * spacing));
  const Scratch<kernels::Vector> path(context.engine, points);
  const Scratch<std::uint32_t> unlocked(context.engine, unlockedBits(input.labelStyles));
  const auto normal = step.find<glm::dvec3>("normal");
  kernels::PaintStroke part{
      .origin = {},
      .stroke = {nullptr, 0, toKernel(spacing), radius.amount},
      .layer = normal ? layerThrough(indices.front(),
                                     alongAxesOf(grid, *normal, input.source->wholeGrid()), grid)
                      : kernels::InLayer{{}, -HUGE_VAL, HUGE_VAL},
      .range = selection.range,
      .assignment = {step.get<Level>("label"), overwriteOf(step) != Overwrite::No},
      .erases = step.get<bool>("erase"),
      .unlocked = {unlocked.address()},
      .slabOrigin = originOf(context),
      .collided = collided};
  const auto boxRound = [&](std::span<const glm::dvec3> some) {
    return boundsOf(some, radius.inVoxels(grid), part.layer, part.slabOrigin, size);
  };
  // Without a value range the intensities are not read, so views need not wait for them.
  const Voxels* values = isLimited ? input.intensities.get() : nullptr;

  const auto labels = copyOfLabels(context.engine, size, layer, context.progress);
  for (std::size_t first = 0; first == 0 || first + 1 < indices.size(); first += kSegmentsInAPart) {
    const std::size_t count = std::min(kSegmentsInAPart + 1, indices.size() - first);
    const Box box = boxRound(std::span(indices).subspan(first, count));
    part.origin = box.origin;
    part.stroke.points = path.address() + first;
    part.stroke.count = static_cast<int>(count);
    context.run(part, box.size, 4 * ExecutionContext::kVoxelCost * part.stroke.count,
                {values, layer, labels.get()});
  }
  labels->version = versionOf(layer).after(boxRound(indices));
  return labels;
}

State paintThroughMask(const Step& step, const State& input, const ExecutionContext& context) {
  Step drawing = step;
  drawing.set("erase", false);
  State alone = input;
  alone.labels = {{{withStroke(drawing, input, context, nullptr), labelsOf(step, "label")}}};
  Mask stroke = maskOf(step, alone, context);
  if (const LabelList within = labelsOf(step, "within"); !within.empty())
    intersect(context, stroke, maskOf(context, input, within));
  Mask extent = maskOf(step, input, context);
  step.get<bool>("erase") ? remove(context, extent, stroke) : add(context, extent, stroke);
  return withAssignedLabel(step, input, context, extent);
}

/// Most strokes change only their own box of one layer. One that meets a label which it must share
/// with, or that must look at other layers, takes the general way through a mask.
State paint(const Step& step, const State& input, const ExecutionContext& context) {
  if (!labelsOf(step, "within").empty()) return paintThroughMask(step, input, context);
  const Level label = step.get<Level>("label");
  const std::size_t index = input.labels.layerOf(label).value_or(0);
  const Layer layer = input.labels.empty() ? Layer{} : input.labels.layers[index];
  const bool shares = overwriteOf(step) == Overwrite::Share;
  const bool isAlone =
      shares ? differenceOf(layer.labels, {label}).empty() : input.labels.layers.size() <= 1;
  if (isAlone || step.get<bool>("erase") || isLocked(label, input.labelStyles))
    return withLayer(input, index, withStroke(step, input, context, layer.voxels.get()), {label});
  if (shares && context.slab == nullptr) {
    const auto collided = Scratch<std::uint32_t>::zeroed(context.engine, 1);
    VoxelsPtr painted = withStroke(step, input, context, layer.voxels.get(), collided.address());
    if (collided.read().front() == 0) return withLayer(input, index, std::move(painted), {label});
  }
  return paintThroughMask(step, input, context);
}

std::size_t paintScratch(const Step& step, const Grid& grid, const State& /*input*/) {
  const bool mayUseMask = overwriteOf(step) == Overwrite::Share ||
                          !std::holds_alternative<std::monostate>(step.argument("within"));
  return mayUseMask ? 2 * scratch_bytes::volume(grid.size) : 0;
}

/// Returns the normal of the polygon's largest fan triangle. The sum over all triangles would not
/// do, as it can be zero for a self-intersecting polygon.
glm::dvec3 normalOf(const Points& corners) {
  glm::dvec3 largest(0);
  for (std::size_t i = 2; i < corners.size(); ++i) {
    const glm::dvec3 normal = glm::cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
    if (glm::length(normal) > glm::length(largest)) largest = normal;
  }
  return largest;
}

void checkScissors(const Step& step) {
  const auto& corners = step.get<Points>("outline");
  if (glm::length(normalOf(corners)) < 1e-9)
    rejectStep(step, "an outline needs three points that are not in line");
  if (const auto eye = step.find<glm::dvec3>("eye");
      eye && std::abs(glm::dot(*eye - corners[0], glm::normalize(normalOf(corners)))) < 1e-6)
    rejectStep(step, "the eye lies in the outline's plane");
}

State scissors(const Step& step, const State& input, const ExecutionContext& context) {
  const Grid& grid = context.whole(input.grid);
  const Int3 size = input.grid.size;
  Points corners = indicesOf(step, "outline", input.source->wholeGrid(), grid);
  const glm::dvec3 anchor = corners.front();
  for (glm::dvec3& corner : corners) corner *= grid.spacing;
  const glm::dvec3 normal = glm::normalize(normalOf(corners));
  const glm::dvec3 right = glm::normalize(
      glm::cross(normal, std::abs(normal.x) < 0.9 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)));
  const glm::dvec3 up = glm::cross(normal, right);
  const auto given = step.find<glm::dvec3>("eye");
  const glm::dvec3 eye = given ? indexOf(*given, input.source->wholeGrid(), grid) : anchor;
  const glm::dvec3 depth =
      given ? normal / glm::dot(corners.front() - eye * grid.spacing, normal) : glm::dvec3(0);
  std::vector<kernels::Vector> flat;
  for (const glm::dvec3& corner : corners) {
    const glm::dvec3 offset = corner - eye * grid.spacing;
    flat.push_back({glm::dot(offset, right), glm::dot(offset, up), 0});
  }
  const Scratch<kernels::Vector> polygon(context.engine, flat);
  const kernels::InOutline inOutline{polygon.address(),
                                     static_cast<int>(polygon.count()),
                                     toKernel(eye - toVector(originOf(context))),
                                     toKernel(right * grid.spacing),
                                     toKernel(up * grid.spacing),
                                     toKernel(depth * grid.spacing)};
  Mask cut = selectVoxels(context, size, inOutline, {},
                          4 * ExecutionContext::kVoxelCost * inOutline.count);
  const auto& action = step.get<std::string>("action");
  if (action.ends_with("outside")) invert(context, cut);
  if (step.get<std::string>("depth") == "slice") {
    kernels::InLayer layer = layerThrough(anchor, normal, grid);
    layer.origin = originOf(context);
    intersect(context, cut, selectVoxels(context, size, layer));
  }
  const bool erases = action.starts_with("erase");
  if (!erases && labelsOf(step, "label").size() > 1)
    rejectStep(step, "only one label can be filled");
  const auto apply = [&](Mask label, const Box& box) {
    const Mask own = box.size == size ? cut : cropOrPad(context, cut, box);
    erases ? remove(context, label, own) : add(context, label, own);
    return label;
  };
  return withChangedLabels(step, input, context, {.apply = apply, .grows = !erases});
}

}  // namespace

std::vector<Operation> shapes() {
  return {
      {.name = "region",
       .title = "Region",
       .sentence = "Set {label} to a {shape}",
       .help = "Labels a region of interest: the voxels centred in or on a box, ball or cylinder.",
       .keywords = "roi box ball sphere cylinder",
       .editor = Editor::RegionHandles,
       .writes = Role::Labels,
       .parameters =
           {choiceParameter(
                "shape",
                "A box takes a size, a ball a radius, and a cylinder a radius and a length.",
                {"box", "ball", "cylinder"}),
            {.name = "center",
             .help = "The shape's centre; by default the volume's.",
             .type = ParameterType::Point},
            {.name = "size",
             .help = "A box's side lengths, one or three; by default unbounded.",
             .type = ParameterType::Sides},
            {.name = "radius",
             .help = "The radius of a ball or cylinder; by default the largest that fits in the "
                     "volume."},
            {.name = "length", .help = "A cylinder's length; by default unbounded."},
            choiceParameter("axis", "The axis of a cylinder.", {"k", "i", "j"}),
            labelParameter(),
            overwriteParameter()},
       .passes = 2,
       .check = checkRegion,
       .footprint = pointwise,
       .scratchBytes = scratchSum<scratch_bytes::mask>,
       .run = region},
      {.name = "paint",
       .title = "Paint",
       .sentence = "Paint {label}",
       .help = "Adds a stroke of a round brush to the label, or erases it.",
       .editor = Editor::Brush,
       .details = "Only the stroke's bounding box is processed, unless `within` is given, or `min` "
                  "or `max` is a percentage.",
       .writes = Role::Labels,
       .parameters = {{.name = "points",
                       .help = "The path of the brush's centre.",
                       .type = ParameterType::PointList,
                       .required = true},
                      radiusParameter("radius", "The radius of the brush.", 3, 30),
                      {.name = "normal",
                       .help = "Makes the brush a disc in the slice that has this normal and "
                               "passes through the first point.",
                       .type = ParameterType::Point},
                      intensityParameter("min",
                                         "The brush changes only voxels of at least this value."),
                      intensityParameter("max",
                                         "The brush changes only voxels of at most this value."),
                      {.name = "erase",
                       .help = "Erases the stroke from the label.",
                       .type = ParameterType::Flag,
                       .defaultValue = false},
                      labelParameter(),
                      withinParameter(),
                      overwriteParameter()},
       .example = "points=2,2,2;9,4,2",
       .passes = 4,
       .readsImage = true,
       .check = checkPaint,
       .footprint = pointwiseAfterReduction,
       .scratchBytes = paintScratch,
       .run = paint},
      {.name = "scissors",
       .title = "Scissors",
       .sentence = "Cut {label}: {action}",
       .help = "Erases or fills the label inside or outside an outline, as a view shows it.",
       .editor = Editor::Scissors,
       .writes = Role::Labels,
       .parameters =
           {{.name = "outline",
             .help = "The corners of a polygon in one plane.",
             .type = ParameterType::PointList,
             .required = true},
            {.name = "eye",
             .help = "The camera position of a perspective view. Without it, the cut runs "
                     "perpendicular to the outline's plane.",
             .type = ParameterType::Point},
            choiceParameter("action", "What to do to the label.",
                            {"erase-inside", "erase-outside", "fill-inside", "fill-outside"}),
            choiceParameter(
                "depth",
                "Whether the cut goes through the whole volume, or stays in the outline's slice.",
                {"through", "slice"}),
            eachLabelParameter(),
            overwriteParameter()},
       .example = "outline=0,0,2;9,0,2;4,9,2",
       .passes = 4,
       .actsOnEachLabel = true,
       .check = checkScissors,
       .footprint = pointwise,
       .scratchBytes = scratchSum<scratch_bytes::mask, scratch_bytes::mask>,
       .run = scissors},
  };
}

}  // namespace vxs::steps
