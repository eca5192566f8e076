#pragma once

#include <memory>

#include "gl/core/frame_filter.hpp"
#include "gl/core/handle.hpp"
#include "gl/textures/volume_texture.hpp"
#include "volume/analysis/mesh/preview.hpp"
#include "volume/compute/state.hpp"

namespace vxs::gl {

/// An image as a texture.
struct ShownImage {
  Grid grid;
  /// The grey levels in which shaders work. Floats are mapped onto them as they are sampled.
  ValueScale scale;
  std::shared_ptr<VolumeTexture> intensities;
  /// Content versions let caches of derived data be kept, or updated only where voxels changed.
  ContentVersion intensitiesVersion = {};
  std::string unit = {};
  glm::dvec3 centre{0};  ///< Where the image's own centre lies, however it was moved.
  bool isMoved = false;

  /// The factor and offset from an intensity texel to a grey level over 65,535.
  glm::dvec2 texelMapping() const;
};

struct ShownLayer {
  std::shared_ptr<VolumeTexture> labels;
  ContentVersion version;
};

/// The most layers of labels that are drawn apart. Any further ones are merged into the last.
inline constexpr std::size_t kMaxShownLayers = 8;

/// A `State` as textures, which any shared OpenGL context may draw. The base class is the image
/// `scan`. The textures keep their contents while this object lives. It must be destroyed before
/// its `Presenter`.
struct ShownState : ShownImage {
  std::map<std::string, ShownImage> otherImages = {};
  std::vector<ShownLayer> layers = {};  ///< Empty if there are no labels.
  LabelStyles labelStyles = {};
  Grid sourceGrid = {};  ///< The whole scan's grid. Lengths count its voxels if spacing is unknown.

  bool hasLabels() const { return !layers.empty(); }
  /// Equal lists mean equal labels.
  std::vector<std::uint64_t> labelVersions() const;
  /// The image of this name, or else the scan.
  const ShownImage& imageNamed(const std::string& name) const;
};

/// A `MeshPreview` as buffers, which any shared OpenGL context may draw while this object lives.
struct ShownMesh {
  struct Part {
    Buffer vertices;
    Buffer triangles;
    GLsizei corners = 0;
  };

  Grid grid;
  MeshReport report;
  std::vector<Part> parts = {};
};

/// Turns an engine's volumes into OpenGL textures. Use it only on the engine's thread.
class Presenter {
 public:
  explicit Presenter(Engine& engine) : engine_(engine) {}
  Presenter(const Presenter&) = delete;
  Presenter& operator=(const Presenter&) = delete;
  virtual ~Presenter() = default;

  ShownState present(const State& state);
  /// The result may be released on any thread, but not after the presenter.
  std::shared_ptr<const ShownMesh> present(const MeshPreview& preview);

 protected:
  Engine& engine() const { return engine_; }

 private:
  ValueScale displayScaleOf(const Image& image);
  ShownImage presentImage(const Image& image);
  virtual std::shared_ptr<VolumeTexture> textureOf(const VoxelsPtr& voxels) = 0;
  /// Copies `bytes` of the engine's scratch memory into `buffer`, by default through the host.
  virtual void fill(const Buffer& buffer, const void* scratch, std::size_t bytes);
  void dropUnusedMeshes();

  Engine& engine_;
  std::map<std::uint64_t, ValueScale> displayScales_;  ///< For floats, by content version.
  /// The presenter deletes their buffers, as only its thread is sure to have a context.
  std::vector<std::shared_ptr<const ShownMesh>> meshes_;
};

/// A presenter for engines whose volumes are not textures: it uploads changed boxes from the host.
std::unique_ptr<Presenter> makeUploadPresenter(Engine& engine);

/// A compute engine, together with the objects that display its results.
struct Backend {
  std::unique_ptr<Engine> engine;
  std::unique_ptr<Presenter> presenter;  ///< Null where there is no OpenGL.
  std::string summary;                   ///< A short description of the engine for the user.
  std::string reason;                    ///< Sentences on why no faster engine was chosen.
  FrameFilterFactory makeFrameFilter = {};
  bool sharesTextures = false;               ///< Whether the engine computes in the textures.
  std::optional<std::uint64_t> memory = {};  ///< The user's memory limit, in bytes.
};

}  // namespace vxs::gl
