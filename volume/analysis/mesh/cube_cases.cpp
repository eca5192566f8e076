// The case table of marching cubes. The surface crosses each edge between a corner inside the label
// and one outside. The table is derived from one rule for faces, so two cubes always agree on the
// face between them.

#include <algorithm>
#include <map>
#include "volume/analysis/mesh/marching_cubes.hpp"

namespace vxs {
namespace {

/// A cube edge that the surface crosses, given by its inside corner and its axis.
struct Crossing {
  int corner = 0;
  int axis = 0;

  friend auto operator<=>(const Crossing&, const Crossing&) = default;
};

struct Loop {
  std::vector<Crossing> crossings;
  /// Whether the loop needs a centre vertex, as every fan would put an edge in a cube face.
  bool needsCentre = false;
};

bool shareAFace(const Crossing& a, const Crossing& b) {
  const int fixed = 7 & ~(1 << a.axis) & ~(1 << b.axis);
  return (fixed & ~(a.corner ^ b.corner)) != 0;
}

Loop startedForAFan(std::vector<Crossing> crossings) {
  for (std::size_t turn = 0; turn < crossings.size(); ++turn) {
    const auto inAFace = [&](const Crossing& other) {
      return shareAFace(crossings.front(), other);
    };
    if (std::none_of(crossings.begin() + 2, crossings.end() - 1, inAFace))
      return {std::move(crossings), false};
    std::ranges::rotate(crossings, crossings.begin() + 1);
  }
  return {std::move(crossings), true};
}

/// Builds one case: on each face a segment cuts off each run of inside corners, forming loops.
std::vector<Loop> loopsFor(int inside) {
  const auto isInside = [&](int corner) { return (inside >> corner & 1) != 0; };
  const auto crossing = [](int from, int to) { return Crossing{from, (from ^ to) / 2}; };
  std::map<Crossing, Crossing> next;
  for (int face = 0; face < 6; ++face) {
    const int base = face % 2 << face / 2;
    const int u = 1 << (face / 2 + 1 + face % 2) % 3;
    const int v = 1 << (face / 2 + 2 - face % 2) % 3;
    const std::array ring{base, base | v, base | u | v, base | u};  // anticlockwise from outside
    const auto corner = [&](int place) { return ring.at(place % 4); };
    for (int before = 0; before < 4; ++before) {
      if (isInside(corner(before)) || !isInside(corner(before + 1))) continue;
      int last = before + 1;
      while (isInside(corner(last + 1))) ++last;
      next[crossing(corner(before + 1), corner(before))] = crossing(corner(last), corner(last + 1));
    }
  }
  std::vector<Loop> loops;
  while (!next.empty()) {
    std::vector<Crossing> crossings;
    for (Crossing at = next.begin()->first; next.contains(at); at = next.extract(at).mapped())
      crossings.push_back(at);
    loops.push_back(startedForAFan(std::move(crossings)));
  }
  return loops;
}

kernels::CubeCase caseFor(int inside) {
  kernels::CubeCase own;
  for (const auto& [crossings, needsCentre] : loopsFor(inside)) {
    const auto code = [&ring = crossings](std::size_t i) {
      return static_cast<std::uint8_t>(ring[i % ring.size()].corner +
                                       8 * ring[i % ring.size()].axis);
    };
    // Such a loop has over half of the cube's 12 edges, so a case has at most one.
    own.hasCentre |= needsCentre;
    for (std::size_t i = needsCentre ? 0 : 1; i + (needsCentre ? 0 : 1) < crossings.size(); ++i)
      own.vertices.at(own.triangles++) = {needsCentre ? kernels::CubeCase::kCentre : code(0),
                                          code(i), code(i + 1)};
  }
  return own;
}

}  // namespace

const std::vector<kernels::CubeCase>& cubeCases() {
  static const std::vector<kernels::CubeCase> cases = [] {
    std::vector<kernels::CubeCase> all(256);
    for (int inside = 0; kernels::CubeCase & own : all) own = caseFor(inside++);
    return all;
  }();
  return cases;
}

}  // namespace vxs
