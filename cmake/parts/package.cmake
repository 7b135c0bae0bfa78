# The manual and examples, and the Debian package that `cpack` builds.
include(GNUInstallDirs)

install(DIRECTORY docs examples TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The endofit project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A command and a C library that estimate associations with an outcome's untreated
value when some of the people in a study take a treatment for it.")
# dpkg-shlibdeps reads the dependencies off the binaries, but cannot see one loaded at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "librsvg2-2 (>= 2.46)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-liberation2, fonts-wqy-microhei")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
