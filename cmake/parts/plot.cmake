# Plots and the HTML report, which the R and Python packages do without.
endofit_add_folders(plot)
