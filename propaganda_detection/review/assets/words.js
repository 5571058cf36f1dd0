// A text's words, by which the ends of a span move. Offsets count code points.

function wordsOf(text) {
  const characters = [...text];
  const pieces = [];
  let position = 0;
  // Line by line: some browsers take time for each segment in proportion to the whole string.
  const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
  for (const line of text.split(/(?<=\n)/)) {
    for (const { segment, isWordLike } of segmenter.segment(line)) {
      const start = position;
      position += [...segment].length;
      if (/[^\s\u0085\u001c-\u001f]/.test(segment)) pieces.push({ start, end: position, isWordLike });
    }
  }
  const words = pieces.some((piece) => piece.isWordLike) ? pieces.filter((piece) => piece.isWordLike) : pieces;
  const bounds = (first, last = first) => (first && last && first.start < last.end ? { start: first.start, end: last.end } : null);
  const after = (offset) => words.find((word) => word.start >= offset);
  const before = (offset) => words.findLast((word) => word.end <= offset);

  return {
    quote: ({ start, end }) => characters.slice(start, end).join(""),
    // The word at an offset, or else the one before it.
    at: (offset) => bounds(words.findLast((word) => word.start <= offset) ?? words[0]),
    next: ({ end }) => bounds(after(end)),
    previous: ({ start }) => bounds(before(start)),
    // Whole words, and no white space at the ends. Punctuation stays if it was selected.
    around: ({ start, end }) => bounds(pieces.find((piece) => piece.end > start), pieces.findLast((piece) => piece.start < end)),
    // With one word more or less at its "start" or "end". Null if there is no such span.
    resized(span, side, grows) {
      if (side === "start") return bounds(grows ? words.findLast((word) => word.start < span.start) : after(span.start + 1), span);
      return bounds(span, grows ? words.find((word) => word.end > span.end) : before(span.end - 1));
    },
    // With that side on the word at `offset`, as far as it can go.
    stretched(span, side, offset) {
      const word = this.at(offset);
      return side === "start" ? bounds(word, span) : bounds(span, word);
    },
  };
}
