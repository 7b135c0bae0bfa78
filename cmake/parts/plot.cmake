# Plots and the HTML report, which the R and Python packages do without. librsvg is not linked:
# src/plot/convert.c loads it when a PNG or a PDF is asked for.
find_package(ZLIB REQUIRED)

endofit_add_folders(plot)
target_link_libraries(endofit_objects PUBLIC ZLIB::ZLIB ${CMAKE_DL_LIBS})
