# What a program that uses libearmark links too. The installed package's configuration reads this.
find_package(TBB REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(EarmarkLibraries REQUIRED IMPORTED_TARGET
                  sndfile ogg opus vorbis libmpg123 zlib soxr libhwy libxxhash libutf8proc tomlplusplus nettle)
