"""Tables as people save them: CSV, TSV, workbooks and Parquet."""
