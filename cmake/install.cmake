# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS earmark_program)

set(runtime ${CMAKE_INSTALL_LIBDIR}/earmark)
install(DIRECTORY ${EARMARK_OPENVINO_DIR}/lib/ DESTINATION ${runtime})
install(DIRECTORY ${EARMARK_OPENVINO_DIR}/licenses/
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/earmark/openvino)
file(RELATIVE_PATH to_runtime ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/earmark)
set_target_properties(earmark_program PROPERTIES INSTALL_RPATH $ORIGIN/${to_runtime})
target_link_directories(earmark INTERFACE $<INSTALL_INTERFACE:${runtime}>)

add_custom_command(OUTPUT earmark.1 earmark.bash DEPENDS earmark_program
                   COMMAND earmark_program manual man > earmark.1
                   COMMAND earmark_program manual bash > earmark.bash)
add_custom_target(earmark_manual ALL DEPENDS earmark.1 earmark.bash)
install(FILES ${PROJECT_BINARY_DIR}/earmark.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/earmark.bash RENAME earmark
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

install(DIRECTORY pipelines examples DESTINATION ${CMAKE_INSTALL_DATADIR}/earmark USE_SOURCE_PERMISSIONS
        PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN .* EXCLUDE)
set(guides ${CMAKE_INSTALL_DATADIR}/doc/earmark)
install(DIRECTORY docs DESTINATION ${guides})
install(FILES LICENSE DESTINATION ${guides} RENAME copyright)
install(FILES README.md CHANGELOG.md NOTICE DESTINATION ${guides} OPTIONAL)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/earmark)
install(TARGETS earmark EXPORT earmark-targets INCLUDES DESTINATION ${headers})
# The public headers, which bring those that they include.
set(unread graph/files.hpp graph/node.hpp graph/run.hpp graph/training.hpp nodes/loading.hpp
    nodes/api/recogniser.hpp nodes/api/run_pipeline.hpp nodes/audio/load.hpp
    nodes/diarization/diarization.hpp nodes/features/features.hpp nodes/sad/durations.hpp
    nodes/scoring/ports.hpp nodes/vectors/embedding.hpp graph/flow.hpp)
set(public "")
while(unread)
  list(POP_FRONT unread header)
  if(NOT header IN_LIST public)
    list(APPEND public ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${headers}/${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(STRINGS ${header} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "#include \"(.*)\"" "\\1")
    list(APPEND unread ${included})
  endif()
endwhile()

set(configuration ${CMAKE_INSTALL_LIBDIR}/cmake/earmark)
install(EXPORT earmark-targets NAMESPACE earmark:: DESTINATION ${configuration})
write_basic_package_version_file(earmark-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/earmark-config.cmake cmake/linked_libraries.cmake
              ${PROJECT_BINARY_DIR}/earmark-config-version.cmake DESTINATION ${configuration})
