"""Results as files: tables, figures, a workbook and an HTML report."""
