"""The speech in SRT and WebVTT subtitles."""
