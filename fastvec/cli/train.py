"""Train word vectors on text."""

import argparse
import time
from functools import partial

from fastvec.auto.arguments import MODEL_CLASSES
from fastvec.auto.training import Trainer
from fastvec.cli import corpus_options, model_options, options, vector_options
from fastvec.cli.files import Files
from fastvec.core.display import note
from fastvec.explore import Watch
from fastvec.io.writing import is_stream
from fastvec.models import exporting
from fastvec.models.base import Model
from fastvec.models.callbacks import CallbackAny2Vec, Evaluate, KeepBest
from fastvec.training.distributed.cluster import Cluster, cluster_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    corpus_options.add_arguments(parser)
    vector_options.add_output(parser)
    parser.add_argument(
        "--keep-rare-counts",
        action="store_true",
        help="also save the counts of words under --min-count, for later updates of the vocabulary; "
        "anyone with the file can then test whether a word was in the text",
    )
    model_options.add_arguments(parser, list(MODEL_CLASSES))
    add = parser.add_argument_group("long runs").add_argument
    add("--checkpoint", metavar="FILE", help="save the run here after each epoch")
    add("--checkpoint-seconds", type=float, metavar="X", help="save it this often instead")
    add("--resume", action="store_true", help="continue from the checkpoint, if there is one")
    add("--init", metavar="VECTORS", help="start from these vectors: a file or a pretrained name")
    add(
        "--freeze",
        nargs="?",
        const=True,
        default=False,
        metavar="FILE",
        help="keep the words of --init, or of FILE, unchanged",
    )
    add(
        "--evaluate",
        action="append",
        default=[],
        metavar="SET",
        help="score each epoch on this file or folder of sets",
    )
    add("--keep-best", action="store_true", help="write the epoch with the best score")
    add("--patience", type=int, metavar="N", help="the same, and stop after N epochs without a better one")
    add(
        "--watch",
        type=options.comma_separated,
        metavar="WORD,WORD",
        help="print these words' neighbours after each epoch",
    )
    add("--watch-log", metavar="FILE", help="and add them to this file (default: OUTPUT.watch.tsv)")
    add("--distributed", action="store_true", help="train together with the other ranks of mpiexec or srun")


def _keeps_best(arguments: argparse.Namespace) -> bool:
    return arguments.keep_best or arguments.patience is not None


def _best_model_path(arguments: argparse.Namespace) -> str | None:
    """Say where the best epoch waits, so that a resumed run finds it."""
    if arguments.checkpoint and _keeps_best(arguments):
        return f"{arguments.checkpoint}.best"
    return None


def _watch_log_path(arguments: argparse.Namespace) -> str | None:
    if arguments.watch_log is not None:
        return str(arguments.watch_log)
    if arguments.watch and not is_stream(arguments.output):
        return f"{arguments.output}.watch.tsv"
    return None


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    inputs = [
        *corpus_options.inputs(arguments),
        *vector_options.inputs(arguments.init),
        corpus_options.file_if_named(arguments.freeze),
        *arguments.evaluate,
    ]
    outputs = [
        arguments.output,
        arguments.checkpoint,
        _best_model_path(arguments),
        _watch_log_path(arguments),
    ]
    return Files(inputs, outputs)


def _refuse_contradictions(arguments: argparse.Namespace, format: str) -> None:
    if _keeps_best(arguments) and not arguments.evaluate:
        raise ValueError("--keep-best and --patience need a score: pass --evaluate SET")
    if arguments.watch_log is not None and not arguments.watch:
        raise ValueError("--watch-log needs words: pass --watch WORD,WORD")
    if arguments.keep_rare_counts and format != "fastvec":
        raise ValueError(
            f"--keep-rare-counts needs fastvec's format, but {arguments.output} would be {format}"
        )
    if (arguments.evaluate or arguments.watch) and arguments.dm == 0 and not arguments.dbow_words:
        raise ValueError(
            "--evaluate and --watch need word vectors, which --dm 0 trains only with --dbow-words 1"
        )


class _CheckOutput(CallbackAny2Vec):
    """Refuses an output that cannot hold the model, once the vocabulary shows its keys and its size."""

    def __init__(self, path: str, format: str, cluster: Cluster) -> None:
        self._path = path
        self._format = format
        self._cluster = cluster

    def on_train_begin(self, model: Model) -> None:
        self._cluster.broadcast(lambda: exporting.check_save(model, self._path, self._format))


def _requested_callbacks(arguments: argparse.Namespace) -> list[CallbackAny2Vec]:
    callbacks: list[CallbackAny2Vec] = []
    if _keeps_best(arguments):
        callbacks.append(KeepBest(arguments.evaluate, arguments.patience, _best_model_path(arguments)))
    elif arguments.evaluate:
        callbacks.append(Evaluate(arguments.evaluate))
    if arguments.watch:
        callbacks.append(Watch(arguments.watch, log=_watch_log_path(arguments)))
    return callbacks


def describe_speed(model: Model, seconds: float) -> str:
    """Say what the latest run trained, and how fast."""
    epochs = len(model.loss_history) - model.resumed_epochs
    millions_per_second = model.corpus_total_words * epochs / seconds / 1e6
    return (
        f"{len(model.wv):,} vectors from {model.corpus_total_words:,} words in {seconds:.1f} s "
        f"({millions_per_second:.1f} M words/s over {epochs} epochs)"
    )


def _report(arguments: argparse.Namespace, model: Model, seconds: float) -> None:
    if arguments.init:
        coverage = model.init_coverage
        note(f"--init covered {coverage['words']:.1%} of the words, {coverage['tokens']:.1%} of the tokens")
    if model.score_history:
        note("Scores by epoch: " + " ".join(f"{score:.4f}" for score in model.score_history))
    note(f"Wrote {arguments.output}: {describe_speed(model, seconds)}")


def run(arguments: argparse.Namespace) -> None:
    """Check all that can be checked, then read the corpus, train and write the result."""
    cluster = cluster_for(arguments.distributed)
    settings = model_options.given_settings(arguments)
    format = model_options.output_format(arguments)
    _refuse_contradictions(arguments, format)
    callbacks = [
        _CheckOutput(arguments.output, format, cluster),
        *_requested_callbacks(arguments),
    ]
    freeze = corpus_options.words_if_named(arguments.freeze, arguments.encoding)
    spare_folders = files(arguments).spare_folders(arguments.output)

    settings |= {
        "callbacks": callbacks,
        "init": arguments.init,
        "freeze": freeze,
        "checkpoint": arguments.checkpoint,
        "checkpoint_seconds": arguments.checkpoint_seconds,
        "resume": arguments.resume,
        "distributed": arguments.distributed,
    }

    started = time.perf_counter()
    # A document is a line or a row, so that its number means something to the user.
    corpus = corpus_options.read_corpus(arguments, documents=arguments.model == "doc2vec", cluster=cluster)
    progress = False if arguments.quiet else None
    model = Trainer(corpus, arguments.effort, arguments.model, progress, settings).train()
    seconds = time.perf_counter() - started

    cluster.broadcast(
        partial(
            exporting.save_or_rescue,
            model,
            arguments.output,
            format,
            spare_folders,
            arguments.keep_rare_counts,
        )
    )
    if cluster.rank == 0 and not arguments.quiet:
        _report(arguments, model, seconds)
