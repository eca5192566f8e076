#pragma once

#include "volume/analysis/intensity_summary.hpp"

// Intensity classes estimated from the histogram, for scans whose values have no fixed meaning.
namespace vxs::gl {

/// The means of the dark and the bright class of an Otsu split. The range is never of zero width.
/// A tiny bright class is ignored if the other voxels split clearly in two.
ValueRange classMeans(const IntensitySummary& values);

/// Whether the histogram has air at -1000 and water at 0, as in a CT whose file gives no unit.
bool looksLikeHounsfield(const IntensitySummary& values);

}  // namespace vxs::gl
