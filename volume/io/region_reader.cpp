#include "volume/io/region_reader.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <cstring>
#include <glm/common.hpp>
#include <numeric>

#include "volume/core/text.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/common/voxel_encoder.hpp"
#include "volume/io/files/file_fingerprint.hpp"
#include "volume/io/labels.hpp"

namespace vxs {
namespace {

enum class Binning { Mean, Middle };

/// The range of source voxels along one axis that is binned into one voxel of the region.
struct Span {
  int first = 0;
  int end = 0;
};

/// Computes the bins along one axis. One source voxel covers `pitch` voxels of the whole scan.
std::vector<Span> spansOf(const RegionOfInterest& roi, int axis, double pitch, int length,
                          Binning binning) {
  const auto sourceIndex = [&](double edge) {
    return std::min(static_cast<int>(std::min<double>(edge, roi.box.end()[axis]) / pitch), length);
  };
  std::vector<Span> spans;
  for (int i = 0; i < roi.size()[axis]; ++i) {
    const int edge = roi.box.origin[axis] + i * roi.bin[axis];
    const int first = std::min(sourceIndex(edge), length - 1);
    const int end = std::max(sourceIndex(edge + roi.bin[axis]), first + 1);
    const int middle = (first + end) / 2;
    spans.push_back(binning == Binning::Mean ? Span{first, end} : Span{middle, middle + 1});
  }
  return spans;
}

using Spans = std::array<std::vector<Span>, 3>;

class RegionOfInterestReader final : public VolumeReader {
 public:
  /// Makes a reader of the region. `source` is the full volume or a coarser pyramid level of it.
  static std::unique_ptr<RegionOfInterestReader> of(VolumeReader& source, const Grid& whole,
                                                    const RegionOfInterest& roi, Binning binning) {
    VolumeHeader header = source.header();
    const glm::dvec3 pitch = header.grid.spacing / whole.spacing;
    Spans spans;
    for (int axis = 0; axis < 3; ++axis) {
      spans.at(axis) = spansOf(roi, axis, pitch[axis], header.grid.size[axis],
                               axis < 2 ? binning : Binning::Middle);
    }
    header.grid = roi.gridIn(whole);
    // Binning averages padding with valid voxels, so an overview cannot tell the two apart.
    if (roi.bin.x > 1 || roi.bin.y > 1) header.padding.reset();
    header.slicePositions.resize(header.slicePositions.empty() ? 0 : header.grid.size.z);
    for (int z = 0; glm::dvec3 & position : header.slicePositions)
      position = header.grid.position({0, 0, z++});
    if (const auto& all = source.header().rescale; all.size() > 1) {
      header.rescale.clear();
      for (const Span& slice : spans[2]) header.rescale.push_back(all.at(slice.first));
    }
    return std::make_unique<RegionOfInterestReader>(std::move(header), source, std::move(spans));
  }

  RegionOfInterestReader(VolumeHeader header, VolumeReader& source, Spans spans)
      : VolumeReader(std::move(header)), source_(source), spans_(std::move(spans)) {}

  void read(Slices slices, std::span<std::byte> out) override {
    const auto& [columns, rows, layers] = spans_;
    const Int3 area{columns.back().end - columns.front().first,
                    rows.back().end - rows.front().first, 1};
    const std::size_t areaBytes = voxelCount(area) * bytesOf(header().type);
    for (int z = slices.first; z < slices.end();) {
      // Consecutive slices are read together, so that the reader can decode them in parallel.
      constexpr std::size_t kMaxBatchBytes = 64 << 20;
      int count = 1;
      while (z + count < slices.end() && layers[z + count].first == layers[z].first + count &&
             (count + 1) * areaBytes <= kMaxBatchBytes)
        ++count;
      samples_.resize(count * areaBytes);
      source_.readBox(
          {{columns.front().first, rows.front().first, layers[z].first}, {area.x, area.y, count}},
          samples_);
      withSampleType(header().type, [&]<typename Sample>(Sample) {
        bin(reinterpret_cast<const Sample*>(samples_.data()), {area.x, area.y, count},
            reinterpret_cast<Sample*>(&out[(z - slices.first) * header().sliceBytes()]));
      });
      z += count;
    }
  }

  std::vector<std::string> noticesAfterReading() const override {
    return source_.noticesAfterReading();
  }

 private:
  template <typename Sample>
  void bin(const Sample* samples, Int3 size, Sample* out) const {
    const std::vector<Span>& columns = spans_[0];
    const std::vector<Span>& rows = spans_[1];
    const Int3 corner{columns.front().first, rows.front().first, 0};
    const auto height = static_cast<int>(rows.size());
    tbb::parallel_for(0, height * size.z, [&](int number) {
      const Span row = rows[number % height];
      Sample* next = out + number * columns.size();
      for (const Span column : columns) {
        double sum = 0;
        int count = 0;
        for (int y = row.first; y < row.end; ++y) {
          const Sample* first =
              samples + linearIndex(Int3{column.first, y, number / height} - corner, size);
          for (const Sample sample : std::span(first, column.end - column.first)) {
            if (!std::isfinite(sample)) continue;
            sum += sample;
            ++count;
          }
        }
        const double mean = count > 0 ? sum / count : NAN;
        *next++ = static_cast<Sample>(std::is_integral_v<Sample> ? std::rint(mean) : mean);
      }
    });
  }

  VolumeReader& source_;
  Spans spans_;
  std::vector<std::byte> samples_;
};

/// Presents a scan that is already in memory as a `VolumeReader` of its voxels.
class LoadedReader final : public VolumeReader {
 public:
  explicit LoadedReader(const Scan& scan, const VolumeHeader& original)
      : VolumeReader(headerOf(scan, original)), voxels_(scan.voxels) {}

  void read(Slices slices, std::span<std::byte> out) override {
    std::memcpy(out.data(), voxels_->bytes(slices).data(), out.size());
  }

 private:
  static VolumeHeader headerOf(const Scan& scan, VolumeHeader header) {
    std::tie(header.grid, header.info) = std::tie(scan.grid, scan.info);
    header.type = scan.voxelType == VoxelType::Float32 ? SampleType::Float32 : SampleType::Uint16;
    header.holdsInt64 = false;
    header.rowShift = 0;
    header.rescale = {scan.scale};
    header.padding.reset();
    if (scan.padding) header.padding = ValueScale{}.values(scan.padding->levels);
    return header;
  }

  std::shared_ptr<const HostVolume> voxels_;
};

/// The coarsest pyramid level that is no coarser than the region's voxels, or null.
std::shared_ptr<VolumeReader> levelFor(const VolumeReader& reader, const RegionOfInterest& roi) {
  const glm::dvec3 coarsest = reader.header().grid.spacing * toVector(roi.bin) * 1.01;
  std::shared_ptr<VolumeReader> found;
  for (const auto& level : reader.coarserLevels()) {
    if (glm::all(glm::lessThan(level->header().grid.spacing, coarsest))) found = level;
  }
  return found;
}

}  // namespace

Grid gridAsLoaded(const VolumeHeader& header) {
  requireValid(header);
  return restackedGrid(header).value_or(header.grid);
}

Scan loadRegionOfInterest(VolumeReader& reader, const RegionOfInterest& roi,
                          const InputOptions& options, Progress& progress) {
  const VolumeHeader& header = reader.header();
  const Grid whole = gridAsLoaded(header);
  if (whole.size != roi.wholeSize) {
    throw FileError(header.files.front(),
                    fmt::format("it has {} voxels, and not {}", formatSize(whole.size),
                                formatSize(roi.wholeSize)));
  }
  const std::string fingerprint = fingerprintOfFiles(header.files);
  const std::shared_ptr<VolumeReader> substitute =
      restackedGrid(header)
          ? std::make_shared<LoadedReader>(
                loadScan(reader, {.fillGaps = options.fillGaps, .precision = options.precision},
                         progress),
                header)
          : levelFor(reader, roi);
  progress.restart();
  Scan scan = readVoxels(
      *RegionOfInterestReader::of(substitute ? *substitute : reader, whole, roi, Binning::Mean),
      progress, options.precision);
  scan.sourceType = header.type;
  scan.roi = roi;
  scan.sourceFingerprint = fingerprint;
  setGeometry(scan, options.spacing, options.direction);
  scan.dicom = reader.dicomOrigin();
  return scan;
}

void attachMatchingLabels(Scan& scan, const VolumeReaders& labels, Progress& progress) {
  if (!scan.roi) return attachLabels(scan, labels, progress);
  Scan whole;
  whole.grid = scan.wholeGrid();
  if (scan.gridInFile) whole.gridInFile = scan.roi->wholeGridFrom(*scan.gridInFile);
  VolumeReaders regions = labels;
  for (auto& volume : regions) {
    if (labelsMatchByIndex(whole, VolumeReaders{volume}))
      volume =
          RegionOfInterestReader::of(*volume, volume->header().grid, *scan.roi, Binning::Middle);
  }
  attachLabels(scan, regions, progress);
}

}  // namespace vxs
