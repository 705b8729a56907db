"""What the trainer sees, written out for people."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from fastvec.core.arguments import whole_number
from fastvec.corpus import Corpus
from fastvec.corpus.counts import keep_probabilities
from fastvec.corpus.sources import Respelled
from fastvec.explore.tables import made_folder, write_table
from fastvec.io.paths import FilePath
from fastvec.models import Doc2Vec, Word2Vec
from fastvec.training.predictive.recording import recorded_examples

FILES = (
    "counts.tsv", "dictionary.tsv", "disregarded.tsv", "ids.txt", "unknown.txt", "start.txt", "samples.tsv",
)  # fmt: skip


def _samples(model: Word2Vec, corpus: Corpus, count: int) -> Iterator[list[str]]:
    keys = model.wv.index_to_key
    examples = recorded_examples(corpus, model._weights(), model._settings(model.epochs, model.alpha, None))
    for example in islice(examples, count):
        inputs = " ".join(str(keys[row]) for row in example.inputs)
        predicted = str(keys[example.predicted])
        negatives = " ".join(str(keys[row]) for row in example.noise)
        yield [inputs, predicted, negatives] if model.sg else [predicted, inputs, negatives]


def inspect_training(model: Word2Vec, corpus: Corpus, folder: FilePath, samples: int = 1000) -> None:
    """Write the files that docs/explore.md lists. An empty model gets its vocabulary; none is trained."""
    if not isinstance(model, Word2Vec) or isinstance(model, Doc2Vec):
        raise ValueError(f"inspection is for Word2Vec and FastText, not for {type(model).__name__}")
    corpus, samples = model._encode(corpus), whole_number("samples", samples, 0)
    if not len(model.wv):
        model.build_vocab(corpus)
    counts, dictionary, disregarded, ids, unknown, start, sampled = (
        made_folder(folder) / name for name in FILES
    )
    wv, order = model.wv, corpus.word_counts.commonest(0)
    rows = corpus.word_counts.places_in(wv.index_to_key).tolist()
    counted = list(zip(corpus.word_counts.words_at(order), corpus.counts[order].tolist(), strict=True))
    write_table(counts, ["word", "count"], counted)
    write_table(
        disregarded, ["word", "count"], (entry for entry in counted if entry[0] not in wv.key_to_index)
    )
    totals = wv.expandos["count"]
    chances = np.round(keep_probabilities(totals, model.sample), 4).tolist()
    entries = zip(range(len(wv)), wv.index_to_key, totals.tolist(), chances, strict=True)
    write_table(dictionary, ["id", "word", "count", "chance_kept"], entries)
    mark = "UNK"
    while mark in wv.key_to_index:
        mark = f"<{mark}>"
    Corpus(Respelled(corpus, lambda _: [str(row) if row >= 0 else "" for row in rows])).save_text(ids)
    shown = [str(word) if row >= 0 else mark for word, row in zip(corpus.words, rows, strict=True)]
    Corpus(Respelled(corpus, lambda _: shown)).save_text(unknown)
    wv.save_word2vec_format(start)
    drawn = _samples(model, corpus, samples) if model.negative else ()
    write_table(sampled, ["centre", "context", "negatives"], drawn)
