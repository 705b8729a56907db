"""A corpus from raw text."""

import os
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import chain
from typing import Any

from fastvec.core.arguments import whole_number
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.phrases.finders import ENGLISH_CONNECTOR_WORDS, Phrases
from fastvec.corpus.sources import files_behind
from fastvec.corpus.text.preprocessing import Preprocessing
from fastvec.corpus.text.records import column_of, each_file, is_table
from fastvec.corpus.text.sentences import paragraphs_of, sentences_of
from fastvec.io.paths import FilePath

# Normalised mutual information means the same in a novel as in an encyclopedia.
PHRASE_THRESHOLD = 0.5


def _checked(texts: Iterable[Any]) -> Iterator[str]:
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(
                f"text {number} is {type(text).__name__} ({repr(text)[:40]}), not str. For tokens use "
                "Corpus; for several files, TextFiles(paths); for a pandas column with gaps, fillna('')."
            )
        yield text


def _file_texts(files: TextFiles, unwrap: bool) -> Iterator[str]:
    for path, lines in each_file(files):
        if is_table(path):
            yield from column_of(TextFiles(path, files.encoding, files.errors), None)
        yield from paragraphs_of(lines) if unwrap else lines


def texts_of(
    source: Any,
    column: str | None,
    sentences: bool,
    language: str,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Iterator[str]:
    """The original wording of each of the sentences of `Prose`."""
    if isinstance(source, str) and (
        "\n" in source or (len(source.split()) > 8 and not os.path.exists(source))
    ):
        raise TypeError("a str is taken for a path: to read text that is in memory, pass [text]")
    if isinstance(source, str | os.PathLike):
        source = TextFiles(source, encoding, errors)
    if isinstance(source, TextFiles) and column is None:
        texts = _file_texts(source, unwrap=sentences)
    else:
        texts = column_of(source, column) if isinstance(source, TextFiles) else _checked(source)
        if column is not None and not isinstance(source, TextFiles):
            raise TypeError(f"column= is for files. Pass the texts themselves, such as frame[{column!r}]")
        if sentences:
            texts = chain.from_iterable(paragraphs_of(text.splitlines()) for text in texts)
    return sentences_of(texts, language) if sentences else texts


class Prose(Corpus):
    """A `Corpus` from a file, a folder, `TextFiles` or an iterable of texts; docs/text.md has the rules.

    `column` names the text in CSV or JSON Lines. Without `sentences`, each line, row or text stays one
    sentence. `phrases` is the number of passes that join pairs of words. Further keywords are those of
    `Preprocessing`; or pass a model's `preprocessing`, to read new text as it read the old.
    """

    def __init__(
        self,
        source: Any,
        *,
        column: str | None = None,
        sentences: bool = True,
        phrases: int = 0,
        preprocessing: Preprocessing | None = None,
        workers: int | None = None,
        temp_dir: FilePath | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        **steps: Any,
    ) -> None:
        if preprocessing is not None and steps:
            raise TypeError(f"{next(iter(steps))}= cannot change the preprocessing that was passed")
        pipeline, passes = (
            copy(preprocessing) or Preprocessing(**steps),
            whole_number("phrases", phrases, 0, 8),
        )
        options: dict[str, Any] = {"workers": workers, "temp_dir": temp_dir}
        tokens = pipeline.source(
            texts_of(source, column, sentences, pipeline.language, encoding, errors), **options
        )
        connectors = set(pipeline.respell(list(ENGLISH_CONNECTOR_WORDS))) if pipeline.language == "en" else ()
        for _ in range(passes):
            corpus = Corpus(tokens, **options)
            found = Phrases(
                corpus, scoring="npmi", threshold=PHRASE_THRESHOLD, connector_words=connectors
            ).freeze()
            pipeline.phrases, tokens = [*pipeline.phrases, found], found[corpus]
        super().__init__(tokens, **options)
        self.preprocessing = pipeline
        self._source_files = files_behind(source)
