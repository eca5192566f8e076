#include "volume/model/phantom.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

namespace vxs {
namespace {

// Shapes are approximate signed distances in LPS millimetres, negative inside. The head is
// modelled on its left half (x >= 0) and mirrored.
using Point = glm::vec3;

constexpr glm::dvec3 kFieldOfView{187.2, 230.4, 224.0};
constexpr float kAir = -1000;
constexpr float kNoiseSigma = 14;
constexpr double kLowestValue = -1024;

float ellipsoid(Point p, Point centre, Point radii) {
  const Point scaled = (p - centre) / radii;
  const float scaledRadius = glm::length(scaled);
  const float gradientLength = glm::length(scaled / radii);
  return gradientLength > 0 ? scaledRadius * (scaledRadius - 1) / gradientLength : -radii.x;
}

float capsule(Point p, Point from, Point to, float radius) {
  const Point axis = to - from;
  const float along = std::clamp(glm::dot(p - from, axis) / glm::dot(axis, axis), 0.F, 1.F);
  return glm::length(p - from - along * axis) - radius;
}

/// The union of two shapes, with the crease between them filled over `width`.
float smoothUnion(float a, float b, float width) {
  const float overlap = std::max(width - std::abs(a - b), 0.F) / width;
  return std::min(a, b) - overlap * overlap * width / 4;
}

float smoothSubtract(float shape, float hole, float width) {
  return -smoothUnion(-shape, hole, width);
}

float cranium(Point p) { return ellipsoid(p, {0, 8, 32}, {70, 88, 68}); }
float orbit(Point p) { return ellipsoid(p, {30, -72, 3}, {17, 27, 16}); }

float airways(Point p) {
  const float nose = smoothUnion(ellipsoid(p, {4, -66, -24}, {8, 28, 14}),
                                 capsule(p, {5, -88, -28}, {6, -95, -38}, 3), 4);
  const float throat = std::min(capsule(p, {0, -50, -26}, {0, -20, -42}, 6),
                                capsule(p, {0, -20, -42}, {0, -14, -130}, 7));
  return smoothUnion(nose, throat, 8);
}

/// A horseshoe at `height`, open towards the back: the line of the teeth and of the jaws.
float arch(Point p, float height, float halfHeight, float halfWidth) {
  const float across = ellipsoid({p.x, p.y, 0}, {0, -42, 0}, {27, 36, 30});
  const float above = std::max(std::abs(p.z - height) - halfHeight, 0.F);
  return glm::length(Point(across, std::max(p.y + 38, 0.F), above)) - halfWidth;
}

/// The distance to the teeth. Beyond `far` it omits their grooves, which are slow to compute.
float teeth(Point p, float far) {
  const float rows = std::min(arch(p, -54.5F, 2, 3.8F), arch(p, -66.5F, 2, 3.8F));
  if (rows >= far) return rows;
  const float angle = std::atan2(p.x, -42 - p.y);
  return rows + 2.4F * std::pow(std::abs(std::cos(angle * 13)), 4.F);
}

float jaw(Point p) {
  const float body =
      smoothUnion(arch(p, -78, 4, 5.5F), capsule(p, {20, -60, -82}, {44, -14, -70}, 6.5F), 8);
  const float plate =
      ellipsoid({p.x + (p.z + 54) * -0.2F, p.y, p.z}, {44.5F, -21, -54}, {4, 15, 21});
  const float branch = smoothUnion(std::min(capsule(p, {44, -14, -70}, {52, -8, -24}, 4.5F),
                                            capsule(p, {40, -32, -62}, {48, -31, -30}, 3)),
                                   plate, 6);
  return smoothUnion(body, branch, 6);
}

float spine(Point p) {
  constexpr float kPitch = 17;
  const float height = -45 - kPitch * std::max(std::round((-45 - p.z) / kPitch), 0.F);
  const Point local{p.x, p.y - 20, p.z - height};
  const float ring = std::hypot(std::hypot(local.x, local.y - 8) - 11, local.z) - 3.8F;
  const float processes = std::min(capsule(local, {0, 19, 0}, {0, 32, -5}, 3),
                                   capsule(local, {10, 2, 0}, {24, 2, -2}, 3));
  return smoothUnion(smoothUnion(ring, ellipsoid(local, {0, -8, 0}, {13, 10, 7}), 4), processes, 3);
}

float skull(Point p) {
  float face = ellipsoid(p, {0, -50, -18}, {40, 33, 33});
  face = smoothUnion(face, arch(p, -45, 3, 5), 10);
  face = smoothUnion(face, ellipsoid(p, {43, -57, -14}, {13, 14, 14}), 8);    // cheekbone
  face = smoothUnion(face, capsule(p, {0, -79, 22}, {44, -62, 18}, 7), 8);    // brow
  face = smoothUnion(face, capsule(p, {47, -60, 16}, {48, -57, -10}, 5), 4);  // rim of the orbit
  face = smoothUnion(face, capsule(p, {0, -79, 8}, {0, -89, -10}, 4), 6);     // bridge of the nose
  float bone = smoothUnion(cranium(p), face, 12);
  const float cheekArch = std::min(capsule(p, {49, -54, -16}, {61, -28, -16}, 3.5F),
                                   capsule(p, {61, -28, -16}, {54, -2, -13}, 3.5F));
  bone = smoothUnion(bone, cheekArch, 4);
  bone = smoothUnion(bone, ellipsoid(p, {47, 16, -20}, {8, 10, 14}), 8);  // mastoid
  return smoothSubtract(bone, orbit(p), 4);
}

float skin(Point p) {
  float head = smoothUnion(cranium(p) - 6, ellipsoid(p, {0, -34, -34}, {66, 60, 64}), 14);
  head = smoothUnion(head, ellipsoid(p, {0, -66, -76}, {28, 24, 20}), 14);    // chin
  head = smoothUnion(head, capsule(p, {0, 14, -30}, {0, 18, -140}, 48), 14);  // neck
  head = smoothUnion(head, capsule(p, {0, -84, 6}, {0, -100, -24}, 8), 10);   // nose
  return smoothUnion(head, ellipsoid(p, {75, 8, -6}, {5, 13, 23}), 4);        // ear
}

/// Blends `hounsfield` over `value` inside a shape, with edges blurred over `blur` millimetres.
float painted(float value, float shape, float hounsfield, float blur) {
  return glm::mix(hounsfield, value, glm::smoothstep(-blur, blur, shape));
}

/// The value in HU of the head's mirror-symmetric anatomy at `p`.
float halfHead(Point p, float blur) {
  float value = kAir;
  const auto paint = [&](float shape, float hounsfield) {
    value = painted(value, shape, hounsfield, blur);
  };
  constexpr float kFarthestBoneFromSkin = 20;
  const float soft = skin(p);
  if (soft > kFarthestBoneFromSkin) return value;
  const float bone = std::min({skull(p), jaw(p), spine(p)});
  const float outline = smoothUnion(soft, bone - 4, 10);
  paint(outline, -70);     // fat
  paint(outline + 4, 45);  // muscle
  paint(bone, 1150);
  const float brain = smoothSubtract(cranium(p) + 6.5F, orbit(p) - 4, 8);
  if (brain < 4) {
    const float folds = std::sin(p.x / 4) * std::sin(p.y / 5) * std::sin(p.z / 4.5F);
    paint(brain, 10);                                  // fluid
    paint(brain + 2, 42);                              // grey matter
    paint(brain + 12 + 7 * folds, 26);                 // white matter
    paint(ellipsoid(p, {11, 6, 36}, {7, 30, 10}), 4);  // ventricles
  }
  paint(ellipsoid(p, {30, -66, 3}, {12, 12, 12}), 15);  // eye
  paint(teeth(p, blur), 1900);
  paint(std::min(airways(p), ellipsoid(p, {25, -56, -27}, {9, 12, 10})), kAir);  // with the sinus
  return value;
}

float calcification(Point p) { return ellipsoid(p, {34, 30, 40}, {6, 6, 6}); }

/// Approximately Gaussian noise with standard deviation 1, determined by the voxel index alone.
float noise(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15U;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U;
  bits ^= bits >> 32;
  float sum = 0;
  for (int part = 0; part < 4; ++part) sum += static_cast<float>(bits >> (16 * part) & 0xFFFF);
  return (sum / 65535 - 2) * std::numbers::sqrt3_v<float>;
}

}  // namespace

Scan makePhantom(Int3 size, Progress& progress) {
  Scan scan;
  scan.grid.size = size;
  scan.grid.spacing = kFieldOfView / toVector(size);
  scan.grid.origin = (scan.grid.spacing - kFieldOfView) / 2.0;
  scan.grid.oriented = true;
  scan.scale = {1, kLowestValue};
  scan.sourceType = SampleType::Int16;
  scan.info = {"CT", "HU", "Head phantom", ValueRange{-160, 240}, {}};

  const auto voxels = std::make_shared<HostVolume>(size);
  const auto blur = static_cast<float>(std::min(1.5 * scan.grid.finestSpacing(), 3.0));
  tbb::parallel_for(0, size.z, [&](int z) {
    for (int y = 0; y < size.y; ++y) {
      const auto positionOf = [&](int x) {
        return Point(scan.grid.origin + toVector({x, y, z}) * scan.grid.spacing);
      };
      for (int left = size.x / 2; left < size.x; ++left) {
        const float shared = halfHead(positionOf(left), blur);
        for (const int x : {left, size.x - 1 - left}) {
          const auto index = static_cast<std::uint64_t>(linearIndex({x, y, z}, size));
          const float value =
              painted(shared, calcification(positionOf(x)), 420, blur) + kNoiseSigma * noise(index);
          voxels->row(y, z)[x] =
              static_cast<Level>(std::max(std::round(scan.scale.level(value)), 0.0));
        }
      }
    }
    progress.advance(1.0 / size.z);
  });
  const auto [low, high] = std::ranges::minmax(voxels->voxels());
  scan.range = {scan.scale.value(low), scan.scale.value(high)};
  scan.voxels = voxels;
  return scan;
}

}  // namespace vxs
