import os
from pathlib import Path

import pytest

import propaganda_detection
from tests import tiny


@pytest.fixture(scope="session")
def real_data():
    """The folder with the real corpus in `ptc/`."""
    if not os.environ.get("PROPAGANDA_DATA"):
        pytest.skip("set PROPAGANDA_DATA to run the tests on the real corpus")
    return Path(os.environ["PROPAGANDA_DATA"]).resolve()


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return tiny.write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory, tiny_encoder):
    path = tmp_path_factory.mktemp("recipe") / "tiny.toml"
    path.write_text(tiny.recipe(tiny_encoder))
    return path


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory):
    return tiny.write_jsonl(tmp_path_factory.mktemp("data") / "labels.jsonl", tiny.documents())


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tiny_data, tiny_recipe):
    """The folder of a whole detector that has learnt the tiny corpus. Do not change it."""
    folder = tmp_path_factory.mktemp("run") / "model"
    return with_scores(propaganda_detection.train(tiny_data, folder, recipe=tiny_recipe))


def with_scores(folder):
    """A run records none from so few held-out spans."""
    from propaganda_detection.pipelines.evaluation.evaluation import record

    scores = propaganda_detection.evaluate(folder, tiny.documents(4, seed=7))
    record(scores | {"corpus": "held-out training articles"}, folder)
    return folder


@pytest.fixture(scope="session")
def tiny_detect(tiny_model):
    return propaganda_detection.pipeline("propaganda-detection", model=str(tiny_model))


@pytest.fixture(scope="session")
def tiny_chain(tiny_model):
    from propaganda_detection.pipelines.detection.loading import load_chain

    return load_chain(tiny_model)


@pytest.fixture(scope="session")
def tiny_student(tmp_path_factory, tiny_data, tiny_recipe, tiny_model):
    """The folder of a single-pass detector that `tiny_model` taught. Do not change it."""
    return propaganda_detection.train(
        tiny_data,
        tmp_path_factory.mktemp("run") / "student",
        recipe=tiny_recipe,
        settings=tiny.SINGLE_PASS | {"max_steps": 120, "teacher": str(tiny_model)},
        unlabelled=[article.text for article in tiny.documents(20, seed=5)],
    )


@pytest.fixture(scope="session")
def tiny_with_curves(tmp_path_factory, tiny_data, tiny_recipe):
    """The folder of a detector whose taggers know their words' techniques. Do not change it."""
    folder = tmp_path_factory.mktemp("run") / "curves"
    settings = {"decoder.decoding": "techniques", "si.max_steps": 120}
    return propaganda_detection.train(tiny_data, folder, recipe=tiny_recipe, settings=settings)


@pytest.fixture(scope="session")
def base_detect():
    """The bundled model. The first use downloads its encoder."""
    return propaganda_detection.pipeline("propaganda-detection")


@pytest.fixture
def propaganda(capsys):
    """Runs the command in this process, and gives its status, output and messages."""
    from propaganda_detection.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run
