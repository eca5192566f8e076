#include "volume/io/label_placement.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numeric>

#include "volume/core/text.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/dicom/origin.hpp"

namespace vxs {
namespace {

void requireSamePatient(const VolumeHeader& labels, const Scan& scan) {
  if (!scan.dicom ||
      !dicom::areDifferent(labels.patient, dicom::patientOf(*scan.dicom->attributes)))
    return;
  throw FileError(
      labels.files.front(),
      "these labels belong to another patient: their PatientID or PatientName is not the scan's");
}

bool isInside(const glm::dvec3& index, Int3 size) {
  return glm::all(glm::greaterThanEqual(index, glm::dvec3(-0.5))) &&
         glm::all(glm::lessThan(index, toVector(size) - 0.5));
}

/// Whether two grids fill the same box, in whatever order and resolution.
bool fillOneBox(const Grid& a, const Grid& b) {
  const double tolerance = 0.1 * std::min(a.finestSpacing(), b.finestSpacing());
  bool same = glm::distance(a.centre(), b.centre()) < tolerance;
  for (int axis = 0; axis < 3; ++axis)
    same = same && std::abs(a.extent()[axis] - b.extentAlong(a.direction[axis])) < tolerance;
  return same;
}

/// Resamples label slices that each have their own position, as in a tilted series or sparse SEG.
class LabelSliceResampler {
 public:
  LabelSliceResampler(const VolumeHeader& header, const HostVolume& voxels, const Grid& target,
                      const dicom::Origin* source)
      : grid_(header.grid),
        rowShift_(header.rowShift),
        voxels_(voxels),
        toOwnAxes_(glm::transpose(grid_.direction)) {
    for (const glm::dvec3& position : header.slicePositions)
      corners_.push_back(toOwnAxes_ * position);
    const std::vector<double> heights = heightsOfSlices(target, source);
    const std::vector<int> sourceSlices = matchingSlices(heights);
    const double half = header.sliceDepth.value_or(grid_.spacing.z) / 2;
    for (const glm::dvec3& corner : corners_) spans_.push_back({corner.z - half, corner.z + half});
    isOnSlices_ = !sourceSlices.empty();
    isConfined_ = isOnSlices_ && hasCopiedThickness(header, source);
    if (isConfined_) confineTo(sourceSlices, heights);
    for (std::size_t z = 1; z < spans_.size(); ++z) {
      const bool neighbours =
          !header.sliceDepth || (!isConfined_ && spans_[z].low - spans_[z - 1].high < 0.1 * half) ||
          (!sourceSlices.empty() && std::abs(sourceSlices[z] - sourceSlices[z - 1]) == 1);
      if (neighbours)
        spans_[z - 1].high = spans_[z].low = std::midpoint(corners_[z - 1].z, corners_[z].z);
    }
  }

  /// Fills a row of `target` with the nearest labels.
  void sampleRow(const Grid& target, int y, int z, Level* out) const {
    const glm::dvec3 start = toOwnAxes_ * target.position({0, y, z});
    const glm::dvec3 step = toOwnAxes_ * target.direction[0] * target.spacing.x;
    auto span = spans_.begin();
    for (int x = 0; x < target.size.x; ++x) {
      const glm::dvec3 point = start + step * static_cast<double>(x);
      if (point.z < span->low || point.z >= span->high)
        span = std::ranges::upper_bound(spans_.begin(), spans_.end() - 1, point.z, {},
                                        &ValueRange::high);
      const auto slice = static_cast<int>(span - spans_.begin());
      glm::dvec3 index(glm::dvec2((point - corners_[slice]) / grid_.spacing) + kTieBreak, 0);
      index.x -= rowShift_ * std::round(index.y);
      const bool covered =
          point.z >= span->low && point.z < span->high && isInside(index, grid_.size);
      const glm::ivec3 nearest(covered ? index + 0.5 : glm::dvec3(0));
      out[x] = covered ? voxels_.row(nearest.y, slice)[nearest.x] : Level{0};
    }
  }

  /// Counts all labelled voxels, and those whose centres lie outside `target`.
  std::pair<std::int64_t, std::int64_t> countOutside(const Grid& target) const {
    const glm::dmat4 toTarget = glm::inverse(target.indexToPatient()) * glm::dmat4(grid_.direction);
    std::int64_t all = 0;
    std::int64_t outside = 0;
    for (int z = 0; z < grid_.size.z; ++z) {
      for (int y = 0; y < grid_.size.y; ++y) {
        for (int x = 0; x < grid_.size.x; ++x) {
          if (voxels_.row(y, z)[x] == 0) continue;
          const glm::dvec4 point(corners_[z] + glm::dvec3(x + rowShift_ * y, y, 0) * grid_.spacing,
                                 1);
          ++all;
          outside += isInside(glm::dvec3(toTarget * point), target.size) ? 0 : 1;
        }
      }
    }
    return {all, outside};
  }

  bool liesOnSlicesOfScan() const { return isOnSlices_; }

  /// Whether each label voxel coincides with a voxel of `target` in both centre and size.
  bool liesOnVoxelsOf(const Grid& target) const {
    const auto isOnAVoxel = [&](const glm::dvec3& point) {
      const glm::dvec3 index = target.index(grid_.direction * point);
      return glm::distance(index, glm::round(index)) < 0.1;
    };
    for (int axis = 0; axis < (isConfined_ ? 2 : 3); ++axis) {
      if (std::abs(target.spacingAlong(grid_.direction[axis]) / grid_.spacing[axis] - 1) > 0.01)
        return false;
    }
    const glm::dvec3 diagonal = glm::dvec3(grid_.size.x - 1, grid_.size.y - 1, 0) * grid_.spacing;
    return rowShift_ == 0 && std::ranges::all_of(corners_, [&](const glm::dvec3& corner) {
             return isOnAVoxel(corner) && isOnAVoxel(corner + diagonal);
           });
  }

 private:
  /// The scan's slice positions along the label slices' normal; empty unless both are parallel.
  std::vector<double> heightsOfSlices(const Grid& target, const dicom::Origin* source) const {
    std::vector<double> heights;
    if (std::abs(glm::dot(target.direction[2], grid_.direction[2])) < 1 - 1e-5) return heights;
    const int count = source != nullptr ? static_cast<int>(source->images.size()) : target.size.z;
    for (int z = 0; z < count; ++z)
      heights.push_back((toOwnAxes_ * (source != nullptr ? source->images[z].position
                                                         : target.position({0, 0, z})))
                            .z);
    return heights;
  }

  /// Finds the scan slice in which each label slice lies; empty unless all match. Neighbours in an
  /// unevenly spaced source can be further apart than a SEG's single spacing says.
  std::vector<int> matchingSlices(const std::vector<double>& heights) const {
    std::vector<int> found;
    for (const glm::dvec3& corner : corners_) {
      const auto nearest = std::ranges::min_element(
          heights, {}, [&](double height) { return std::abs(height - corner.z); });
      if (nearest == heights.end() || std::abs(*nearest - corner.z) >= 0.02 * grid_.spacing.z)
        return {};
      found.push_back(static_cast<int>(nearest - heights.begin()));
    }
    return found;
  }

  /// Whether a SEG's frame depth was copied from the scan's SliceThickness, and is not a spacing. A
  /// depth that differs from that thickness is a spacing if two frames lie that far apart.
  bool hasCopiedThickness(const VolumeHeader& header, const dicom::Origin* source) const {
    if (!header.statedThickness) return false;
    const auto isDepth = [&](double length) {
      return std::abs(length / grid_.spacing.z - 1) < 0.01;
    };
    if (source != nullptr &&
        std::abs(dicom::sliceThicknessOf(*source) / *header.statedThickness - 1) < 0.01)
      return true;
    return std::ranges::adjacent_find(corners_, [&](const glm::dvec3& a, const glm::dvec3& b) {
             return isDepth(b.z - a.z);
           }) == corners_.end();
  }

  /// Limits each label slice's extent to halfway to the neighbours of its matching scan slice.
  void confineTo(const std::vector<int>& slices, const std::vector<double>& heights) {
    for (std::size_t z = 0; z < spans_.size(); ++z) {
      for (const int neighbour : {slices[z] - 1, slices[z] + 1}) {
        if (neighbour < 0 || neighbour >= std::ssize(heights)) continue;
        const double border = std::midpoint(heights[neighbour], heights[slices[z]]);
        auto& [low, high] = spans_[z];
        border < corners_[z].z ? low = std::max(low, border) : high = std::min(high, border);
      }
    }
  }

  Grid grid_;
  double rowShift_;
  const HostVolume& voxels_;
  glm::dmat3 toOwnAxes_;
  std::vector<glm::dvec3> corners_;  ///< Each slice's origin, in mm along the labels' axes.
  std::vector<ValueRange> spans_;    ///< The range that each slice covers along the normal.
  bool isConfined_ = false;          ///< Whether each label slice covers one scan slice only.
  bool isOnSlices_ = false;          ///< Whether each label slice lies in a scan slice.
};

/// The grid on which the labels were drawn: the user's override, or else the scan file's grid.
const Grid& gridUnder(const VolumeHeader& labels, const Scan& scan) {
  return scan.gridInFile && scan.gridInFile->oriented && !fillOneBox(labels.grid, scan.grid)
             ? *scan.gridInFile
             : scan.grid;
}

bool goesByGeometry(const VolumeHeader& labels, const Grid& target) {
  return !labels.slicePositions.empty() &&
         ((labels.grid.oriented && target.oriented) || labels.sliceDepth || labels.rowShift != 0 ||
          fillOneBox(labels.grid, target));
}

}  // namespace

bool labelsMatchByIndex(const Scan& scan, const VolumeHeader& labels) {
  const Grid& target = gridUnder(labels, scan);
  if (labels.grid.size != target.size || labels.sliceDepth) return false;
  if (!goesByGeometry(labels, target)) return true;
  if (labels.rowShift != 0) return false;
  const glm::dvec3 last = toVector(target.size) - 1.0;
  for (int z = 0; z < target.size.z; ++z) {
    for (const glm::dvec3 corner : {glm::dvec3(0), {last.x, 0, 0}, {0, last.y, 0}}) {
      const glm::dvec3 position =
          labels.slicePositions[z] + labels.grid.direction * (corner * labels.grid.spacing);
      if (glm::distance(target.index(position), corner + glm::dvec3(0, 0, z)) > 0.02) return false;
    }
  }
  return true;
}

void LabelPlacement::check(const VolumeHeader& labels) {
  requireSamePatient(labels, scan_);
  const Grid& target = gridUnder(labels, scan_);
  if (goesByGeometry(labels, target)) return;
  if (labels.grid.size != target.size) {
    throw FileError(labels.files.front(),
                    fmt::format("the labels are {} and the scan is {}, and the position of the {} "
                                "is unknown, so they cannot be lined up",
                                formatSize(labels.grid.size), formatSize(target.size),
                                labels.grid.oriented ? "scan" : "labels"));
  }
  notices_.emplace_back("The labels were matched to the scan by index, as a position is unknown.");
}

std::shared_ptr<HostVolume> LabelPlacement::place(const VolumeHeader& labels,
                                                  std::shared_ptr<HostVolume> voxels,
                                                  Progress& progress) {
  const Grid& target = gridUnder(labels, scan_);
  if (!goesByGeometry(labels, target)) return voxels;
  const LabelSliceResampler slices(labels, *voxels, target, scan_.dicom.get());
  const bool matches = labelsMatchByIndex(scan_, labels);
  if (!matches) {
    const auto [all, outside] = slices.countOutside(target);
    Counts& counts = labelledByFile_[labels.files.front()];
    counts = {counts.all + all, counts.outside + outside};
    if (all > 0 && outside == all) return nullptr;
  }
  if (!slices.liesOnVoxelsOf(target))
    notices_.emplace_back("The labels are on another grid; each voxel took the nearest one.");
  if (scan_.dicom && !labels.frameOfReference.empty() && !scan_.dicom->frameOfReference.empty() &&
      labels.frameOfReference != scan_.dicom->frameOfReference) {
    if (!slices.liesOnSlicesOfScan()) {
      throw FileError(labels.files.front(),
                      "these labels were made in another frame of reference than the scan's, and "
                      "do not lie on its slices, so their place in it is unknown");
    }
    notices_.emplace_back(
        "The labels name another frame of reference, but lie on the scan's slices.");
  }
  if (matches) return voxels;

  auto placed = std::make_shared<HostVolume>(target.size);
  progress.restart();
  tbb::parallel_for(0, target.size.z, [&](int z) {
    for (int y = 0; y < target.size.y; ++y) slices.sampleRow(target, y, z, placed->row(y, z));
    progress.advance(1.0 / target.size.z);
  });
  return placed;
}

std::vector<std::string> LabelPlacement::finish() {
  Counts total;
  for (const auto& [file, counts] : labelledByFile_) {
    if (counts.all > 0 && counts.outside == counts.all)
      throw FileError(file, "all its labels lie outside the scan; were they made for another?");
    total = {total.all + counts.all, total.outside + counts.outside};
  }
  if (total.outside > 0) {
    notices_.push_back(
        fmt::format("{} of the {} labelled voxels lie outside the scan, and were left out.",
                    total.outside, total.all));
  }
  return notices_;
}

}  // namespace vxs
