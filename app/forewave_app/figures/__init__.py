"""Any view as a picture or a file."""
