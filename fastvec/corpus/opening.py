"""Opens files as a corpus, whatever they hold: a saved corpus, a table, raw prose or prepared tokens."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import IO, Protocol

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.shares import Share, is_pipe, refuse_pipes
from fastvec.corpus.signatures import refuse_records
from fastvec.corpus.text.judging import judge
from fastvec.corpus.text.prose import Prose
from fastvec.corpus.text.records import column_of, is_table
from fastvec.corpus.text_blocks import Readable
from fastvec.corpus.text_files import BLOCK_BYTES, TextFiles
from fastvec.formats import native
from fastvec.formats.objects import HEAD_BYTES
from fastvec.io.paths import FilePath, resolved
from fastvec.io.reading import reading

logger = logging.getLogger(__name__)


class Ranks(Protocol):
    """The processes that read one corpus together."""

    @property
    def rank(self) -> int:
        """This process's number, from 0."""

    @property
    def size(self) -> int:
        """How many processes there are."""

    def all_gather[Value](self, value: Value, /) -> list[Value]:
        """Return the value of every process, in order of rank."""


def is_saved(path: FilePath) -> bool:
    """Tell whether a path is a local file in fastvec's own format. A pipe is left unread."""
    if not os.path.isfile(resolved(path)):
        return False
    with reading(path) as file:
        return native.has_mark(file.read(HEAD_BYTES))


class _Rereadable(TextFiles):
    """Files that can be read twice, because those that are pipes are copied when first opened."""

    def __init__(self, files: TextFiles, temp_dir: FilePath | None) -> None:
        super().__init__(files.paths, files.encoding, files.errors)
        self._temp_dir = None if temp_dir is None else resolved(temp_dir)
        self._copies: dict[FilePath, IO[bytes]] = {}
        self._cleanup = ExitStack()

    @contextmanager
    def _open(self, path: FilePath) -> Iterator[Readable]:
        if not is_pipe(path):
            with super()._open(path) as file:
                yield file
            return
        if path not in self._copies:
            copy = tempfile.TemporaryFile(dir=self._temp_dir)  # noqa: SIM115
            self._copies[path] = self._cleanup.enter_context(copy)
            with super()._open(path) as pipe:
                self._copies[path].writelines(iter(lambda: pipe.read(BLOCK_BYTES), b""))
        self._copies[path].seek(0)
        yield self._copies[path]

    def close(self) -> None:
        """Delete the copies."""
        self._cleanup.close()


def _holds_prose(share: Corpus, cluster: Ranks | None) -> bool:
    """Decide, as every rank does, from text that was split on white space."""
    own = judge(share)
    verdicts = [own] if cluster is None else cluster.all_gather(own)
    kinds = {verdict.kind for verdict in verdicts}
    if kinds in ({"tokens"}, {"prose"}):
        return "prose" in kinds
    examples = ", ".join(map(repr, max(verdict.examples for verdict in verdicts)))
    raise ValueError(
        f"the text has words with punctuation on them, such as {examples}. Pass prose=True (--prose) to "
        "find its sentences and words, or tokens=True (--tokens) to keep them as they are."
    )


def open_corpus(
    paths: FilePath | Iterable[FilePath],
    *,
    tokens: bool = False,
    prose: bool = False,
    column: str | None = None,
    lines: bool = False,
    documents: bool = False,
    language: str | None = None,
    lowercase: bool = True,
    stop_words: bool | Iterable[str] = False,
    stem: bool = False,
    lemmatize: bool = False,
    phrases: int = 0,
    encoding: str = "utf-8",
    errors: str = "strict",
    workers: int | None = None,
    temp_dir: FilePath | None = None,
    cluster: Ranks | None = None,
    notify: Callable[[str], None] = logger.info,
) -> Corpus:
    """Read files as the ``fastvec`` command does.

    A saved corpus is loaded. Any other input is read as prose if `prose` or one of the steps for
    prose is asked for, and split on white space if `tokens` is. Otherwise the text itself decides:
    prose has punctuation on many of its words.

    Parameters
    ----------
    paths : path or iterable of paths
        Files, folders or pipes of text, perhaps compressed; or one file that `Corpus.save` wrote.
    tokens : bool
        Take each line as a sentence, and split it on white space.
    prose : bool
        Find sentences and words, and drop punctuation.
    column : str, optional
        The column that holds the text, in CSV, TSV or JSON Lines.
    lines : bool
        Read prose, and keep each line or row whole.
    documents : bool
        Keep each line or row whole, whether the text turns out to be prose or tokens.
    language, lowercase, stop_words, stem, lemmatize, phrases
        The steps for prose, as in `Prose`. The language is English unless another is named.
    encoding, errors : str
        How bytes become text, as in `open`.
    workers : int, optional
        The number of threads. By default, one for each usable core.
    temp_dir : path, optional
        The folder for a large corpus's ids, and for the copy of a pipe that is read twice.
    cluster : object with rank, size and all_gather, optional
        The processes that all make this call. Each then reads only its share of prepared tokens.
    notify : callable
        Is given a note, on rank 0, when the text is read as prose unasked. By default that is logged.

    Returns
    -------
    Corpus
        A `Prose` if the text was read as prose.

    Raises
    ------
    ValueError
        If the options contradict each other, the text could be either prose or tokens, a table's
        `column` is missing, or a file is not text.
    OSError
        If a file cannot be read.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "story.txt")
    ...     _ = path.write_text("The fox ran home. It was late, and dark.")
    ...     list(open_corpus(path))
    [['the', 'fox', 'ran', 'home'], ['it', 'was', 'late', 'and', 'dark']]
    """
    files = TextFiles(paths, encoding, errors)
    found = files.files()
    rank = 0 if cluster is None else cluster.rank
    ranks = 1 if cluster is None else cluster.size

    prose_options = {
        "prose=True (--prose)": prose,
        "lines=True (--lines)": lines,
        "language= (--language)": language,
        "lowercase=False (--keep-case)": not lowercase,
        "stop_words= (--stop-words)": stop_words is not False,
        "stem=True (--stem)": stem,
        "lemmatize=True (--lemmatize)": lemmatize,
        "phrases= (--phrases)": phrases,
    }
    asked = [option for option, given in prose_options.items() if given]
    if asked and tokens:
        raise ValueError(f"{asked[0]} is for prose, and does not go with tokens=True (--tokens)")

    if len(found) == 1 and is_saved(found[0]):
        if asked:
            raise ValueError(f"{asked[0]} is for prose, and does not go with a saved corpus")
        if column is not None:
            raise ValueError("column= (--column) is for tables, and does not go with a saved corpus")
        # Each of several ranks goes on to copy its own share, so none needs a copy of the whole.
        return Corpus.load(found[0], temp_dir=temp_dir, in_place=ranks > 1)

    if ranks > 1:
        refuse_pipes(found)

    def read_prose(source: TextFiles) -> Prose:
        return Prose(
            source,
            column=column,
            sentences=not (lines or documents),
            phrases=phrases,
            language=language or "en",
            lowercase=lowercase,
            stop_words=stop_words,
            stem=stem,
            lemmatize=lemmatize,
            workers=workers,
            temp_dir=temp_dir,
        )

    def read_tokens(source: TextFiles) -> Share:
        is_tabular = column is not None or (not tokens and any(map(is_table, found)))
        sentences = map(str.split, column_of(source, column)) if is_tabular else source
        # Every rank needs all documents, to number them as one process would.
        part, parts = (0, 1) if documents else (rank, ranks)
        share = Share(sentences, part, parts, workers=workers, temp_dir=temp_dir)
        share._source_files = source.local_files()
        return share

    if asked:
        return read_prose(files)
    if tokens:
        return read_tokens(files)
    with closing(_Rereadable(files, temp_dir)) as rereadable:
        share = read_tokens(rereadable)
        if column is None and ranks == 1 and share.token_count:
            refuse_records(share.word_counts.words_at([0])[0], found[0])
        if not _holds_prose(share, cluster):
            return share
        del share  # So that the two readings are not held at once.
        if rank == 0:
            notify("Reading this as prose: lower case, no punctuation. --tokens would keep it as it is.")
        return read_prose(rereadable)
