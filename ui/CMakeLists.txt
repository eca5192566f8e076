file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_library(voxelsmith_ui STATIC ${sources})
set_target_properties(voxelsmith_ui PROPERTIES AUTOMOC ON)
voxelsmith_join_folders(voxelsmith_ui ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(voxelsmith_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(voxelsmith_ui
  PUBLIC voxelsmith_gl Qt6::Widgets Qt6::OpenGLWidgets
  PRIVATE nlohmann_json::nlohmann_json Qt6::Svg)

# The window carries its icons, the shipped recipes and the manual.
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*)
file(GLOB front_pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md)
qt_add_resources(voxelsmith_ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${manual} ${front_pages})
file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/icons/*.svg ${PROJECT_SOURCE_DIR}/data/recipes/*.txt)
qt_add_resources(voxelsmith_ui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/data FILES ${icons})
