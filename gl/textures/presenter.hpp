#pragma once

#include <memory>

#include "gl/raycast/frame_filter.hpp"
#include "gl/textures/volume_texture.hpp"
#include "volume/engine/state.hpp"

namespace vxs::gl {

/// A state as textures, which any shared context may draw. They keep their contents for as long as
/// this is held, and it must be dropped before its presenter is.
struct ShownState {
  Grid grid;
  ValueScale scale;
  std::shared_ptr<VolumeTexture> intensities;
  std::shared_ptr<VolumeTexture> labels;  ///< Null if there are none.
  LabelStyles labelStyles = {};
  // So that what is derived from the voxels can be kept, or mended where they changed.
  Edition intensitiesEdition = {};
  Edition labelsEdition = {};
  Grid sourceGrid = {};  ///< Of the whole scan. Its voxels stand in for an unknown spacing.
};

/// The way from an engine's volumes to the screen. It belongs to the engine's thread.
class Presenter {
 public:
  Presenter() = default;
  Presenter(const Presenter&) = delete;
  Presenter& operator=(const Presenter&) = delete;
  virtual ~Presenter() = default;

  ShownState present(const State& state);

 private:
  virtual std::shared_ptr<VolumeTexture> textureOf(const std::shared_ptr<const Voxels>& voxels) = 0;
};

/// For an engine whose volumes are not textures: copies the boxes that changed through the host.
std::unique_ptr<Presenter> makeUploadPresenter(Engine& engine);

/// An engine with its way to the screen.
struct Backend {
  std::unique_ptr<Engine> engine;
  std::unique_ptr<Presenter> presenter;  ///< Null where there is no OpenGL.
  std::string summary;                   ///< A few words on what is in use.
  std::string reason;                    ///< Why this and nothing faster, in sentences.
  FrameFilterFactory makeFrameFilter = {};
  bool sharesTextures = false;               ///< Whether the engine's volumes are what is drawn.
  std::optional<std::uint64_t> memory = {};  ///< The user's limit.
};

}  // namespace vxs::gl
