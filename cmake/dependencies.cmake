# The libraries behind libearmark. scripts/install-packages names their Debian packages.
include(${CMAKE_CURRENT_LIST_DIR}/linked_libraries.cmake)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)
find_package(CURL 7.85 REQUIRED)  # For its headers: apps/models opens it on demand.

# Eigen and the JSON library are headers only, and no installed header includes them.
set(EARMARK_LIBRARIES TBB::tbb $<BUILD_INTERFACE:Eigen3::Eigen>
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> SQLite::SQLite3
                      LibArchive::LibArchive PkgConfig::EarmarkLibraries)
