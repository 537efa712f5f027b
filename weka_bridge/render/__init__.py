"""Results as text, tables, plots and HTML."""

SIGNATURE = "made by weka-bridge"  # in each plot and workbook, to tell them from a user's own
