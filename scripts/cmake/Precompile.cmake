# voxelsmith_precompile(TARGET [HEADER...]) parses the libraries' headers once for all of a target's
# C++ sources: those that nearly every source needs, and any others named. None is ours, so that no
# edit makes it stale.
function(voxelsmith_precompile target)
  foreach(header algorithm array atomic chrono cmath filesystem functional map memory mutex numeric
                 optional set span string variant vector fmt/format.h glm/glm.hpp ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# Not all of <QtWidgets>, which is slower to load and brings OpenGL headers that glad refuses.
set(VOXELSMITH_QT_HEADERS
    QAction QApplication QComboBox QDialog QFormLayout QHeaderView QLabel QLineEdit QListWidget
    QMainWindow QMenu QMouseEvent QPainter QPushButton QSlider QTimer QVBoxLayout)

# voxelsmith_join_folders(TARGET FOLDER...) compiles each FOLDER, and each folder below it, as one
# unity source, so that the templates that its sources share are instantiated once. Private names
# must therefore differ among the sources of a folder.
function(voxelsmith_join_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${PROJECT_SOURCE_DIR}/${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
