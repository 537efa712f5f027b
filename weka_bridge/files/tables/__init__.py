"""Files that declare no types: CSV, TSV and Excel workbooks."""
