# Monte Carlo studies, which are part of the core. The assembler takes the built-in scenarios from
# the include path, so another build needs nothing but -I with their folder.
endofit_add_folders(simulate)
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.scenario)
set_source_files_properties(src/simulate/builtin.c PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/scenarios
  OBJECT_DEPENDS "${scenarios}")
