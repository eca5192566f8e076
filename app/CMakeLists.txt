find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_main\\.cpp$|/app/batch/mpi/")
add_library(voxelsmith_app STATIC ${sources})
voxelsmith_join_folders(voxelsmith_app batch commands common options)
target_link_libraries(voxelsmith_app
  PUBLIC voxelsmith_cuda_interop
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json TBB::tbb ${CSV_LIBRARY} ${CMAKE_DL_LIBS})

add_executable(voxelsmith-cli cli_main.cpp)
target_link_libraries(voxelsmith-cli PRIVATE voxelsmith_app)

add_executable(voxelsmith window_main.cpp)
target_link_libraries(voxelsmith PRIVATE voxelsmith_app voxelsmith_ui)
add_dependencies(voxelsmith voxelsmith-cli) # which the window runs for a batch

# MPI is in a module beside voxelsmith-cli, which loads it only as one of several ranks.
set(VOXELSMITH_MPI AUTO CACHE STRING "Build the MPI module: ON, OFF, or AUTO if MPI is found")
if(VOXELSMITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(VOXELSMITH_MPI AND MPI_CXX_FOUND)
  add_library(voxelsmith-mpi MODULE batch/mpi/mpi_ranks.cpp)
  set_target_properties(voxelsmith-mpi PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  target_link_libraries(voxelsmith-mpi PRIVATE voxelsmith_options MPI::MPI_CXX)
  add_dependencies(voxelsmith-cli voxelsmith-mpi)
elseif(VOXELSMITH_MPI AND NOT VOXELSMITH_MPI STREQUAL "AUTO")
  message(FATAL_ERROR "VOXELSMITH_MPI is ON, but MPI was not found.")
else()
  message(STATUS "Building without MPI: batch will run as one process only.")
  file(REMOVE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/voxelsmith-mpi.so)
endif()
