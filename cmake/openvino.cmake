# The inference runtime, which scripts/install-openvino installs. It is not linked: nodes/neural
# opens it when a network is first needed, and finds it through the program's run path.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/openvino.txt pin)
string(REGEX MATCH "[0-9.]+" openvino_version "${pin}")
set(data_home "$ENV{XDG_DATA_HOME}")
if(NOT data_home)
  set(data_home "$ENV{HOME}/.local/share")
endif()
set(EARMARK_OPENVINO_DIR ${data_home}/earmark/openvino-${openvino_version} CACHE PATH
    "The folder that scripts/install-openvino filled")

function(earmark_use_openvino target)
  file(GLOB library RELATIVE ${EARMARK_OPENVINO_DIR}/lib ${EARMARK_OPENVINO_DIR}/lib/libopenvino_c.so*)
  if(NOT library)
    message(FATAL_ERROR "OpenVINO is not in ${EARMARK_OPENVINO_DIR}; run scripts/install-openvino")
  endif()
  set_source_files_properties(nodes/neural/openvino.cpp PROPERTIES
    COMPILE_OPTIONS -isystem${EARMARK_OPENVINO_DIR}/include
    COMPILE_DEFINITIONS EARMARK_OPENVINO_LIBRARY="${library}")
  target_link_directories(${target} INTERFACE $<BUILD_INTERFACE:${EARMARK_OPENVINO_DIR}/lib>)
endfunction()
