if(NOT VOXELSMITH_HAS_CUDA)
  add_library(voxelsmith_cuda STATIC absent.cpp)
  target_link_libraries(voxelsmith_cuda PUBLIC voxelsmith_gl)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER sources EXCLUDE REGEX "/absent\\.cpp$")
add_library(voxelsmith_cuda STATIC ${sources})
target_link_libraries(voxelsmith_cuda PUBLIC voxelsmith_gl)
target_include_directories(voxelsmith_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_compile_options(voxelsmith_cuda PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo -Xfatbin=-compress-all>)
# These hold portable kernels, which must round as they do on the CPU.
set_source_files_properties(
  kernels/portable.cu kernels/masks.cu kernels/shortest_paths.cu kernels/correlate.cu
  kernels/distance_transform.cu kernels/histograms.cu kernels/label_statistics.cu kernels/connected_components.cu
  PROPERTIES COMPILE_OPTIONS "--fmad=false;--expt-relaxed-constexpr")
