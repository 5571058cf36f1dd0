"""Train the whole system on labelled articles, or resume a run that was cut short."""
import argparse, logging
from pathlib import Path
def add_arguments(parser):
    parser.add_argument("--data"); parser.add_argument("--output"); parser.add_argument("--only", action="append", default=[]); parser.add_argument("--set", action="append", default=[])
def run(a):
    import tomllib
    logging.basicConfig(); logging.getLogger("propaganda_detection").setLevel("INFO")
    from propaganda_detection.pipelines.training.run import run_recipe
    from propaganda_detection.pipelines.training.recipe import load_recipe
    from propaganda_detection.processing.formats.ptc import read_ptc
    run_recipe(read_ptc(Path(a.data),"train"), Path(a.output), load_recipe("base", {s.split("=")[0]: eval(s.split("=")[1]) for s in a.set}), data_format="ptc", only=a.only)
    return 0
