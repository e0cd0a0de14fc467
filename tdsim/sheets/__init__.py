"""Tables as people, spreadsheets and pandas save them. Start at `reading.read_sheet`."""
