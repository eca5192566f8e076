#pragma once

#include <compare>
#include <string>

namespace vxs {

/// The patient of a scan or its labels. The ID and the name may each be empty.
struct Patient {
  std::string id;
  std::string name;

  friend auto operator<=>(const Patient&, const Patient&) = default;
};

}  // namespace vxs
