"""The text layer of a PDF: glyphs, then lines in reading order, then paragraphs."""
