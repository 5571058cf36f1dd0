"""Articles from tables, folders and single files, as people save them."""
