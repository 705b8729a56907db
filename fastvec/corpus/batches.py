"""Reads sentences as a series of small corpora, for loops that should not wait for the whole input."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.sources import Sentences
from fastvec.corpus.text_blocks import TextBlock
from fastvec.corpus.text_files import TextFiles, is_plain_text
from fastvec.corpus.tokens import split_text

BATCH_SENTENCES = 1 << 15
BATCH_BYTES = 1 << 24


class _Excerpt(TextFiles):
    """Whole sentences of some text files, which have been read already."""

    def __init__(self, blocks: list[TextBlock], max_sentence_length: int | None) -> None:
        super().__init__([])
        self.max_sentence_length = max_sentence_length
        self._read_blocks = blocks

    def _blocks(self) -> Iterator[TextBlock]:
        return iter(self._read_blocks)


def _after_last_line(text: bytes) -> int:
    return max(text.rfind(b"\n"), text.rfind(b"\r")) + 1


def _after_last_sentence(blocks: list[TextBlock], max_sentence_length: int | None) -> int:
    """Find a late place in the last block where a sentence ends, or return 0. The first block starts one."""
    last_text = blocks[-1].text
    place = _after_last_line(last_text)
    if place or max_sentence_length is None:
        return place
    # A long line also has a sentence end after every so many tokens.
    unfinished = 0
    for block in blocks:
        line_start = _after_last_line(block.text)
        bounds = split_text(block.text[line_start:]).spellings.bounds
        tokens_before = 0 if line_start else unfinished
        unfinished = (tokens_before + len(bounds)) % max_sentence_length
    return int(bounds[-unfinished - 1, 1]) if unfinished < len(bounds) else 0


def _excerpts(files: TextFiles) -> Iterator[_Excerpt]:
    longest = files.max_sentence_length
    waiting: list[TextBlock] = []
    size = 0
    enough = BATCH_BYTES
    for block in files._blocks():
        waiting.append(block)
        size += len(block.text)
        if size < enough:
            continue
        place = _after_last_sentence(waiting, longest)
        if not place:
            enough = 2 * size
            continue
        head, rest = block.cut_at(place)
        if not head.text.endswith((b"\n", b"\r")):
            head = replace(head, text=head.text + b"\n")
        yield _Excerpt([*waiting[:-1], head], longest)
        waiting = [rest]
        size = len(rest.text)
        enough = BATCH_BYTES
    yield _Excerpt(waiting, longest)


def batches_of(source: Sentences) -> Iterator[Corpus]:
    """Yield the sentences of `source`, a few million tokens at a time."""
    if is_plain_text(source):
        yield from map(Corpus, _excerpts(source))
        return
    # A generator, because a class that is its own iterator may rewind each time it is looped over.
    sentences = (sentence for sentence in source)
    while len(batch := Corpus(islice(sentences, BATCH_SENTENCES))):
        yield batch
