"""Train word vectors on text."""

import argparse
import logging
import os
import sys
import time
from typing import Any

from fastvec.cli import reading, settings, stored
from fastvec.corpus import TextFiles
from fastvec.explore import Watch
from fastvec.io.decoding import read_words
from fastvec.models.base import Model
from fastvec.models.callbacks import CallbackAny2Vec, Evaluate, KeepBest
from fastvec.training.distributed.cluster import Cluster, cluster_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reading.add_arguments(parser)
    stored.add_output(parser)
    settings.add_arguments(parser, tuple(settings.MODELS))
    add = parser.add_argument_group("long runs").add_argument
    add("--checkpoint", metavar="FILE", help="save the run here after each epoch")
    add("--checkpoint-seconds", type=float, metavar="X", help="save it this often instead")
    add("--resume", action="store_true", help="continue from the checkpoint, if there is one")
    add("--init", metavar="VECTORS", help="start from these vectors: a file or a pretrained name")
    add(
        "--freeze",
        nargs="?",
        const=True,
        metavar="FILE",
        help="keep the words of --init, or of FILE, unchanged",
    )
    add("--evaluate", action="append", metavar="SET", help="score each epoch on this file or folder of sets")
    add("--keep-best", action="store_true", help="write the epoch with the best score")
    add("--patience", type=int, metavar="N", help="the same, and stop after N epochs without a better one")
    add("--watch", metavar="WORD,WORD", help="print these words' neighbours after each epoch")
    add("--watch-log", metavar="FILE", help="and add them to this file (default: OUTPUT.watch.tsv)")
    add("--distributed", action="store_true", help="train together with the other ranks of mpiexec or srun")


def speed_of(model: Model, seconds: float) -> str:
    epochs = len(model.loss_history) - model._epochs_resumed
    return (
        f"{len(model.wv):,} vectors from {model.corpus_total_words:,} words in {seconds:.1f} s "
        f"({model.corpus_total_words * epochs / seconds / 1e6:.1f} M words/s over {epochs} epochs)"
    )


def _callbacks(arguments: argparse.Namespace) -> list[CallbackAny2Vec]:
    callbacks: list[CallbackAny2Vec] = []
    if arguments.keep_best or arguments.patience is not None:
        if not arguments.evaluate:
            raise ValueError("--keep-best and --patience need a score: pass --evaluate SET")
        path = arguments.checkpoint and f"{arguments.checkpoint}.best"
        callbacks.append(KeepBest(arguments.evaluate, arguments.patience, path))
    elif arguments.evaluate:
        callbacks.append(Evaluate(arguments.evaluate))
    if arguments.watch:
        log = arguments.watch_log or f"{arguments.output}.watch.tsv"
        callbacks.append(Watch(stored.listed(arguments.watch), log=log))
    return callbacks


def _check_outputs(arguments: argparse.Namespace) -> None:
    inputs = [*TextFiles(arguments.corpus).files(), arguments.init or ""]
    outputs = list(filter(None, [arguments.output, arguments.checkpoint, arguments.watch_log]))
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise ValueError("the output, the checkpoint and the log must be different files")
    for path in outputs:
        stored.check_output(inputs, path)
    if arguments.format == "fasttext" and arguments.model != "fasttext":
        raise ValueError("--format fasttext needs --model fasttext")


def _train(arguments: argparse.Namespace, cluster: Cluster) -> None:
    cls, chosen = settings.chosen(arguments)
    cls(**chosen)  # Refuses wrong settings before the corpus is read.
    cluster.broadcast(lambda: _check_outputs(arguments))
    freeze = arguments.freeze
    options: dict[str, Any] = {
        "callbacks": _callbacks(arguments),
        "init": arguments.init,
        "freeze": read_words(freeze, arguments.encoding) if isinstance(freeze, str) else bool(freeze),
        **{
            name: getattr(arguments, name)
            for name in ("checkpoint", "checkpoint_seconds", "resume", "distributed")
        },
    }
    started = time.perf_counter()
    model = cls(reading.read_corpus(arguments, cluster), **chosen, **options)
    seconds = time.perf_counter() - started
    cluster.broadcast(
        lambda: stored.write_output(model, arguments, "glove" if arguments.model == "glove" else "text")
    )
    if arguments.quiet or cluster.rank:
        return
    if arguments.init:
        print(
            "--init covered {words:.1%} of the words, {tokens:.1%} of the tokens".format(
                **model.init_coverage
            ),
            file=sys.stderr,
        )
    if model.score_history:
        print("Scores by epoch:", *(f"{score:.4f}" for score in model.score_history), file=sys.stderr)
    print(f"Wrote {arguments.output}: {speed_of(model, seconds)}", file=sys.stderr)


def run(arguments: argparse.Namespace) -> None:
    cluster = cluster_for(arguments.distributed)
    if cluster.rank:
        logging.getLogger("fastvec").setLevel(logging.WARNING)
    with cluster.together():
        _train(arguments, cluster)
