#pragma once

#include "app/request.hpp"
#include "volume/document/workspace.hpp"
#include "volume/io/output/export.hpp"

namespace vxs::app {

/// Throws a `UsageError` if the outputs make no sense, whatever the input holds.
void checkOutputs(const Request& request);

/// All that `process` writes. Making it claims the files, so a wrong path is refused before any
/// work.
class Outputs {
 public:
  Outputs(const OutputOptions& options, OutputFiles& files);

  void write(Engine& engine, const State& state, const Workspace& work, Provenance& provenance,
             Progress& progress);

 private:
  void writeMesh(Engine& engine, const State& state, Progress& progress);

  const OutputOptions& options_;
  std::optional<VolumeExport> volume_;
  std::optional<VolumeExport> labels_;
  // Null where they were not asked for.
  ByteSink* workspace_ = nullptr;
  ByteSink* mesh_ = nullptr;
  ByteSink* table_ = nullptr;
  ByteSink* components_ = nullptr;
  ByteSink* measures_ = nullptr;
};

}  // namespace vxs::app
