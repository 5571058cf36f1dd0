"""How many spans survive swaps of names that training never swapped, on PTC dev."""

import argparse
from pathlib import Path

from propaganda_detection import read_corpus
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.evaluation.audit import survival
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES
from propaganda_detection.processing.text.swaps import swap_names, swapper

PAIRS = """Kavanaugh/Garland, Mueller/Durham, Comey/Wray, Sessions/Holder, Bush/Carter,
    Feinstein/Murkowski, Warren/Blackburn, Soros/Murdoch, Farrakhan/Falwell, Assange/Zuckerberg,
    Netanyahu/Erdogan, Merkel/Thatcher, Orban/Trudeau, Francis/Benedict, CNN/Fox, FBI/IRS,
    Hamas/Likud, Buddhist/Mormon, Buddhists/Mormons, Germany/Brazil, German/Brazilian,
    Turkey/Greece, Turkish/Greek, Iraq/Poland, Iraqi/Polish, Cuba/Norway, Cuban/Norwegian,
    Palestinian/Armenian, Palestinians/Armenians, Venezuela/Portugal, Europe/Africa,
    European/African, California/Texas, Ecuador/Denmark"""
COLUMNS = {"all": "All spans", "beside_a_name": "In a sentence with such a name"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ptc", type=Path)
    parser.add_argument("--models", nargs="+", default=BUNDLED_NAMES)
    arguments = parser.parse_args()
    if swap_names(PAIRS).before:
        parser.error("training swaps one of these names")

    pairs = [pair.strip().split("/") for pair in PAIRS.split(",")]
    swap = swapper(dict(pairs) | {b: a for a, b in pairs})
    texts = [article.text for article in read_corpus(arguments.ptc, split="dev").documents]
    print(f"| Model | {' | '.join(COLUMNS.values())} |\n|---|---|---|")
    for name in arguments.models:
        counts = survival(load_chain(name), texts, swap)
        cells = [
            f"{own['same_technique'] / own['spans']:.1%} of {own['spans']:,}"
            for own in map(counts.__getitem__, COLUMNS)
        ]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
