#include "volume/pipeline/label_export.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vxs {
namespace {

template <typename Sample>
void writeNumbers(std::span<const Level> labels, const std::vector<LabelNumber>& numbers,
                  VolumeWriter& writer) {
  std::vector<Sample> samples(labels.size());
  std::ranges::transform(labels, samples.begin(),
                         [&](Level label) { return static_cast<Sample>(numbers[label]); });
  writer.write(std::as_bytes(std::span(samples)));
}

}  // namespace

LabelExport::LabelExport(const Path& path, OutputFiles& files, std::string_view suffix)
    : path_(path),
      writer_(
          outputFormatOf(suffix.empty() ? path : suffix, Role::Labels).makeWriter(path, files)) {}

void LabelExport::begin(const State& state, Provenance& provenance) {
  if (state.labels.empty())
    throw FileError(path_, "there are no labels to write; add a step such as threshold");
  begin(state, {state.labels.all()}, provenance);
}

void LabelExport::begin(const State& state, std::vector<LabelList> layers, Provenance& provenance) {
  checkDestination();
  header_ = {.grid = state.grid,
             .role = Role::Labels,
             .labelStyles = stylesToExport(state, provenance),
             .layers = std::move(layers),
             .labelsEdited = state.labelsEdited,
             .steps = fmt::format("{}", fmt::join(provenance.steps, "; ")),
             .study = &provenance.study};
  const LabelList labels = state.labels.all();
  const auto number = [&](Level label) { return numberOf(label, state.labelStyles); };
  if (!writer_->takesStoredLabels() && !std::ranges::equal(labels, labels, {}, number)) {
    numbers_.resize(kMaxLevel + 1);
    for (const Level label : labels) numbers_[label] = number(label);
    if (std::ranges::max(numbers_) > kMaxLevel) header_.type = SampleType::Uint32;
  }
  if (header_.type == SampleType::Uint32 && !writer_->holdsFloats()) {
    throw FileError(path_, fmt::format("this format holds numbers up to 65535, and not the label "
                                       "{}; write a SEG or a NIfTI file",
                                       std::ranges::max(numbers_)));
  }
  writer_->begin(header_);
}

void LabelExport::append(std::span<const std::byte> slices) {
  // Batches keep the writers' buffers small. An interleaved slice holds all layers.
  constexpr std::size_t kBatchBytes = 8 << 20;
  const std::size_t layers =
      writer_->layerOrder() == LayerOrder::Interleaved ? header_.layers.size() : 1;
  const std::size_t slice =
      voxelCount({header_.grid.size.x, header_.grid.size.y, 1}) * sizeof(Level) * layers;
  const std::size_t most =
      numbers_.empty() ? std::max<std::size_t>(kBatchBytes / slice, 1) * slice : slice;
  for (std::size_t first = 0; first < slices.size(); first += most) {
    const std::span batch = slices.subspan(first, std::min(most, slices.size() - first));
    if (numbers_.empty()) {
      writer_->write(batch);
    } else if (header_.type == SampleType::Uint32) {
      writeNumbers<std::uint32_t>(spanOf<Level>(batch), numbers_, *writer_);
    } else {
      writeNumbers<Level>(spanOf<Level>(batch), numbers_, *writer_);
    }
  }
}

void LabelExport::write(const State& state, const std::vector<SlicedLayer>& layers,
                        Provenance& provenance, Progress& progress) {
  if (layers.size() > 1 && writer_->layerOrder() == LayerOrder::None) {
    throw LabelsOverlap(
        path_, fmt::format("{} overlaps another label, and this format holds one label a voxel.\n"
                           "Write .seg.nrrd, NIfTI, NRRD or a SEG, or add the step 'flatten'.",
                           nameOf(layers[1].labels.front(), stylesToExport(state, provenance))));
  }
  std::vector<LabelList> lists;
  std::ranges::transform(layers, std::back_inserter(lists), &SlicedLayer::labels);
  begin(state, std::move(lists), provenance);

  const Int3 size = state.grid.size;
  const std::size_t together = writer_->layerOrder() == LayerOrder::Interleaved ? layers.size() : 1;
  std::vector<Level> slice(voxelCount({size.x, size.y, 1}));
  std::vector<Level> samples(slice.size() * together);
  progress.restart(static_cast<double>(size.z * layers.size()));
  for (std::size_t first = 0; first < layers.size(); first += together) {
    for (int z = 0; z < size.z; ++z) {
      for (std::size_t layer = 0; layer < together; ++layer) {
        layers[first + layer].voxels({z, 1}, std::as_writable_bytes(std::span(slice)));
        for (std::size_t i = 0; i < slice.size(); ++i) samples[i * together + layer] = slice[i];
        progress.advance(1);
      }
      append(std::as_bytes(std::span(samples)));
    }
  }
}

std::vector<std::string> LabelExport::finish() {
  const auto notice = writer_->finish();
  if (!notice) return {};
  return {fmt::format("{}: {}", displayName(path_), *notice)};
}

}  // namespace vxs
