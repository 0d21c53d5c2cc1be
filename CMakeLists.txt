cmake_minimum_required(VERSION 3.25)
project(earmark VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Streaming speaker recognition with models that keep learning")

option(EARMARK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(EARMARK_INSTALL "Offer installation and a Debian package" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/builtin.cmake)
include(cmake/openvino.cmake)

add_library(earmark STATIC)
add_library(earmark::earmark ALIAS earmark)
earmark_sources(earmark graph nodes apps/search apps/study apps/cluster apps/report apps/models)
earmark_embed(earmark)
earmark_use_openvino(earmark)
target_compile_features(earmark PUBLIC cxx_std_20)
target_include_directories(earmark PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_definitions(earmark PRIVATE EARMARK_VERSION="${PROJECT_VERSION}")
target_link_libraries(earmark PUBLIC fmt::fmt PRIVATE ${EARMARK_LIBRARIES})

add_executable(earmark_program)
earmark_sources(earmark_program apps/cli)
set_target_properties(earmark_program PROPERTIES OUTPUT_NAME earmark)
target_link_libraries(earmark_program PRIVATE earmark Boost::program_options
                      nlohmann_json::nlohmann_json)

if(EARMARK_INSTALL)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
endif()
if(EARMARK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
