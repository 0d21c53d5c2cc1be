# The Debian package: `cmake --build --preset package --target package`.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The earmark project")
set(CPACK_PACKAGE_DESCRIPTION
    "Enrols speakers and finds them in archives of calls, runs NIST-style
evaluations, and writes speech activity and features for other tools.
Holds the program, its trained systems, the OpenVINO runtime, and the C++ library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${EARMARK_OPENVINO_DIR}/lib)
# `earmark models get` opens libcurl on demand, which the search for linked libraries cannot see.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4, ca-certificates")
# The program needs none of these: ffmpeg adds formats, and the rest are for linking the library.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
       ffmpeg pkg-config libtbb-dev libfmt-dev libsqlite3-dev libarchive-dev libsndfile1-dev
       libogg-dev libopus-dev libvorbis-dev nettle-dev
       libmpg123-dev zlib1g-dev libsoxr-dev libhwy-dev libxxhash-dev libutf8proc-dev libtomlplusplus-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, graphviz, parallel, python3, slurm-client")
include(CPack)
