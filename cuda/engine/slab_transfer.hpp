#pragma once

#include "cuda/engine/cuda_engine.hpp"

// Each uploader and downloader has its own pinned memory and streams, so copies in both directions
// overlap with the engine's kernels.
namespace vxs::cuda {

std::unique_ptr<SlabUploader> makeSlabUploader(int device, const ArrayStore& store,
                                               std::shared_ptr<Voxels> voxels);
std::unique_ptr<SlabDownloader> makeSlabDownloader(int device, const ArrayStore& store);

/// The bytes that a CUDA array of `size` takes, including its padding to whole tiles.
std::size_t arrayBytes(Int3 size);

}  // namespace vxs::cuda
