"""Groups of karyotypes by what founds them, learnt from the cohort with no list of lesions."""
