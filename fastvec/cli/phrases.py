"""Find words that go together, list them, and write the text with them joined."""

import argparse
from collections.abc import Iterable

from fastvec.cli import options, printing
from fastvec.cli.files import Files
from fastvec.core.arguments import whole_number
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.phrases.finders import ENGLISH_CONNECTOR_WORDS, SCORERS, Phrases
from fastvec.io.decoding import read_words
from fastvec.io.paths import plain_suffix
from fastvec.models import exporting

DEFAULT_THRESHOLDS = {"default": 10.0, "npmi": 0.5}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "corpus", nargs="+", help="files or folders: a sentence on each line, white space between words"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write the text here, with phrases joined")
    parser.add_argument(
        "--min-count", type=int, default=5, metavar="N", help="leave out rarer pairs (default: 5)"
    )
    parser.add_argument(
        "--scoring",
        choices=SCORERS,
        default="default",
        help="Mikolov's score, or normalised mutual information",
    )
    parser.add_argument(
        "--threshold", type=float, metavar="X", help="the score to exceed (default: 10, or 0.5 for npmi)"
    )
    parser.add_argument(
        "--connector-words",
        metavar="english|FILE",
        help="words that may stand inside a phrase, as in bank_of_england",
    )
    parser.add_argument("--delimiter", default="_", help="what joins the words (default: _)")
    parser.add_argument(
        "--passes", type=int, default=1, metavar="N", help="2 finds phrases of up to four words (default: 1)"
    )
    options.add_topn(parser, 20, "list the N commonest phrases")
    options.add_decoding(parser)
    printing.add_json_option(parser)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    connector_file = None if arguments.connector_words == "english" else arguments.connector_words
    return Files([*arguments.corpus, connector_file], outputs=[arguments.output])


def _connector_words(arguments: argparse.Namespace) -> Iterable[str]:
    if arguments.connector_words is None:
        return ()
    if arguments.connector_words == "english":
        return ENGLISH_CONNECTOR_WORDS
    return read_words(arguments.connector_words, arguments.encoding)


def _commonest(scores: dict[str, float], corpus: Corpus, topn: int) -> list[dict[str, object]]:
    """Describe the commonest phrases. One that a later pass always made part of a longer one is left out."""
    ids = corpus.word_counts.ids_of(scores).tolist()
    counts = {phrase: int(corpus.counts[id]) for phrase, id in zip(scores, ids, strict=True) if id >= 0}
    ranked = sorted(counts, key=lambda phrase: (-counts[phrase], phrase))
    return [{"phrase": phrase, "count": counts[phrase], "score": scores[phrase]} for phrase in ranked[:topn]]


def run(arguments: argparse.Namespace) -> None:
    """Join the phrases, write the text if asked to, and print the commonest."""
    if arguments.output:
        exporting.refuse_foreign_suffix(arguments.output)
    passes = whole_number("--passes", arguments.passes, 1)
    threshold = DEFAULT_THRESHOLDS[arguments.scoring] if arguments.threshold is None else arguments.threshold
    connector_words = _connector_words(arguments)

    corpus = Corpus(TextFiles(arguments.corpus, arguments.encoding, arguments.errors))
    scores: dict[str, float] = {}
    for _ in range(passes):
        phrases = Phrases(
            corpus,
            min_count=arguments.min_count,
            threshold=threshold,
            delimiter=arguments.delimiter,
            scoring=arguments.scoring,
            connector_words=connector_words,
        )
        joined = phrases[corpus]
        joined.found = scores  # It notes each phrase here as it joins it.
        corpus = Corpus(joined)

    if arguments.output:
        format = "fastvec" if plain_suffix(arguments.output) == ".fastvec" else "text"
        exporting.save_or_rescue(
            corpus, arguments.output, format, files(arguments).spare_folders(arguments.output)
        )
    printing.print_rows(_commonest(scores, corpus, arguments.topn), arguments.json)
