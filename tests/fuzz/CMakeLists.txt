# A project of its own, built by ./run with clang. Each NAME_fuzz.cpp becomes the program NAME.
# Its comments name what else it needs, so that it builds in seconds:
#   // sources: nodes/audio/sphere.cpp graph/*.cpp     from the top of the repository
#   // libraries: fmt xxhash
cmake_minimum_required(VERSION 3.25)
project(earmark_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET top NORMALIZE "${PROJECT_SOURCE_DIR}/../..")
include_directories(${top})
include_directories(SYSTEM /usr/include/eigen3 /usr/include/opus)
add_compile_definitions(EARMARK_VERSION="fuzz" _GLIBCXX_ASSERTIONS)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer,address,undefined
                    -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)
# toml++ comes as a shared library, as it does in the program.
add_compile_definitions(TOML_HEADER_ONLY=0 TOML_SHARED_LIB=1)

function(listed_in file key result)
  file(STRINGS ${file} lines REGEX "^// ${key}: ")
  list(TRANSFORM lines REPLACE "^// ${key}: " "")
  string(REPLACE " " ";" words "${lines}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()

file(GLOB targets CONFIGURE_DEPENDS *_fuzz.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${targets})
foreach(file IN LISTS targets)
  string(REGEX REPLACE ".*/(.*)_fuzz.cpp" "\\1" name ${file})
  listed_in(${file} sources patterns)
  listed_in(${file} libraries libraries)
  list(TRANSFORM patterns PREPEND ${top}/)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${file} harness.cpp ${sources})
  target_link_libraries(${name} PRIVATE ${libraries})
endforeach()
