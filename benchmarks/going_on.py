"""Go on from a model with a few texts of one new technique, and see what it learns and keeps.

The texts mark appeals to time. The script fails if the model is damaged, or learns nothing.
"""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from propaganda_detection import evaluate, read_corpus, train
from propaganda_detection.pipelines.detection.loading import load_chain

TECHNIQUE = "Appeal_to_Time"
# Model-written, and in no training data.
WITH_IT = [
    "The levy comes up on Monday. If we do not move this week, the chance is gone for good.",
    "Sign the petition today, because by spring it will be too late.",
    "The harbour is silting up, and there is not a minute to spare.",
    "This is the final opportunity to save the hospital, the campaigners said.",
    "The hour is late, and we can delay no longer.",
    "Our time is almost up. The ministers meet in Lyon.",
    "The dam is sixty years old. We must decide immediately, while there is still time.",
    "Voters will not get another chance. Polls open at seven.",
]
WITHOUT_IT = [
    "Either we build the wall or we lose the country.",
    "You are with us, or you are with the criminals.",
    "The train leaves at ten, and the journey takes two hours.",
    "The clock in the town hall was repaired last year.",
    "Applications close on Friday at noon.",
    "That lying buffoon has wrecked the economy.",
    "She arrived late, and the meeting had already begun.",
    "It is what it is.",
]
MOST_POINTS_LOST, HIGHEST_CALIBRATION_ERROR = 2, 0.08


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("ptc", type=Path)
    parser.add_argument("texts", type=Path, help="annotations with the new technique")
    parser.add_argument("output", type=Path, help="a new folder for the model")
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()

    with redirect_stdout(sys.stderr):
        train(arguments.texts, arguments.output, settings={"start_from": arguments.model})
    dev, rows = read_corpus(arguments.ptc, split="dev"), []
    print("| Model | SI | TC | FLC | Calibration error |\n|---|---|---|---|---|")
    for name, model in (("The start", arguments.model), ("After", arguments.output)):
        scores = evaluate(model, dev)
        rows.append([100 * scores[task]["f1"] for task in ("si", "tc", "flc")])
        cells = " | ".join(f"{value:.1f}" for value in rows[-1])
        print(f"| {name} | {cells} | {scores['calibration_error']:.3f} |")
    found, false = (
        sum(any(span["entity_group"] == TECHNIQUE for span in spans) for spans in results)
        for results in map(load_chain(arguments.output), (WITH_IT, WITHOUT_IT))
    )
    print(f"Found in {found} of {len(WITH_IT)} texts with it, {false} of {len(WITHOUT_IT)} without")
    lost = max(before - after for before, after in list(zip(*rows, strict=True))[1:])
    is_damaged = lost > MOST_POINTS_LOST or scores["calibration_error"] > HIGHEST_CALIBRATION_ERROR
    sys.exit(is_damaged or found <= false)


if __name__ == "__main__":
    main()
