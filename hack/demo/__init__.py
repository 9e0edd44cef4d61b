"""Sample PDFs for `make demo`. They use only fonts that PDF readers supply, and all their figures are invented."""
