#include "volume/io/labels.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "volume/io/label_numbering.hpp"
#include "volume/io/label_placement.hpp"
#include "volume/io/linked_images.hpp"

namespace vxs {
namespace {

void addNotices(const std::vector<std::string>& notices, ImportedLabels& labels) {
  for (const std::string& notice : notices) {
    if (std::ranges::count(labels.notices, notice) == 0) labels.notices.push_back(notice);
  }
}

void replaceCodes(std::span<Level> codes, const std::vector<Level>& table) {
  for (Level& code : codes) code = table.at(code);
}

LabelList labelsAmong(std::vector<Level> table) {
  std::erase(table, 0);
  std::ranges::sort(table);
  return table;
}

bool shareAVoxel(const HostVolume& a, const HostVolume& b) {
  std::atomic<bool> found = false;
  tbb::parallel_for(0, a.size().z, [&](int z) {
    const std::span first = spanOf<Level>(a.bytes({z, 1}));
    const std::span second = spanOf<Level>(b.bytes({z, 1}));
    int both = 0;
    for (std::size_t i = 0; i < first.size(); ++i) both |= std::min(first[i], second[i]);
    if (both != 0) found = true;
  });
  return found;
}

/// Puts the labels of `voxels` into the first of `layers` that has room for all of them.
void addToLayers(const std::shared_ptr<HostVolume>& voxels, LabelList labels,
                 std::vector<HostLayer>& layers) {
  const auto home = std::ranges::find_if(
      layers, [&](const HostLayer& layer) { return !shareAVoxel(*layer.voxels, *voxels); });
  if (home == layers.end()) return layers.push_back({voxels, std::move(labels)});
  std::ranges::transform(voxels->voxels(), home->voxels->voxels(), voxels->voxels().begin(),
                         std::ranges::max);
  labels.insert(labels.end(), home->labels.begin(), home->labels.end());
  *home = {voxels, labelsAmong(std::move(labels))};
}

/// Adds labels to `scan`, with numbers that none of `taken` has.
void addImported(Scan& scan, const ImportedLabels& taken, const VolumeReaders& volumes,
                 Progress& progress) {
  ImportedLabels labels = scan.labels;
  LabelNumbering numbering(labels, taken);
  LabelPlacement placement(scan);
  for (const auto& volume : volumes) placement.check(volume->header());
  for (const auto& volume : volumes) {
    const VolumeHeader& header = volume->header();
    auto voxels = std::make_shared<HostVolume>(header.grid.size);
    LabelDecoder decoder(volume);
    auto next = voxels->bytes().begin();
    decoder.readAll(
        [&](std::span<const std::byte> codes) { next = std::ranges::copy(codes, next).out; },
        progress);
    addNotices(volume->noticesAfterReading(), labels);
    const std::vector<Level> table = numbering.add(header, decoder.values());
    voxels = placement.place(header, std::move(voxels), progress);
    if (!voxels) continue;
    tbb::parallel_for(0, voxels->size().z, [&](int z) {
      replaceCodes(spanOf<Level>(voxels->bytes({z, 1})), table);
    });
    addToLayers(voxels, labelsAmong(table), labels.layers);
  }
  addNotices(placement.finish(), labels);
  scan.labels = std::move(labels);
}

}  // namespace

void attachLabels(Scan& scan, const VolumeReaders& volumes, Progress& progress) {
  addImported(scan, allImportedLabels(scan), volumes, progress);
}

void attachLabels(Scan& scan, const std::string& image, const VolumeReaders& volumes,
                  Progress& progress) {
  const LinkedImage linked = scan.images.at(image);
  const auto labelled = std::make_shared<Scan>(*linked.asLoaded);
  addImported(*labelled, allImportedLabels(scan), volumes, progress);
  linkImage(scan, image, labelled, linked.link);
}

bool labelsMatchByIndex(const Scan& scan, const VolumeReaders& volumes) {
  return std::ranges::all_of(
      volumes, [&](const auto& volume) { return labelsMatchByIndex(scan, volume->header()); });
}

std::vector<SlicedLayer> streamLabels(Scan& scan, const VolumeReaders& volumes, Progress& progress,
                                      const LabelStore& store) {
  LabelNumbering numbering(scan.labels);
  LabelPlacement placement(scan);
  std::vector<SlicedLayer> layers;
  for (const auto& volume : volumes) {
    placement.check(volume->header());
    const auto decoder = std::make_shared<LabelDecoder>(volume);
    SliceSink sink = [](std::span<const std::byte> /*codes*/) {};
    SliceSource codes = [decoder](Slices slices, std::span<std::byte> out) {
      decoder->read(slices, spanOf<Level>(out));
    };
    if (store) std::tie(sink, codes) = store();
    decoder->readAll(sink, progress);
    addNotices(volume->noticesAfterReading(), scan.labels);
    const std::vector<Level> table = numbering.add(volume->header(), decoder->values());
    layers.push_back({[codes, table](Slices slices, std::span<std::byte> out) {
                        codes(slices, out);
                        replaceCodes(spanOf<Level>(out), table);
                      },
                      labelsAmong(table)});
  }
  addNotices(placement.finish(), scan.labels);
  return layers;
}

}  // namespace vxs
