#pragma once

#include <memory>

#include "gl/core/frame_filter.hpp"
#include "gl/textures/volume_texture.hpp"
#include "volume/compute/state.hpp"

namespace vxs::gl {

/// A `State` as textures, which any shared OpenGL context may draw. The textures keep their
/// contents while this object lives. It must be destroyed before its `Presenter`.
struct ShownState {
  Grid grid;
  ValueScale scale;
  std::shared_ptr<VolumeTexture> intensities;
  std::shared_ptr<VolumeTexture> labels;  ///< The label texture; null if there are no labels.
  LabelStyles labelStyles = {};
  // Content versions let caches of derived data be kept, or updated only where voxels changed.
  ContentVersion intensitiesVersion = {};
  ContentVersion labelsVersion = {};
  Grid sourceGrid = {};  ///< The whole scan's grid. Lengths count its voxels if spacing is unknown.
};

/// Turns an engine's volumes into OpenGL textures. Use it only on the engine's thread.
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
