#pragma once

#include "app/request.hpp"
#include "volume/stream/memory.hpp"
#include "volume/stream/mesh_store.hpp"

namespace vxs::app {

/// `--mesh`, from labels that come a few slices at a time.
class MeshOutput {
 public:
  /// Of the host's memory, for labels that come in parts of this size.
  static std::size_t bytesFor(Int3 part);

  /// `spareBytes` may be used beside those.
  MeshOutput(const OutputOptions& options, const Grid& grid, Int3 part, std::size_t spareBytes,
             ScratchFolder& scratch);

  void append(std::span<const Level> slices, const Progress& progress);
  /// Smoothing and decimation need a label's whole surface, and throw if `budget` cannot hold it.
  void write(const LabelStyles& styles, const Budget& budget, ByteSink& file, Progress& progress);

 private:
  void store();

  const OutputOptions& options_;
  Grid grid_;
  std::size_t bytesOfAPart_;
  std::unique_ptr<Marcher> marcher_;
  MeshStore store_;
};

}  // namespace vxs::app
