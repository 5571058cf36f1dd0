"""One reader of rows for each format of table."""
