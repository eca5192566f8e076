#include "volume/pipeline/transform_export.hpp"

#include <fmt/core.h>

#include "volume/algorithms/warping.hpp"
#include "volume/io/nifti/nifti_writer.hpp"
#include "volume/io/transforms/transform_file.hpp"

namespace vxs {

void checkTransformName(const Path& path) {
  if (!isItkTextName(path) && !hasSuffix(path, ".nii") && !hasSuffix(path, ".nii.gz")) {
    throw UsageError(fmt::format(
        "{}: a transform's name must end in .tfm, or for a displacement field in .nii.gz or .nii",
        displayName(path)));
  }
}

void checkTransform(const State& state, const std::string& image, const Path& path) {
  checkTransformName(path);
  const Transform& transform = state.imageNamed(image).transform;
  if (transform.empty()) {
    throw UsageError(fmt::format("{}: no step moves {}; add one such as --step 'register in=NAME'",
                                 displayName(path), image));
  }
  if (isItkTextName(path) && !transform.isAffine()) {
    throw UsageError(fmt::format("{}: {} is deformed, so its transform needs a field: a .nii.gz",
                                 displayName(path), image));
  }
}

void writeTransform(const ExecutionContext& context, const State& state, const std::string& image,
                    const Path& path, ByteSink& file) {
  checkTransform(state, image, path);
  const Transform& transform = state.imageNamed(image).transform;
  if (isItkTextName(path)) return file.writeText(itkTextOf(transform.matrix()));
  const LoadedTransform loaded(context.engine, transform);
  const auto writer = makeNiftiVectorWriter(file, hasSuffix(path, ".gz"));
  writer->begin({.grid = state.labelGrid(), .type = SampleType::Float32});
  context.progress.restart(3);
  for (int axis = 0; axis < 3; ++axis) {
    context.engine.download(
        *displacementOf(context, loaded, state.labelGrid(), axis),
        [&](Slices /*slab*/, std::span<const std::byte> samples) { writer->write(samples); });
  }
  writer->finish();
}

}  // namespace vxs
