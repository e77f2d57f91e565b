"""One recipe applied to many data sets, unattended."""
