#pragma once

#include "volume/analysis/intensity_summary.hpp"

namespace vxs::gl {

/// Intensity classes estimated from the histogram, for scans whose values have no fixed meaning.
struct HistogramClasses {
  /// The means of the dark and the bright class of an Otsu split. The range is never of zero width.
  ValueRange backgroundAndForeground;
  /// Whether the histogram has air at -1000 and water at 0, as in a CT whose file gives no unit.
  bool looksLikeHounsfield = false;
};

HistogramClasses histogramClassesOf(const IntensitySummary& values);

}  // namespace vxs::gl
