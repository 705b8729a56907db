"""Find words that go together, list them, and write the text with them joined."""

import argparse

from fastvec.cli import output, stored
from fastvec.cli.reading import add_decoding
from fastvec.core.arguments import whole_number
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.phrases.finders import ENGLISH_CONNECTOR_WORDS, SCORERS, Phrases
from fastvec.io.decoding import read_words

THRESHOLDS = {"default": 10.0, "npmi": 0.5}


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
    parser.add_argument(
        "-n", "--topn", type=int, default=20, metavar="N", help="list the N commonest phrases (default: 20)"
    )
    add_decoding(parser)
    output.add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    files, named = (
        TextFiles(arguments.corpus, arguments.encoding, arguments.errors),
        arguments.connector_words,
    )
    connectors = (
        ENGLISH_CONNECTOR_WORDS
        if named == "english"
        else read_words(named, arguments.encoding)
        if named
        else ()
    )
    if arguments.output:
        stored.check_output(files.files(), arguments.output)
    threshold = THRESHOLDS[arguments.scoring] if arguments.threshold is None else arguments.threshold
    options = {"delimiter": arguments.delimiter, "scoring": arguments.scoring, "connector_words": connectors}
    corpus = Corpus(files)
    scores: dict[str, float] = {}
    for _ in range(whole_number("--passes", arguments.passes, 1)):
        phrased = Phrases(corpus, arguments.min_count, threshold, **options)[corpus]
        phrased.found = scores
        corpus = Corpus(phrased)
    if arguments.output:
        corpus.save_text(arguments.output)
    ids = corpus.word_counts.ids_of(scores).tolist()
    counted = sorted(
        (-int(corpus.counts[id]), phrase) for id, phrase in zip(ids, scores, strict=True) if id >= 0
    )
    rows = [
        {"phrase": phrase, "count": -count, "score": scores[phrase]}
        for count, phrase in counted[: arguments.topn]
    ]
    output.print_rows(rows, arguments.json)
