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

KINDS = {
    "si-1": "si",
    "si-2": "si",
    "tc-plain": "tc",
    "tc-length": "tc-length",
    "single-1": "single_pass",
}


def step(member, **fields):
    data = {"gold": 1, "labels": 1}
    return {"do": "train", "name": member, "member": member, "data": data} | fields


def members(*names):
    """The settings for a model of these members. A classifier starts from a tagger."""
    taggers = [name for name in names if name.startswith("si-")]
    starts = (
        {"tc-plain": {"start": taggers[0]}, "tc-length": {"start": taggers[-1]}} if taggers else {}
    )
    teach = {"do": "teach", "name": "taught", "teacher": "base"}
    return {
        "members": {name: {"kind": KINDS[name]} for name in names},
        "steps": [teach, *(step(name, **starts.get(name, {})) for name in names)],
    }


SINGLE_PASS = members("single-1")
IN_STEPS = SINGLE_PASS | {
    "folds": 2,
    "max_steps": 6,
    "steps": [
        step("single-1", name="trunk", data={"labels": 1}, recased_share=0.2),
        step("single-1", name="narrowed", do="narrow", data={"labels": 1}, units=24),
        step("single-1", name="alone", only_if_untrained=True),
        step("single-1", name="mixed", calm_share=0.5),
        {"do": "average", "name": "mean", "member": "single-1"},
    ],
}


def recipe(encoder, **changes):
    """The paper's four members, as the text of a TOML file."""

    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(own)}" for key, own in value.items()) + "}"
        return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)

    arguments = {"learning_rate": 5e-3, "per_device_train_batch_size": 16, "max_steps": 40}
    table = members("si-1", "si-2", "tc-plain", "tc-length") | {
        "encoder": str(encoder),
        "held_out": 0.2,
        "dropout": 0.0,
        "lengths": {"window": 24, "span": 8, "sentence": 12},
        "arguments": arguments | {"disable_tqdm": True, "use_cpu": True, "bf16": False},
        "decoder": {"decoding": "marginals"},
    }
    return "".join(f"{key} = {toml(value)}\n" for key, value in (table | changes).items())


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
            **({"labelled_by": article.labelled_by} if article.labelled_by else {}),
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
