"""Every parser, fed with any bytes. `make fuzz` runs this under atheris; the tests replay its findings."""

import logging
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

FIXTURES = Path(__file__).parent / "fixtures"
# What a command reports in one line.
CLEAR = (ValueError, EOFError, OSError, NotImplementedError)


def use(loaded):
    """A file that loads must also be safe to work with."""
    from fastvec import Corpus, Word2Vec

    with suppress(*CLEAR, RuntimeError, TypeError, LookupError, AttributeError, ArithmeticError):
        wv = getattr(loaded, "wv", loaded)
        if isinstance(loaded, Corpus):
            Word2Vec(loaded, min_count=1, vector_size=2, epochs=1)
        wv.most_similar(wv.index_to_key[:1])
        if loaded.window < 99 and getattr(loaded, "negative", 0) < 99:
            loaded.train(Corpus([wv.index_to_key[:9]]), epochs=1)


def text(path):
    import fastvec

    expected = None
    with suppress(*CLEAR):
        expected = list(fastvec.TextFiles(path))
    with suppress(*CLEAR):
        assert list(fastvec.Corpus(path)) == expected
        fastvec.Prose(path, sentences=False)
        fastvec.Prose(path, column="text", sentences=False)


def vectors(path):
    import fastvec

    with suppress(*CLEAR):
        use(fastvec.load(path))


def native(path):
    """Checksums would turn every change away at the door."""
    with patch("fastvec.formats.native._check"):
        vectors(path)


def questions(path):
    from fastvec.formats.questions import has_analogies, read_analogies, read_pairs

    with suppress(*CLEAR):
        if has_analogies(path, "utf-8"):
            assert all(len(words) == 4 for _, found in read_analogies(path, "utf-8") for words in found)
        else:
            assert all(first and second for first, second, _ in read_pairs(path, "\t", "utf-8"))


def cooccurrence(path):
    import fastvec

    (words := path.with_name("vocab")).write_text("a 3\nb 2\nc 1\n")
    with suppress(*CLEAR, RuntimeError):
        fastvec.GloVe(fastvec.Cooccurrence.load_stanford(words, path), vector_size=2, epochs=1, workers=1)


TARGETS = {
    "text": text,
    "vectors": vectors,
    "facebook": vectors,
    "pickle": vectors,
    "native": native,
    "questions": questions,
    "cooccurrence": cooccurrence,
}


def write_seeds(target, folder):
    import gensim

    import fastvec

    sentences, small = [["ant", "bee", "é", "ant"]] * 3, {"vector_size": 2, "min_count": 1, "sample": 0}
    model, seed = fastvec.FastText(sentences, bucket=5, **small), str(folder / "seed")
    if target == "text":
        Path(seed).write_text('id,text\r\n1,"Don\u2019t 3.5\u00a0é 北"\n')
        Path(seed + "2").write_text('{"text": "a b"}\n', "utf-16")
    elif target == "vectors":
        model.wv.save_word2vec_format(seed)
        model.wv.save_word2vec_format(seed + "2", binary=True)
    elif target == "facebook":
        fastvec.models.fasttext.save_facebook_model(model, seed)
    elif target == "pickle":
        gensim.models.Word2Vec(sentences, hs=1, **small).save(seed)
        gensim.models.FastText(sentences, bucket=5, **small).save(seed + "2")
        gensim.models.Phrases(sentences).save(seed + "3")
        Path(seed + "4").write_bytes((FIXTURES / "first-release-pickles/Doc2Vec.pickle").read_bytes())
    elif target == "questions":
        Path(seed).write_text("word1,word2,POS,score,1,2\nant,bee,N,1.5,1,2\n")
        Path(seed + "2").write_text(": kin\nman king woman queen\n")
    elif target == "native":
        for path in FIXTURES.glob("version*/*"):
            (folder / path.name).write_bytes(path.read_bytes())
    else:
        fastvec.Cooccurrence(sentences, min_count=1).save_stanford(folder / "vocab", seed)


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["fastvec"]):
        import fastvec  # noqa: F401
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        (seeds := Path(scratch, "seeds")).mkdir()
        write_seeds(sys.argv[1], seeds)

        def feed(data):
            (path := Path(scratch, "input")).write_bytes(data)
            TARGETS[sys.argv[1]](path)

        atheris.Setup([sys.argv[0], str(seeds), *sys.argv[2:]], feed)
        atheris.Fuzz()
