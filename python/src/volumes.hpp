#pragma once

#include "python/src/engines.hpp"
#include "volume/document/source.hpp"
#include "volume/ops/step.hpp"

namespace vxs::python {

/// An immutable state, with an image in focus, that stays valid without its document.
struct Volumes {
  EnginePtr engine;  ///< It is declared first, and so outlives the state.
  State state;
  /// The source of an image that is as its files hold it. Otherwise null.
  std::shared_ptr<const SourceLink> link = {};
  Steps steps = {};               ///< The steps that made the state.
  std::vector<Path> inputs = {};  ///< The files that it came from, which no export may replace.

  /// The image in focus as a scan that `target` can read. Call it with the GIL.
  Scan scanFor(const SharedEngine& target) const;
  /// The only layer of labels, or the layers joined. Throws an `Error` if labels overlap.
  Layer flatLabels(const ExecutionContext& context) const;
};

}  // namespace vxs::python
