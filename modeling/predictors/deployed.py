"""The folder of `propaganda export`: a whole detector in int8, which loads with no torch."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from propaganda_detection.modeling import folder
from propaganda_detection.modeling.folder import EXPORT_FILE, Json, ModelFolder
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.errors import InputError

if TYPE_CHECKING:
    from propaganda_detection.modeling.detector import PropagandaDetector
    from propaganda_detection.modeling.predictors.predictor import Predictor

FORMAT_VERSION = 1
_GRAPHS_FOLDER = "int8"


@dataclass(frozen=True, kw_only=True)
class ExportFolder:
    """`manifests` has both quantizations, since the processor that will run it is unknown."""

    path: Path
    config: Json
    decoder: Decoder
    manifests: Json
    digest: str  # Of the weights that were exported.

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        index = folder.read_json(path / EXPORT_FILE)
        folder.check_format_version(index.get("format_version"), "the export", FORMAT_VERSION)
        config, decoder = folder.read_decoder(path, name)
        try:
            manifests, digest = dict(index["manifests"]), index["weights_digest"]
        except (KeyError, TypeError, ValueError) as error:
            raise folder.damaged(path / EXPORT_FILE, repr(error)) from None
        return cls(path=path, config=config, decoder=decoder, manifests=manifests, digest=digest)

    def weights_digest(self) -> str:
        return self.digest

    def predictor(self, *, threads: int, quantization: str | None) -> "Predictor":
        from propaganda_detection.modeling.predictors.cache import file_names, is_sound
        from propaganda_detection.modeling.predictors.int8 import Int8Predictor
        from propaganda_detection.modeling.predictors.quantization import choose_quantization

        graphs, chosen = self.path / _GRAPHS_FOLDER, choose_quantization(quantization)
        try:
            names = sorted(file_names(manifest := self.manifests[chosen]))
        except (KeyError, TypeError) as error:
            raise folder.damaged(self.path / EXPORT_FILE, repr(error)) from None
        for file in (graphs / name for name in names):
            if not is_sound(file):
                raise InputError(f"{file} is missing or damaged; copy or export the model again")
        labels = self.decoder.labels
        return Int8Predictor(graphs, manifest, self.config, labels=labels, threads=threads)


def write_export(source: ModelFolder, model: "PropagandaDetector", output: Path) -> None:
    """Fill an empty folder. `model` is the one in `source`, in fp32 on the CPU."""
    from propaganda_detection.modeling.predictors.cache import ExportCache
    from propaganda_detection.modeling.predictors.export import export_model
    from propaganda_detection.modeling.predictors.quantization import FULL, PAIRED

    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output) as scratch:
        (graphs := Path(scratch, _GRAPHS_FOLDER)).mkdir()
        manifests = {own: export_model(model, ExportCache(graphs), own) for own in (FULL, PAIRED)}
        index = {"format_version": FORMAT_VERSION, "weights_digest": source.weights_digest()}
        folder.write_json(Path(scratch, EXPORT_FILE), index | {"manifests": manifests})
        copied = (folder.TABLES_FILE, folder.STACKER_FILE, folder.CONFIG_FILE)
        for name in copied:
            shutil.copyfile(source.path / name, Path(scratch, name))
        for name in (_GRAPHS_FOLDER, EXPORT_FILE, *copied):  # A folder with a config is whole.
            Path(scratch, name).rename(output / name)
