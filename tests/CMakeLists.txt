find_package(doctest REQUIRED)

set(EARMARK_REFERENCE_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Optional reference corpora; the tests that read them are skipped without it")

add_library(test_support STATIC)
earmark_sources(test_support support)
target_link_libraries(test_support PUBLIC earmark doctest::doctest ${EARMARK_LIBRARIES})
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Tests spend their time in the library, so they are built for a quick compile.
target_compile_options(test_support PUBLIC -O0)
set_source_files_properties(support/locations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PROGRAM=\"${PROJECT_BINARY_DIR}/earmark\";REFERENCE_DIR=\"${EARMARK_REFERENCE_DIR}\"")

# One test program per folder: test_graph, test_cli, test_audio and so on.
file(GLOB stages LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     graph apps/* nodes/*)
foreach(folder IN LISTS stages)
  cmake_path(GET folder FILENAME name)
  add_executable(test_${name})
  earmark_sources(test_${name} ${folder})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
add_dependencies(test_cli earmark_program)
add_dependencies(test_api earmark_program)
add_subdirectory(threads)
add_subdirectory(throughput)
