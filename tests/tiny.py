"""An invented corpus with obvious cues, and an encoder small enough to learn it in seconds."""

import json
import random

from propaganda_detection.processing.spans import Document, Span

CUES = {
    "Insult": ["spineless clowns", "greedy crooks", "shameless liars"],
    "Scare": ["total ruin", "deadly chaos", "certain doom"],
    "Slogan": ["enough already", "never surrender"],
}
_PLAIN = [
    "The council met on Tuesday.",
    "A report is due in March.",
    "The bridge was built of steel.",
    "Two members were absent.",
    "The vote came after lunch.",
]
_FRAMES = ["The leaflet speaks of {} today.", "One member said {} in the hall.", "We heard {}."]

RECIPE = """\
encoder = {encoder}
held_out = 0.2
dropout = 0.0

[lengths]
window = 24
span = 8
sentence = 12

[arguments]
learning_rate = 5e-3
per_device_train_batch_size = 16
disable_tqdm = true
use_cpu = true
bf16 = false

[si.arguments]
max_steps = 40

[tc.arguments]
max_steps = 40
"""
SINGLE_PASS = {"si.seeds": 0, "single_pass.members": 1}


def documents(count=20, seed=0):
    chance = random.Random(seed)
    articles = []
    for number in range(count):
        text, spans = "", []
        for label in chance.sample(list(CUES), len(CUES)):
            cue, (before, after) = chance.choice(CUES[label]), chance.choice(_FRAMES).split("{}")
            text += f"{chance.choice(_PLAIN)} {before}"
            spans.append(Span(len(text), len(text) + len(cue), label))
            text += f"{cue}{after} "
        articles.append(Document(str(100 + number), text.strip(), tuple(spans)))
    return articles


def write_jsonl(path, articles):
    rows = (
        {
            "id": article.id,
            "text": article.text,
            "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in article.spans],
        }
        for article in articles
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_ptc(folder, split, articles, label_file):
    (folder / f"{split}-articles").mkdir(parents=True)
    for article in articles:
        (folder / f"{split}-articles" / f"article{article.id}.txt").write_text(article.text)
    rows = (f"{a.id}\t{s.label}\t{s.start}\t{s.end}\n" for a in articles for s in a.spans)
    (folder / label_file).write_text("".join(rows))
    return folder


def write_encoder(folder, layers=2, vocabulary=600):
    import torch
    from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

    specials = {name: i for i, name in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])}
    texts = [article.text for article in documents()]
    tokenizer = RobertaTokenizer(vocab=specials, merges=[]).train_new_from_iterator(
        texts, vocabulary, show_progress=False
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=66,
        type_vocab_size=1,
    )
    RobertaModel(config).save_pretrained(folder)
    return folder


def weights(folder):
    """Every tensor of a trained folder, by member and name."""
    from safetensors.torch import load_file

    return {
        f"{path.parent.name}/{name}": tensor
        for path in sorted(folder.glob("members/*/*.safetensors"))
        for name, tensor in load_file(path).items()
    }
