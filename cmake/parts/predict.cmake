# Saved models and prediction, which belong to the core.
endofit_add_folders(predict)
