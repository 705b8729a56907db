import csv
import json
import shutil
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, KeyedVectors, SentenceIndex, Word2Vec, inspect_training, plot_words
from fastvec.cli import main
from tests.samples import as_text, topic_sentences

AWKWARD = ["</script>", "$x^$", "=1+1", "<b>bold</b>", "<img/src=x/onerror=alert(1)>", "&lt;", '"open']
SENTENCES = [[*sentence, AWKWARD[number % 7]] for number, sentence in enumerate(topic_sentences(700))]
STORY = "She bumped into the\ngate. Zzz qqq. The soup was HOT!\n\nHe ate bread."


@pytest.fixture(scope="module")
def model():
    return Word2Vec(SENTENCES, sg=1, sample=0, vector_size=12, workers=1)


@pytest.fixture
def vectors():
    vectors = KeyedVectors(2)
    vectors.add_vectors(
        ["bumped", "walked", "gate", "door", "soup", "bread", "hot"], [[1, 0.1]] * 4 + [[-1, 0.1]] * 3
    )
    return vectors


def table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_search_gives_the_original_wording_and_never_an_unknown_sentence(write, vectors, tmp_path):
    SentenceIndex(write(STORY), vectors).save(tmp_path / "index")
    index = fastvec.load(tmp_path / "index")
    hits = index.search("I walked into a Door", topn=9)
    assert hits[0] == ("She bumped into the gate.", pytest.approx(1), 0)
    assert {hit.sentence for hit in hits[1:]} == {"The soup was HOT!", "He ate bread."}
    with pytest.raises(ValueError, match="no word of the query"):
        index.search("zzz")


def test_search_command_saves_an_index_and_can_train_its_own_vectors(write, vectors, tmp_path, capsys):
    story, saved = str(write(STORY)), str(tmp_path / "index")
    vectors.save(tmp_path / "vectors")
    assert main(["search", story, "--vectors", str(tmp_path / "vectors"), "--save", saved]) == 0
    for arguments in [saved, "-n", "1", "a", "door"], [story, "bumped into the gate"]:
        assert main(["search", *arguments, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)[0]["sentence"] == "She bumped into the gate."


@pytest.mark.parametrize("sg", [0, 1])
def test_inspection_shows_what_training_then_does(tmp_path, sg):
    sentences = [["UNK", "=a", "rare", "b", "c"], ["c", "b", "=a", "UNK"]]
    model = Word2Vec(sg=sg, min_count=2, sample=0, window=1, vector_size=3)
    inspect_training(model, Corpus(sentences), tmp_path)
    keys = model.wv.index_to_key
    assert [row["word"] for row in table(tmp_path / "dictionary.tsv")] == ["c", "b", "'=a", "UNK"]
    assert (
        table(tmp_path / "disregarded.tsv")
        == table(tmp_path / "counts.tsv")[-1:]
        == [{"word": "rare", "count": "1"}]
    )
    assert (tmp_path / "ids.txt").read_text() == "3 2 1 0\n0 1 2 3\n"
    assert (tmp_path / "unknown.txt").read_text().startswith("UNK =a <UNK> b c\n")
    assert np.array_equal(fastvec.load(tmp_path / "start.txt").vectors, model.wv.vectors)
    assert not model.syn1neg.any()
    rows = [
        {name: text.lstrip("'").split() for name, text in row.items()}
        for row in table(tmp_path / "samples.tsv")
    ]
    pairs = [(keys.index(*row["centre"]), keys.index(word)) for row in rows for word in row["context"]]
    assert sorted(pairs) == sorted([(a, b) for a in range(4) for b in range(4) if abs(a - b) == 1] * 2)
    assert any(row["negatives"] for row in rows)


def test_watched_words_are_printed_and_logged(write, tmp_path, capsys):
    arguments = [
        "inspect",
        str(write(as_text(SENTENCES))),
        "--tokens",
        "-o",
        str(tmp_path / "in"),
        "--epochs",
        "2",
    ]
    assert main([*arguments, "--watch", "t0w0,=1+1"]) == 0
    assert "epoch 2  t0w0: " in capsys.readouterr().out
    assert {(row["epoch"], row["word"]) for row in table(tmp_path / "in" / "watch.tsv")} == {
        (epoch, word) for epoch in "12" for word in ("t0w0", "'=1+1")
    }
    assert main([*arguments, "--watch", "t0w00"]) == 1
    assert "Did you mean" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["tsne", "pca"])
def test_picture_has_labels_that_stay_text_and_do_not_overlap(model, tmp_path, method):
    figure = plot_words(model, tmp_path / "map.svg", highlight=AWKWARD[:3], method=method)
    texts = [
        node.text for node in ElementTree.parse(tmp_path / "map.svg").iter("{http://www.w3.org/2000/svg}text")
    ]
    assert set(AWKWARD[:3]) <= set(texts)
    assert "window=5" in " ".join(texts)
    boxes = [text.get_window_extent() for text in figure.axes[0].texts[3:]]
    assert len(boxes) > 10
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_plot_command(model, tmp_path):
    model.save(saved := str(tmp_path / "model"))
    for name, options in {
        "map.png": "--words t0w0,t1w1,$x^$",
        "loss.png": "--loss",
        "board": "--projector",
    }.items():
        assert main(["plot", saved, "-o", str(tmp_path / name), *options.split()]) == 0
    assert (tmp_path / "map.png").read_bytes()[1:4] == (tmp_path / "loss.png").read_bytes()[1:4] == b"PNG"
    assert np.array_equal(np.loadtxt(tmp_path / "board" / "vectors.tsv", np.float32), model.wv.vectors)
    words = [row["word"] for row in table(tmp_path / "board" / "metadata.tsv")]
    assert [word.strip() for word in words] == model.wv.index_to_key
    assert "=1+1" not in words


def test_page_holds_no_word_as_markup(model, tmp_path):
    plot_words(model, tmp_path / "map.html", method="pca")
    data = (tmp_path / "map.html").read_text().partition("highlighted} = ")[2].partition(";\n")[0]
    assert "<" not in data
    assert json.loads(data)["labels"] == model.wv.index_to_key


@pytest.mark.full
def test_page_in_a_browser(model, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    # Trained words of one topic can lie on the same pixel, and then hovering may show either.
    apart = np.random.default_rng(0).normal(size=model.wv.vectors.shape)
    plot_words(
        KeyedVectors.from_arrays(model.wv.index_to_key, apart), tmp_path / "map.html", highlight=AWKWARD
    )
    with sync_playwright() as playwright:
        page, trouble = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        page.goto((tmp_path / "map.html").as_uri())
        labels = page.locator(".textpoint text")
        expect(labels.first).to_be_visible()
        assert set(AWKWARD) <= set(labels.all_text_contents())

        def width():
            return np.ptp(page.evaluate("document.getElementById('map').layout.xaxis.range"))

        whole = width()
        page.fill("#search", "T3W7")
        expect(page.locator("#status")).to_have_text("1 found")
        assert (searched := width()) < whole / 2
        frame = page.locator("#map").bounding_box()
        page.mouse.move(frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2, steps=3)
        expect(page.locator(".hovertext")).to_have_text("t3w7")
        page.mouse.wheel(0, -300)
        page.wait_for_timeout(500)
        assert width() < searched
    assert not trouble


def test_untrained_vectors_are_refused(model, tmp_path):
    untrained = fastvec.Doc2Vec(Corpus(SENTENCES), dm=0, vector_size=12, epochs=1)
    for use in (
        lambda: plot_words(untrained, words=AWKWARD),
        lambda: fastvec.export_projector(untrained, tmp_path),
        lambda: fastvec.Alignment(model, untrained),
        lambda: SentenceIndex(["t0w0"], untrained),
    ):
        with pytest.raises(ValueError, match="dbow_words=1"):
            use()
