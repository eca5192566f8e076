#include "volume/io/dicom/contours.hpp"

#include <array>
#include <cmath>
#include <glm/common.hpp>

#include "volume/core/grid.hpp"

namespace vxs::dicom {
namespace {

/// The pixels of some runs, with a margin of one pixel round their bounding box.
class Bitmap {
 public:
  enum class Pixel : std::uint8_t { Empty, Filled, TopTraced };

  Bitmap(const Runs& runs, int width) {
    glm::ivec2 last(0);
    for (const Run& run : runs) {
      const glm::ivec2 start = startOf(run, width);
      first_ = glm::min(first_, start - 1);
      last = glm::max(last, start + glm::ivec2(run.count, 1));
    }
    width_ = last.x - first_.x + 1;
    pixels_.resize(width_ * (last.y - first_.y + 1));
    for (const Run& run : runs)
      std::fill_n(&(*this)[startOf(run, width)], run.count, Pixel::Filled);
  }

  static glm::ivec2 startOf(const Run& run, int width) {
    return {run.first % width, run.first / width};
  }
  Pixel& operator[](glm::ivec2 at) { return pixels_[(at.y - first_.y) * width_ + at.x - first_.x]; }

 private:
  glm::ivec2 first_{kMaxSide};
  std::size_t width_ = 0;
  std::vector<Pixel> pixels_;
};

/// Walks from the top left corner of the pixel `start`, with the region on the right.
Polygon traceFrom(glm::ivec2 start, Bitmap& bitmap) {
  const std::array<glm::ivec2, 4> steps{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  const std::array<glm::ivec2, 4> aheadRight{{{0, 0}, {-1, 0}, {-1, -1}, {0, -1}}};
  Polygon corners;
  glm::ivec2 at = start;
  std::size_t heading = 0;
  while (heading != 0 || bitmap[at] != Bitmap::Pixel::TopTraced) {
    if (heading == 0) bitmap[at] = Bitmap::Pixel::TopTraced;
    at += steps.at(heading);
    const std::size_t left = (heading + 3) % 4;
    const bool turnsRight = bitmap[at + aheadRight.at(heading)] == Bitmap::Pixel::Empty;
    if (!turnsRight && bitmap[at + aheadRight.at(left)] == Bitmap::Pixel::Empty) continue;
    heading = turnsRight ? (heading + 1) % 4 : left;
    corners.push_back(glm::dvec2(at) - 0.5);
  }
  return corners;
}

}  // namespace

Runs fillEvenOdd(std::span<const Polygon> polygons, Int3 size) {
  const auto firstFrom = [](double edge, int length) {
    return static_cast<std::uint32_t>(std::ceil(edge > 0 ? std::min<double>(edge, length) : 0));
  };
  // Each edge crosses the rows from its upper end up to, but not including, its lower end.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> crossings;
  for (const Polygon& polygon : polygons) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const auto [top, bottom] =
          std::minmax(polygon[i], polygon[(i + 1) % polygon.size()],
                      [](const glm::dvec2& a, const glm::dvec2& b) { return a.y < b.y; });
      for (std::uint32_t y = firstFrom(top.y, size.y); y < firstFrom(bottom.y, size.y); ++y)
        crossings.emplace_back(
            y, firstFrom(top.x + (y - top.y) / (bottom.y - top.y) * (bottom.x - top.x), size.x));
    }
  }
  std::ranges::sort(crossings);
  Runs runs;
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
    const auto [y, x] = crossings[i];
    if (crossings[i + 1].second > x) runs.push_back({y * size.x + x, crossings[i + 1].second - x});
  }
  return runs;
}

std::vector<Polygon> traceOutlines(const Runs& runs, int width) {
  std::vector<Polygon> polygons;
  if (runs.empty()) return polygons;
  Bitmap bitmap(runs, width);
  for (const Run& run : runs) {
    glm::ivec2 at = Bitmap::startOf(run, width);
    for (std::uint32_t i = 0; i < run.count; ++i, ++at.x) {
      if (bitmap[at] == Bitmap::Pixel::Filled &&
          bitmap[at - glm::ivec2(0, 1)] == Bitmap::Pixel::Empty)
        polygons.push_back(traceFrom(at, bitmap));
    }
  }
  return polygons;
}

bool overlap(const Runs& a, const Runs& b) {
  return std::ranges::any_of(a, [&](const Run& run) {
    const auto next = std::ranges::upper_bound(b, run.first, {}, &Run::end);
    return next != b.end() && next->first < run.end();
  });
}

}  // namespace vxs::dicom
