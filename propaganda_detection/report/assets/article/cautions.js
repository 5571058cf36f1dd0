// What a reader must know before she relies on a page.

const EVALUATION = pageData("evaluation");
const THRESHOLD = pageData("threshold");
// Measured on fewer spans, a share may be off by 14 points or more.
const MIN_MEASURED_SPANS = 50;

// How often the model is right, at the measured threshold nearest below the reader's.
function accuracy(lowestScore) {
  const rows = [...(EVALUATION.thresholds ?? [])].sort((a, b) => a.threshold - b.threshold);
  const row = rows.findLast((row) => row.threshold <= lowestScore + 1e-9) ?? rows[0];
  if (!row) return "How often this model is right was not measured for this page.";
  const scoring = row.threshold > 0 ? ` with a score of ${row.threshold.toFixed(2)} or more` : "";
  const { articles, corpus } = EVALUATION;
  const tested = corpus.endsWith(" articles")
    ? `${whole(articles)} ${corpus}`
    : `${counted(articles, "article")} (${corpus})`;
  if (row.spans < MIN_MEASURED_SPANS) {
    return `In a test on ${tested}, the model made too few highlights${scoring} to say how often they are right.`;
  }
  return (
    `In a test on ${tested}, ` +
    `${percent(row.precision)} of the model’s highlights${scoring} overlapped a real use of ` +
    `that technique, and they caught ${percent(row.recall)} of the real uses.`
  );
}

function caution({ lowestScore, isForeign, isReviewed }) {
  const reliability = () => {
    if (isReviewed) return "A reader chose which highlights to keep.";
    if (!isForeign) return accuracy(lowestScore);
    return "For text that is not English, a score does not tell how often the model is right.";
  };
  return element(
    "p",
    { class: "caution" },
    element("strong", {}, "A technique does not make a claim false,"),
    " and it may be in a quotation that the writer rejects. ",
    reliability(),
  );
}
