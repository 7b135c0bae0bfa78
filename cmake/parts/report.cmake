# std::to_chars comes from the C++ runtime's archive, so that the runtime is not loaded at each start.
set_source_files_properties(src/report/digits.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-exceptions;-fno-rtti")
target_link_libraries(endofit_objects PUBLIC -l:libstdc++.a)
