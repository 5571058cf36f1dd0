"""The text of files that hold one article: pages, PDF, Word and subtitles."""
