find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)
include(GoogleTest)

# Each test's LABELS are the targets that it needs. scripts/needed_targets.py reads them.

# Test code is optimised lightly: it compiles much faster, and takes little of the tests' time.
add_compile_options($<IF:$<BOOL:${VOXELSMITH_INSTRUMENT}>,-O0,$<$<CONFIG:Release>:-O1>>)

set(VOXELSMITH_PYTHON ${PROJECT_SOURCE_DIR}/build/python/bin/python CACHE FILEPATH
    "A Python with scripts/requirements/test.txt installed")

add_library(test_support STATIC support/all_steps.cpp support/volumes.cpp support/pictures.cpp
            support/reference_filters.cpp support/random_edits.cpp support/allocation_failure.cpp
            support/streaming.cpp)
# These sources visit every neighbour of every voxel, which takes minutes unoptimised under ASan.
set_source_files_properties(support/reference_filters.cpp support/volumes.cpp PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(test_support PUBLIC voxelsmith_gl GTest::gmock GTest::gtest)
voxelsmith_precompile(test_support gmock/gmock.h)

# The tests that every engine must pass. Each engine's test program instantiates them.
add_library(engine_contract OBJECT support/engine_contract.cpp)
target_link_libraries(engine_contract PUBLIC test_support)
target_precompile_headers(engine_contract REUSE_FROM test_support)

function(add_test_program folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/tests/cuda/headless/")
  add_executable(${folder}-tests ${sources})
  target_link_libraries(${folder}-tests PRIVATE test_support GTest::gtest_main ${ARGN})
  target_precompile_headers(${folder}-tests REUSE_FROM test_support)
  gtest_discover_tests(${folder}-tests TEST_PREFIX ${folder}/ DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES LABELS ${folder}-tests)
endfunction()

add_test_program(volume engine_contract nlohmann_json::nlohmann_json)
add_test_program(gl)
add_test_program(app voxelsmith_app)

if(VOXELSMITH_HAS_CUDA)
  add_test_program(cuda engine_contract voxelsmith_cuda_interop)
  target_include_directories(cuda-tests SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  # cuda/traffic.cpp wraps these calls to count host transfers, and faults_test.cpp to fail them.
  foreach(call cudaMemcpy cudaMemcpyAsync cudaMemcpy3D cudaMemcpy3DAsync cudaMallocHost
          cudaHostGetDevicePointer cudaMalloc cudaMalloc3DArray cudaMallocFromPoolAsync
          cudaGraphicsGLRegisterImage)
    target_link_options(cuda-tests PRIVATE LINKER:--wrap=${call})
  endforeach()

  # This program links no OpenGL, which proves that the CUDA engine needs none.
  file(GLOB sources CONFIGURE_DEPENDS cuda/headless/*.cpp)
  add_executable(cuda-headless-tests ${sources})
  target_link_libraries(cuda-headless-tests PRIVATE voxelsmith_cuda GTest::gtest_main)
  gtest_discover_tests(cuda-headless-tests TEST_PREFIX cuda/headless/ DISCOVERY_MODE PRE_TEST
                       NO_PRETTY_VALUES PROPERTIES LABELS cuda-headless-tests)
else()
  add_test(NAME cuda/not-built COMMAND ${CMAKE_COMMAND} -E echo "This build has no CUDA.")
  set_tests_properties(cuda/not-built PROPERTIES SKIP_REGULAR_EXPRESSION "no CUDA")
endif()

# window-job and window-tasks are run by ui/test_main_job.py and ui/test_window_tasks.py, which
# check what they export.
add_library(window_driver STATIC ui/window_driver.cpp)
target_link_libraries(window_driver PUBLIC voxelsmith_app voxelsmith_ui Qt6::Test)
voxelsmith_precompile(window_driver ${VOXELSMITH_QT_HEADERS} QTest)
function(add_window_program name source)
  add_executable(${name} ui/${source})
  set_target_properties(${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(${name} PRIVATE window_driver)
  target_precompile_headers(${name} REUSE_FROM window_driver)
endfunction()
add_window_program(window-job window_job.cpp)
add_window_program(window-tasks window_tasks.cpp)
add_window_program(window-tests window_test.cpp)
add_test(NAME ui/window COMMAND window-tests)
set_tests_properties(ui/window PROPERTIES LABELS window-tests)
set(on_the_display ui/window app/test_commands.py python/test_show.py ui/test_main_job.py ui/test_window_tasks.py)
foreach(topic files batch display pictures images registration steps tools segmenting measuring tables
              mesh morphometry workspace preferences large)
  add_window_program(window-${topic}-tests ${topic}_test.cpp)
  add_test(NAME ui/${topic} COMMAND window-${topic}-tests)
  set_tests_properties(ui/${topic} PROPERTIES LABELS window-${topic}-tests)
  list(APPEND on_the_display ui/${topic})
endforeach()
add_dependencies(window-batch-tests voxelsmith-cli)
add_dependencies(window-pictures-tests voxelsmith-cli)
add_dependencies(window-large-tests voxelsmith-cli)

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND ${VOXELSMITH_PYTHON} -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${script} PROPERTIES LABELS voxelsmith-cli
                       ENVIRONMENT VOXELSMITH_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
set_property(TEST scripts/test_layers.py scripts/test_setup.py PROPERTY LABELS "")
set_property(TEST app/test_commands.py scripts/test_installed.py APPEND PROPERTY LABELS voxelsmith)
foreach(script IN LISTS scripts)
  if(script MATCHES "^python/")
    set_property(TEST ${script} APPEND PROPERTY LABELS python-package)
  endif()
endforeach()
set_property(TEST python/test_show.py APPEND PROPERTY LABELS voxelsmith)
set_property(TEST benchmarks/test_compare.py APPEND PROPERTY LABELS benchmarks)
set_property(TEST fuzz/test_findings.py APPEND PROPERTY LABELS fuzz-replay)
set_property(TEST ui/test_main_job.py APPEND PROPERTY LABELS window-job)
set_property(TEST ui/test_window_tasks.py APPEND PROPERTY LABELS window-tasks window-preferences-tests)

# Window tests run one at a time, as they would steal the focus. They take longest, so start first.
set_tests_properties(${on_the_display} PROPERTIES RESOURCE_LOCK display COST 100)

add_executable(benchmarks benchmarks/benchmarks.cpp)
target_link_libraries(benchmarks PRIVATE voxelsmith_app benchmark::benchmark)
add_executable(file-timer benchmarks/file_timer.cpp)
target_link_libraries(file-timer PRIVATE voxelsmith_app)
add_executable(stroke-timer benchmarks/stroke_timer.cpp)
target_link_libraries(stroke-timer PRIVATE voxelsmith_app)
add_executable(render-timer benchmarks/render_timer.cpp support/pictures.cpp)
target_link_libraries(render-timer PRIVATE voxelsmith_app)
add_executable(window-timer benchmarks/window_timer.cpp)
target_link_libraries(window-timer PRIVATE window_driver)
target_precompile_headers(window-timer REUSE_FROM window_driver)
add_executable(window-rounds benchmarks/window_rounds.cpp)
target_link_libraries(window-rounds PRIVATE window_driver)
target_precompile_headers(window-rounds REUSE_FROM window_driver)
add_executable(stream-timer benchmarks/stream_timer.cpp)
target_link_libraries(stream-timer PRIVATE voxelsmith_app)

# Only the build with the address sanitizer has libFuzzer. Any other can replay inputs.
find_package(TBB REQUIRED)
add_library(fuzz_parsers OBJECT fuzz/fuzz_parsers.cpp)
target_link_libraries(fuzz_parsers PUBLIC voxelsmith_gl TBB::tbb)
add_executable(fuzz-replay fuzz/replay.cpp)
target_link_libraries(fuzz-replay PRIVATE fuzz_parsers)
if(VOXELSMITH_INSTRUMENT STREQUAL "address")
  add_executable(fuzz-parsers)
  target_link_libraries(fuzz-parsers PRIVATE fuzz_parsers)
  target_link_options(fuzz-parsers PRIVATE -fsanitize=fuzzer)
endif()
