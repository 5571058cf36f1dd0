"""Train on 50 articles of PTC's training split, from `base` or from its encoder, and score on dev.

The 50 include every article that the members of `base` never saw. With `--new-labels`, the
fourteen techniques become five groups whose names `base` does not know. To save time, there is
one tagger, and every third dev article is scored.
"""

import argparse
import json
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from propaganda_detection import Document, evaluate, read_corpus, train
from propaganda_detection.pipelines.training.examples import split_articles
from propaganda_detection.pipelines.training.recipe import load_recipe

ARTICLES = 50
GROUPS = {
    "Wording": ["Loaded_Language", "Exaggeration,Minimisation"],
    "Attack": ["Name_Calling,Labeling", "Doubt"],
    "Appeal": ["Appeal_to_fear-prejudice", "Flag-Waving", "Appeal_to_Authority"],
    "Drumbeat": ["Repetition", "Slogans", "Thought-terminating_Cliches"],
}
OTHERS = "Fallacy"


def regrouped(document: Document) -> Document:
    names = {label: group for group, labels in GROUPS.items() for label in labels}
    spans = (replace(span, label=names.get(span.label, OTHERS)) for span in document.spans)
    return replace(document, spans=tuple(dict.fromkeys(spans)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("ptc", type=Path)
    parser.add_argument("output", type=Path, help="a new folder for the model")
    parser.add_argument("--from-base", action="store_true")
    parser.add_argument("--new-labels", action="store_true")
    arguments = parser.parse_args()

    recipe = load_recipe("base")
    articles = read_corpus(arguments.ptc).documents
    seen, unseen = split_articles(articles, held_out=recipe.held_out, seed=recipe.seed)
    own = unseen + seen[:: len(seen) // (ARTICLES - len(unseen))][: ARTICLES - len(unseen)]
    dev = read_corpus(arguments.ptc, split="dev").documents[::3]
    if arguments.new_labels:
        own, dev = list(map(regrouped, own)), list(map(regrouped, dev))
    settings = {"si.seeds": 1, "start_from": "base" if arguments.from_base else ""}
    with redirect_stdout(sys.stderr):
        scores = evaluate(train(own, arguments.output, settings=settings), dev)
    print(json.dumps({task: round(100 * scores[task]["f1"], 1) for task in ("si", "tc", "flc")}))


if __name__ == "__main__":
    main()
