from pathlib import Path
from transformers import AutoTokenizer
from propaganda_detection.pipelines.training.examples import split_articles
from propaganda_detection.pipelines.training.members import MemberStages
from propaganda_detection.processing.spans import labels_of
from propaganda_detection.processing.text.encoding import TextEncoder

def train(documents, output, recipe, only):
    training, held_out = split_articles(documents, held_out=recipe.held_out, seed=recipe.seed)
    print(len(held_out), sum(len(d.spans) for d in held_out), sum(len(d.text.split()) for d in held_out))
    stages = MemberStages(recipe=recipe, encoder=TextEncoder(AutoTokenizer.from_pretrained(recipe.encoder), recipe.lengths),
        labels=labels_of(documents), training=training, held_out=held_out, output=output)
    for index in range(recipe.si.seeds):
        if f"si-{index + 1}" in only:
            stages.train_tagger(f"si-{index + 1}", seed=recipe.seed + index, source=None)
