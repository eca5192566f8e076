#pragma once

#include "volume/io/common/array_axes.hpp"

namespace vxs {

/// One image of an OME-TIFF data set.
struct OmeImage {
  /// Says that `count` planes from the one numbered `first` lie in the pages from `page` on.
  struct Pages {
    std::string file;  ///< Empty for the file that holds the description.
    std::int64_t page = 0;
    std::int64_t first = 0;
    std::optional<std::int64_t> count;
  };

  std::string name;
  ArrayAxes axes;  ///< Those along which its pages are counted, the fastest first.
  std::vector<Pages> pages;
  std::optional<glm::dvec3> spacing;
  std::optional<double> interval;  ///< The seconds between time points.
  std::vector<std::string> channelNames;
};

/// Parses the OME-XML in a TIFF's description. Returns none if it holds no such thing. A page has
/// `samples` of the channels.
std::vector<OmeImage> parseOme(const std::string& description, int samples);

}  // namespace vxs
