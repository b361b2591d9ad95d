"""Writing a checklist: editing it, comparing its versions, and saving it as a workbook."""
