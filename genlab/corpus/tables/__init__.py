"""CSV, TSV, Excel and JSON Lines files -> rows of cells, for books and sentence pairs alike."""
