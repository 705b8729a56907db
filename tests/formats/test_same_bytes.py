"""Equal objects write the same bytes, whichever process makes them and however they came to be."""

import io
import os
import subprocess
import sys

import fastvec

SCRIPT = """
import fastvec
from fastvec.explore import SentenceIndex

text = [f"The bank of England sold lot {n} to the king of Spain and his daughters." for n in "abcdefg" * 9]
prose = fastvec.Prose(text, stop_words=["the", "to", "and", "his"], stem=True, phrases=True)
tokens = [sentence.split() for sentence in text]
small = dict(vector_size=5, min_count=1, sample=0, epochs=2, workers=1)
phrases = fastvec.Phrases(tokens, threshold=0.1, connector_words=["of", "the", "to", "and"])
words = fastvec.Word2Vec(prose, hs=1, **small)
words.note = {"sets": {"a", "b", ("c", 1), frozenset("xyz"), None, 2.5}}
things = {
    "words": words,
    "subwords": fastvec.FastText(prose, freeze=prose.words[:1], bucket=5000, **small),
    "documents": fastvec.Doc2Vec(prose, **small),
    "glove": fastvec.GloVe(prose, **small),
    "vectors": words.wv,
    "phrases": phrases,
    "frozen": phrases.freeze(),
    "corpus": prose,
    "index": SentenceIndex(text, words.wv),
}
for name, thing in things.items():
    thing.save(name)
"""


def test_processes_and_reopened_files_give_the_same_bytes(tmp_path):
    folders = [tmp_path / "1", tmp_path / "2"]
    for folder in folders:
        folder.mkdir()
        environment = os.environ | {"PYTHONHASHSEED": folder.name}
        subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, env=environment, check=True)
    paths = sorted(folders[0].iterdir())
    assert len(paths) == 9
    for path in paths:
        assert path.read_bytes() == (folders[1] / path.name).read_bytes(), path.name
        fastvec.load(path).save(again := io.BytesIO())
        assert again.getvalue() == path.read_bytes(), path.name
