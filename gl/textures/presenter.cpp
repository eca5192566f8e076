#include "gl/textures/presenter.hpp"

#include <map>
#include <utility>

#include "gl/core/context.hpp"
#include "volume/algorithms/edits.hpp"
#include "volume/algorithms/layers.hpp"
#include "volume/algorithms/sampling.hpp"
#include "volume/analysis/value_statistics.hpp"
#include "volume/compute/volume_pool.hpp"

namespace vxs::gl {
namespace {

class UploadPresenter final : public Presenter {
 public:
  using Presenter::Presenter;

 private:
  std::shared_ptr<VolumeTexture> textureOf(const VoxelsPtr& voxels) override {
    const Layout& layout = voxels->layout();
    std::erase_if(textures_, [](const auto& texture) { return texture.expired(); });
    for (const auto& known : textures_) {
      const auto texture = known.lock();
      if (texture && texture->layout() == layout &&
          texture->version.number() == voxels->version.number())
        return texture;
    }
    const auto texture = pool_.acquire(layout, voxels->version, [&] {
      auto made = std::make_shared<VolumeTexture>(layout);
      textures_.emplace_back(made);
      return made;
    });
    const ContentVersion held = std::exchange(texture->version, {});
    for (const Box& box : staleBoxes(held, voxels->version, layout.size))
      copy(*voxels, box, *texture);
    texture->version = voxels->version;
    return texture;
  }

  void copy(const Voxels& voxels, const Box& box, VolumeTexture& texture) {
    // A partial upload copies its box twice, so for a large box the whole volume is just as fast.
    if (4 * voxelCount(box.size) > voxelCount(voxels.size())) {
      return engine().download(voxels, [&](Slices slab, std::span<const std::byte> bytes) {
        texture.write(boxOf(slab, voxels.size()), bytes);
      });
    }
    Progress unreported;
    const std::vector<Level> patch = Patch(engine(), &voxels, box, unreported).read();
    texture.write(box, std::as_bytes(std::span(patch)));
  }

  Pool<VolumeTexture> pool_;
  std::vector<std::weak_ptr<VolumeTexture>> textures_;  ///< All of the pool, in use or not.
};

}  // namespace

glm::dvec2 ShownImage::texelMapping() const {
  if (intensities->layout().type == VoxelType::Uint16) return {1, 0};
  return glm::dvec2(1, -scale.offset) / (scale.step * kMaxLevel);
}

std::vector<std::uint64_t> ShownState::labelVersions() const {
  std::vector<std::uint64_t> versions;
  versions.reserve(layers.size());
  for (const ShownLayer& layer : layers) versions.push_back(layer.version.number());
  return versions;
}

const ShownImage& ShownState::imageNamed(const std::string& name) const {
  const auto found = otherImages.find(name);
  return found != otherImages.end() ? found->second : static_cast<const ShownImage&>(*this);
}

ValueScale Presenter::displayScaleOf(const Image& image) {
  if (!image.isFloat()) return image.scale;
  const std::uint64_t version = image.intensities->version.number();
  if (!displayScales_.contains(version)) {
    Progress unreported;
    displayScales_[version] =
        quantisationOf(floatRangeOf({engine_, unreported}, {*image.intensities, nullptr, {}}).bulk);
  }
  return displayScales_.at(version);
}

ShownImage Presenter::presentImage(const Image& image) {
  return {
      image.grid, displayScaleOf(image), textureOf(image.intensities), image.intensities->version,
      image.unit, centreOf(image),       !image.transform.empty()};
}

ShownState Presenter::present(const State& state) {
  dropUnusedMeshes();
  ShownState shown{presentImage(state)};
  for (const auto& [name, image] : state.otherImages) shown.otherImages[name] = presentImage(image);
  std::vector<Layer> layers = state.labels.layers;
  if (layers.size() > kMaxShownLayers) {
    State rest = state;
    rest.labels.layers = {layers.begin() + kMaxShownLayers - 1, layers.end()};
    Progress unreported;
    layers.resize(kMaxShownLayers);
    layers.back().voxels = flattened({engine_, unreported}, rest, rest.labels.all());
  }
  for (const Layer& layer : layers)
    shown.layers.push_back({textureOf(layer.voxels), layer.voxels->version});
  shown.labelStyles = state.labelStyles;
  shown.sourceGrid = state.source ? state.source->wholeGrid() : state.grid;
  return shown;
}

std::shared_ptr<const ShownMesh> Presenter::present(const MeshPreview& preview) {
  dropUnusedMeshes();
  const auto bufferOf = [&](const auto& scratch) {
    const std::size_t bytes = scratch.count() * sizeof(*scratch.address());
    Buffer buffer = Buffer::create();
    glNamedBufferData(buffer.id(), static_cast<GLsizeiptr>(bytes), nullptr, GL_STATIC_DRAW);
    checkErrors("show the mesh");
    fill(buffer, scratch.address(), bytes);
    return buffer;
  };
  const auto shown = std::make_shared<ShownMesh>(ShownMesh{preview.grid, preview.report});
  for (const auto& [vertices, triangles] : preview.parts) {
    if (triangles.count() > INT32_MAX / 3)
      throw Error("the mesh has too many triangles to draw; crop or resample first");
    shown->parts.push_back(
        {bufferOf(vertices), bufferOf(triangles), static_cast<GLsizei>(3 * triangles.count())});
  }
  glFinish();  // other contexts may now draw the buffers
  return meshes_.emplace_back(shown);
}

void Presenter::fill(const Buffer& buffer, const void* scratch, std::size_t bytes) {
  void* mapped = glMapNamedBuffer(buffer.id(), GL_WRITE_ONLY);
  checkErrors("show the mesh");
  engine_.readScratch(scratch, {static_cast<std::byte*>(mapped), bytes});
  glUnmapNamedBuffer(buffer.id());
}

void Presenter::dropUnusedMeshes() {
  std::erase_if(meshes_, [](const auto& mesh) { return mesh.use_count() == 1; });
}

std::unique_ptr<Presenter> makeUploadPresenter(Engine& engine) {
  return std::make_unique<UploadPresenter>(engine);
}

}  // namespace vxs::gl
