#include "volume/analysis/mesh/marching_cubes.hpp"

#include "volume/algorithms/layers.hpp"
#include "volume/algorithms/prefix_sum.hpp"
#include "volume/algorithms/scratch_bytes.hpp"

namespace vxs {
namespace {

using kernels::Index;

Int3 cubesOf(Int3 size) { return size + Int3{1, 1, 1}; }

std::int64_t numbered(std::int64_t count) {
  // Rings list three neighbours for each triangle, by 32-bit indices.
  constexpr std::int64_t kMost = UINT32_MAX / 3;
  if (count > kMost)
    throw Error("the surfaces have too many triangles to make at once; crop or resample first");
  return count;
}

}  // namespace

MarchingCubes::MarchingCubes(const ExecutionContext& context, const State& state,
                             const Layer& layer, bool readsValues)
    : context_(context),
      operands_{readsValues ? state.imageNamed(kScanName).intensities.get() : nullptr,
                layer.voxels.get()},
      valid_(state.imageNamed(kScanName).valid()),
      labelled_(state.labels.layers.size() > 1
                    ? std::optional(maskOf(context, state, state.labels.all()))
                    : std::nullopt),
      mask_(context.engine, cubesOf(layer.voxels->size())),
      earlier_(context.engine, mask_.words.size),
      cases_(context.engine, cubeCases()) {
  context.run(kernels::FindSurfaceCubes{mask_.view(), earlier_.view()}, earlier_.size,
              ExecutionContext::kWordCost, operands_);
  const std::int64_t total = numbered(sumInPlace(context, earlier_.memory));
  const Scratch<Index> starts(context.engine, mask_.size.z);
  runOnEach(context, starts.count(), kernels::FindLayerStart{cubes(), starts.address()});
  layerStarts_ = starts.read();
  layerStarts_.push_back(static_cast<Index>(total));
}

std::size_t MarchingCubes::bytesFor(Int3 size) { return 4 * scratch_bytes::mask(cubesOf(size)); }

void MarchingCubes::forEachPart(
    std::int64_t mostCubes,
    const std::function<void(const EngineMesh&, std::size_t)>& visit) const {
  const Int3 size = operands_.labels->size();
  const Box own = context_.own(size);
  // The layer after the last slice belongs to the last slab, which has no halo there.
  const int last = own.end().z == size.z ? size.z : own.end().z - 1;
  for (int first = own.origin.z, end = 0; first <= last; first = end) {
    end = first + 1;
    while (end <= last && layerStarts_[end + 1] - layerStarts_[first] <= mostCubes) ++end;
    if (layerStarts_[end] == layerStarts_[first]) continue;
    const auto [mesh, repeated] = extract(first, end);
    visit(mesh, repeated);
  }
}

std::pair<EngineMesh, std::size_t> MarchingCubes::extract(int firstLayer, int endLayer) const {
  Engine& engine = context_.engine;
  const int listed = std::max(firstLayer - 1, 0);  // the layer before owns some of the vertices
  const std::int64_t count = layerStarts_[endLayer] - layerStarts_[listed];
  const Scratch<kernels::ListedCube> listedCubes(engine, count);
  const auto vertices = Scratch<Index>::zeroed(engine, count + 1);
  const auto triangles = Scratch<Index>::zeroed(engine, count + 1);
  const kernels::CubeList list{cubes(),
                               cases_.address(),
                               layerStarts_[listed],
                               listedCubes.address(),
                               vertices.address(),
                               triangles.address()};
  context_.run(kernels::ListCubes{list, listed},
               {earlier_.size.x, earlier_.size.y, endLayer - listed}, ExecutionContext::kVoxelCost);
  runOnEach(context_, count, kernels::CountCubeParts{list, firstLayer}, operands_);
  const EngineMesh mesh(engine, numbered(sumInPlace(context_, vertices)),
                        numbered(sumInPlace(context_, triangles)));
  runOnEach(context_, count,
            kernels::EmitCubeParts{list, mesh.vertices.address(), mesh.sources.address(),
                                   mesh.triangles.address(), context_.firstSlice(), valid_,
                                   labelled_ ? labelled_->view() : kernels::MaskView{}},
            operands_);
  const std::int64_t firstOwn = layerStarts_[firstLayer] - list.first;
  return {mesh, vertices.read(firstOwn, firstOwn + 1).front()};
}

}  // namespace vxs
