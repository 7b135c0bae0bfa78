# The file readers, which the R and Python packages do without.
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(READSTAT_INCLUDE_DIR readstat.h REQUIRED)
find_library(READSTAT_LIBRARY readstat REQUIRED)
pkg_check_modules(READING REQUIRED IMPORTED_TARGET libarchive zlib libzstd expat libutf8proc)

endofit_add_folders(read)
target_include_directories(endofit_objects SYSTEM PUBLIC ${READSTAT_INCLUDE_DIR})
target_link_libraries(endofit_objects PUBLIC ${READSTAT_LIBRARY} PkgConfig::READING)
target_include_directories(endofit_objects SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})

# With these the one C++ file needs no C++ runtime, which would be loaded at every start.
set_source_files_properties(src/read/number.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-exceptions;-fno-rtti")
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF)
