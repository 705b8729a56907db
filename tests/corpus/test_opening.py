import json
import os
import threading

import pytest

from fastvec import Corpus, Phrases, Prose, TextFiles
from fastvec.corpus.documents import Documents, TaggedLineDocument
from fastvec.corpus.opening import open_corpus

STORY = "The fox ran home. It was late, and dark."
STORY_TOKENS = [["the", "fox", "ran", "home"], ["it", "was", "late", "and", "dark"]]


@pytest.fixture
def pipe(tmp_path):
    def pipe(content):
        os.mkfifo(tmp_path / "pipe")
        threading.Thread(target=(tmp_path / "pipe").write_text, args=[content], daemon=True).start()
        return tmp_path / "pipe"

    return pipe


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (STORY, {}, STORY_TOKENS),
        (STORY, {"documents": True}, [STORY_TOKENS[0] + STORY_TOKENS[1]]),
        (STORY, {"tokens": True}, [STORY.split()]),
        ("Red fox\nhen", {}, [["Red", "fox"], ["hen"]]),
        (json.dumps({"text": STORY}), {"column": "text"}, STORY_TOKENS),
        (f'id,text\n1,"{STORY}"', {"column": "text"}, STORY_TOKENS),
    ],
)
def test_a_pipe_is_read_as_the_file(write, pipe, content, options, expected):
    assert list(open_corpus(write(content), **options)) == expected
    assert list(open_corpus(pipe(content), **options)) == expected


@pytest.mark.parametrize("name", ["saved", "saved.gz"])
def test_a_saved_corpus_opens_and_takes_no_steps(tmp_path, name):
    Corpus(STORY_TOKENS).save(tmp_path / name)
    assert list(open_corpus(tmp_path / name)) == STORY_TOKENS
    with pytest.raises(ValueError, match=r"--stem.*saved corpus"):
        open_corpus(tmp_path / name, stem=True)


def test_a_corpus_knows_the_files_behind_it(write):
    path = write(STORY)
    table = write("text\nred fox", "table.csv")
    corpus = Corpus(path)
    for derived in (
        corpus,
        Prose(path, phrases=1),
        Documents(corpus),
        Documents(TaggedLineDocument(path)),
        Corpus(Phrases(corpus)[TextFiles(path)]),
        open_corpus(path),
    ):
        assert derived._source_files == (str(path),)
    assert open_corpus(table, column="text")._source_files == (str(table),)


@pytest.mark.parametrize("options", [{}, {"prose": True}])
def test_records_on_a_pipe_need_their_column_too(pipe, options):
    with pytest.raises(ValueError, match="--column"):
        open_corpus(pipe(json.dumps({"text": "red fox"})), **options)
