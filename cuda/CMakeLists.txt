# The CUDA engine needs no OpenGL. Only the interop library, which shares textures, links OpenGL.
if(VOXELSMITH_HAS_CUDA)
  file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS engine/*.cpp kernels/*.cpp kernels/*.cu runtime/*.cpp)
  file(GLOB interop_sources CONFIGURE_DEPENDS interop/*.cpp interop/*.cu)
  list(FILTER engine_sources EXCLUDE REGEX "/absent\\.cpp$")
  list(FILTER interop_sources EXCLUDE REGEX "/absent\\.cpp$")
else()
  set(engine_sources engine/absent.cpp)
  set(interop_sources interop/absent.cpp)
endif()

add_library(voxelsmith_cuda STATIC ${engine_sources})
target_link_libraries(voxelsmith_cuda PUBLIC voxelsmith_volume)
voxelsmith_compile_for_python(voxelsmith_cuda)
set(targets voxelsmith_cuda)
if(TARGET voxelsmith_gl)
  add_library(voxelsmith_cuda_interop STATIC ${interop_sources})
  target_link_libraries(voxelsmith_cuda_interop PUBLIC voxelsmith_cuda voxelsmith_gl)
  list(APPEND targets voxelsmith_cuda_interop)
endif()

foreach(target IN LISTS targets)
  target_include_directories(${target} SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo -Xfatbin=-compress-all --expt-relaxed-constexpr>)
endforeach()
# These kernels must give the same bits as on the CPU, so they may not fuse multiplies and adds.
foreach(name arrays connected_components distance_transform fields histograms label_statistics levels masks
             mask_smoothing measuring meshes registration resampling segmenting shortest_paths unspecialised)
  set_source_files_properties(kernels/${name}.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
endforeach()
# The denoiser's weights need no more precision than they have as a shader.
# CUDA 12.0 warns of GLM's annotations on defaulted constructors.
set_source_files_properties(interop/denoise_illumination.cu PROPERTIES
  COMPILE_OPTIONS "--use_fast_math;--diag-suppress=20012")
