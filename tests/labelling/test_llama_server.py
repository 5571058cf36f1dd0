"""The protocol against llama.cpp. The model has random weights, so a grammar dictates its reply."""

import json
import os
import shutil
import socket
import subprocess
import time
from urllib.request import urlopen

import numpy as np
import pytest

from propaganda_detection.processing.labelling.passages import passages_of

TEXT = "The council met. We heard total ruin."
WIDTH = 32


def write_model(path):
    import gguf

    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types([2, 3, 3] + [6] * 256)
    square = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
    shapes = {f"blk.0.{name}": (WIDTH, WIDTH) for name in square}
    shapes |= dict.fromkeys(("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"), (WIDTH,))
    for name, shape in (shapes | {"token_embd": (len(tokens), WIDTH)}).items():
        weights = np.random.default_rng(0).normal(0, 0.1, shape).astype("f")
        writer.add_tensor(f"{name}.weight", weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    if not (program := os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")):
        pytest.skip("needs llama-server, on PATH or in LLAMA_SERVER")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    reply = f"TEXT {next(passages_of(TEXT)).id}\n2|loaded|6|total ruin\nEND"
    options = ["--model", write_model(tmp_path_factory.mktemp("llm") / "tiny.gguf")]
    options += ["--host", "127.0.0.1", "--port", str(port), "--threads", "1", "--parallel", "1"]
    options += ["--ctx-size", "8192", "--chat-template", "chatml", "--offline"]
    with subprocess.Popen([program, *options, "--grammar", f"root ::= {json.dumps(reply)}"]) as own:
        try:
            while own.poll() is None:
                try:
                    urlopen(f"http://127.0.0.1:{port}/health").close()
                    break
                except OSError:
                    time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            own.kill()


def test_one_article_is_labelled(propaganda, endpoint, tmp_path):
    (article := tmp_path / "article.txt").write_text(TEXT)
    status, out, err = propaganda("label", article, "--endpoint", endpoint, "--llm", "tiny")
    assert status == 0 and "with 1 model-labelled spans" in err
    assert "total ruin" in out and "loaded" in out.lower()


def test_a_context_that_is_too_short_gets_advice(propaganda, endpoint, tmp_path):
    (article := tmp_path / "article.txt").write_text(TEXT * 200)
    status, _, err = propaganda("label", article, "--endpoint", endpoint, "--llm", "tiny")
    assert status == 1 and "is too short" in err and "--example-articles" in err
