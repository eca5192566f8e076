#pragma once

#include "volume/engine/overview.hpp"

namespace vxs::gl {

/// What a histogram says of a scan whose values have no fixed meaning.
struct Landmarks {
  /// The mean of the darker and of the brighter voxels, split as Otsu does. Never of zero width.
  ValueRange backgroundAndMatter;
  /// Whether it has air at -1000 and water at 0, as a CT has even if its file does not say so.
  bool looksLikeHounsfield = false;
};

Landmarks landmarksOf(const Overview& values);

}  // namespace vxs::gl
