// Between offsets in the text and places on the screen.

import { countLeading } from "../base/text.js";

/** @import { offsetsOf } from "../base/text.js" */
/** @import { Bounds } from "../types.js" */
/** @import { Run } from "./highlights.js" */

/**
 * @param {ReturnType<typeof offsetsOf>} offsets
 * @param {() => Run[]} runsNow The text nodes of the article. The names of techniques are not among them.
 */
export function geometryOf({ unitOf, pointOf }, runsNow) {
  return {
    /** @param {Bounds} bounds */
    rectsOf(bounds) {
      const [runs, start, end] = [runsNow(), unitOf(bounds.start), unitOf(bounds.end)];
      const first = countLeading(runs, (run) => run.start <= start) - 1;
      return runs
        .slice(
          first,
          countLeading(runs, (run) => run.start < end),
        )
        .flatMap((run) => {
          const range = new Range();
          range.setStart(run.node, Math.max(start - run.start, 0));
          range.setEnd(run.node, Math.min(end - run.start, run.node.length));
          return [...range.getClientRects()];
        });
    },

    /**
     * An offset on the line at a point. On a technique's name, it is where that stands.
     * @type {(x: number, y: number) => number | null}
     */
    offsetNear(x, y) {
      const caret = document.caretPositionFromPoint?.(x, y);
      const range = caret ? null : document.caretRangeFromPoint?.(x, y);
      const [node, offset] = caret
        ? [caret.offsetNode, caret.offset]
        : [range?.startContainer, range?.startOffset ?? 0];
      if (!node?.parentElement?.closest(".text")) return null;
      const runs = runsNow();
      const before = countLeading(
        runs,
        (run) => !(run.node.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING),
      );
      const run = runs[Math.max(before - 1, 0)];
      return pointOf(run.start + (run.node === node ? offset : run.node.length));
    },

    selection() {
      const selection = getSelection();
      if (!selection || selection.isCollapsed) return null;
      // Firefox makes several ranges of a selection that passes a tag.
      const [range, last] = [selection.getRangeAt(0).cloneRange(), selection.getRangeAt(selection.rangeCount - 1)];
      range.setEnd(last.endContainer, last.endOffset);
      const touched = runsNow().filter(({ node }) => range.intersectsNode(node));
      const [head, tail] = [touched[0], touched.at(-1)];
      if (!tail) return null;
      const start = head.start + (head.node === range.startContainer ? range.startOffset : 0);
      const end = tail.start + (tail.node === range.endContainer ? range.endOffset : tail.node.length);
      return start < end ? { start: pointOf(start), end: pointOf(end) } : null;
    },
  };
}
