import json
import pickle
import textwrap
import tracemalloc
import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastvec
from fastvec import Preprocessing, Prose, Word2Vec
from fastvec.cli import main
from fastvec.corpus import sources, text_files
from fastvec.corpus.text import sentences, tokenizing
from fastvec.corpus.text.prose import texts_of
from fastvec.formats.saveable import as_saved, restored

PARAGRAPH = (
    "Mr. Woodhouse had two daughters, and they loved Miss Taylor. “Poor Miss Taylor! I wish she were "
    "here again. What a pity!” said he. The _whale_, the Whale; the whale."
)
SENTENCES = [
    "Mr. Woodhouse had two daughters, and they loved Miss Taylor.",
    "“Poor Miss Taylor!",
    "I wish she were here again.",
    "What a pity!” said he.",
    "The _whale_, the Whale; the whale.",
]
BOOK = "\n\n".join([textwrap.fill(PARAGRAPH, 50)] * 8)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don\u2019t say 'don't'--it's well-known", "don't say don't it's well known"),
        (unicodedata.normalize("NFD", "Café naïve Ångström"), "café naïve ångström"),
        ("Привет, МИР! Ёж.", "привет мир ёж"),
        ("नमस्ते दुनिया। हिन्दी", "नमस्ते दुनिया हिन्दी"),
        ("ΟΔΟΣ, \ufb01sh co\u00adop", "οδος fish coop"),
        ("3.14, 1,000 and 2. x_y _z_ a,b v2", "3.14 1,000 and 2 x_y z a b v2"),
        ("می\u200cخواهم 👩\u200d👩\ufe0f ok\u200bgo", "می\u200cخواهم ok go"),
        ("北京abc大学 한국어", "北 京 abc 大 学 한국어"),
    ],
)
def test_words_of_any_script(text, tokens):
    assert Preprocessing()(text) == Prose([text], sentences=False)[0] == tokens.split()


@given(st.lists(st.text(st.characters() | st.sampled_from("a1 '._\n\u0301"))))
def test_no_letter_is_lost_and_texts_stay_apart(texts):
    reader, corpus = Preprocessing(), Prose(texts, sentences=False)
    assert list(corpus) == list(map(reader, texts))
    for text in texts:
        assert list(filter(str.isalpha, "".join(reader._words(text)))) == list(filter(str.isalpha, text))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_hard_wrapped_prose_keeps_its_sentences(write, newline):
    assert list(texts_of(write(f"CHAPTER I\n\n{BOOK}".replace("\n", newline)), None, True, "en")) == [
        "CHAPTER I",
        *SENTENCES * 8,
    ]


def test_an_endless_paragraph_gives_the_same_sentences(monkeypatch):
    monkeypatch.setattr(sentences, "CHARACTERS_AT_ONCE", 300)
    assert list(texts_of([" ".join([PARAGRAPH] * 30)], None, True, "en")) == SENTENCES * 30


def test_steps_and_languages():
    assert Preprocessing(stop_words=True, stem=True)("The man\u2019s daughters weren\u2019t running") == [
        "man",
        "daughter",
        "run",
    ]
    assert Preprocessing(lemmatize=True, stop_words=["THE"])("The mice were running") == [
        "mouse",
        "be",
        "run",
    ]
    assert Preprocessing("ru", stop_words=True, stem=True)("и книгами") == ["книг"]
    assert Preprocessing("tr")("ISPARTA İzmir") == ["\u0131sparta", "izmir"]
    for options in {"stem": True}, {"stop_words": True}, {"lemmatize": True}:
        with pytest.raises(ValueError, match="xx"):
            Preprocessing("xx", **options)


def test_each_distinct_word_is_respelled_once(monkeypatch):
    reader, seen = Preprocessing(), []
    monkeypatch.setattr(Preprocessing, "respell", lambda self, words: seen.extend(words) or words)
    Prose(["a b a"] * 50, sentences=False, preprocessing=reader)
    assert seen.count("b") == 1


def test_vectors_remember_the_steps_through_saving(write, tmp_path):
    model = Word2Vec(Prose(write(BOOK), stop_words=True, stem=True, phrases=True), min_count=1, sample=0)
    model.save(tmp_path / "model")
    for wv in model.wv, fastvec.load(tmp_path / "model").wv, pickle.loads(pickle.dumps(model)).wv:
        assert wv.get_index("Mr. Woodhouse") == wv.key_to_index["mr_woodhous"]
        assert wv.most_similar("Whales") == wv.most_similar("whale")
        assert "the" not in wv
        assert Prose(["Loved Miss Taylor"], preprocessing=wv.preprocessing)[0] == wv.preprocessing(
            "Loved Miss Taylor"
        )


def test_a_tokenizer_plugs_in_and_is_asked_for_again(tmp_path):
    def pairs(text):
        return [text[at : at + 2] for at in range(0, len(text), 2)]

    corpus = Prose(["北京大学。", "大学北京。"], language="zh", tokenizer=pairs)
    assert list(corpus) == [["北京", "大学"], ["大学", "北京"]]
    Word2Vec(corpus, min_count=1, sample=0).save(tmp_path / "model")
    wv = fastvec.load(tmp_path / "model").wv
    assert "北京" in wv
    with pytest.raises(ValueError, match="tokenizer = function"):
        wv.preprocessing("北京")


ROWS = ['Hello, "big" world', "", "two\nlines é"]
TABLES = {
    "plain.csv": 'id,text\n1,"Hello, ""big"" world"\n2,\n3,"two\nlines é"\n',
    "excel.csv": '\ufeffsep=;\r\nMy title\r\n\r\nid; Text \r\n1;"Hello, ""big"" world"\r\n2;\r\n\r\n3;"two\r\nlines é"',
    "tabs.tsv": 'text\tid\nHello, "big" world\t1\n\t2\n"two\nlines é"\t3\n',
    "lines.jsonl": "\n\n".join(json.dumps({"text": row or None}) for row in ROWS),
    "array.json": json.dumps([{"text": row} for row in ROWS], indent=1),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_column_of_any_table(write, name):
    assert list(texts_of(write(TABLES[name], name), "text", False, "en")) == ROWS
    with pytest.raises(ValueError, match="--column"):
        Prose(write(TABLES[name], name))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,body\n1,x\n", "no column 'text'. It has 'id', 'body'"),
        ("a.csv", "id,text\n1,x\n2,red, green\n", "line 3 .* 3 fields"),
        ("a.csv", 'id,text\n1,"open\n2,x\n', "line 2 "),
        ("a.csv", "text,text\n", "2 columns"),
        ("a.jsonl", '{"text": "x"}\n{"text": "y\n', "not JSON at line 2"),
        ("a.jsonl", '{"text": "x"}\n{"body": "y"}\n', "line 2 .* no column"),
    ],
)
def test_a_broken_table_names_the_place(write, name, content, cause):
    with pytest.raises(ValueError, match=cause):
        Prose(write(content, name), column="text")


@pytest.mark.parametrize(
    ("text", "options", "kept", "absent"),
    [
        (BOOK, "", "whale", "Whale;"),
        (BOOK, "--tokens", "Whale;", "whale"),
        (BOOK, "--stem", "daughter", "daughters"),
        (
            "Mr. Smith , a C++ coder , saw New_York and the big old Whale at sea today once more and was glad of it , as we all know he often is , you see .\n"
            * 9,
            "",
            "C++",
            "c",
        ),
        ("SKU-1 SKU-2 sku-1 u.s. 3.5\n" * 9, "", "SKU-1", "sku"),
        (BOOK.lower(), "--prose", "whale", "whale."),
    ],
)
def test_command_tells_prose_from_tokens(write, tmp_path, text, options, kept, absent):
    assert main(["train", str(write(text)), "-o", str(tmp_path / "model"), *options.split()]) == 0
    keys = fastvec.load(tmp_path / "model").wv.key_to_index
    assert kept in keys
    assert absent not in keys


@pytest.mark.parametrize(
    "text", [BOOK.lower(), BOOK.replace("Miss T", "Miss_T"), "他说\uff0c今天很好。我们走吧。\n" * 9]
)
def test_command_asks_where_it_cannot_tell(write, tmp_path, capsys, text):
    assert main(["train", str(write(text)), "-o", str(tmp_path / "model")]) == 1
    assert "--prose" in capsys.readouterr().err


def test_keys_in_a_batch_and_the_same_steps():
    reader = Preprocessing(stem=True, stop_words=True)
    assert reader.keys_for(["Daughters", "the", "", "Miss Taylor"]) == ["daughter", "", "", "miss_taylor"]
    assert reader.keys_for([]) == []
    assert reader.spells_like(Prose([BOOK], stem=True, stop_words=True, phrases=1).preprocessing)
    assert not reader.spells_like(Preprocessing(stem=True))
    assert not reader.spells_like(None)


def test_only_the_phrases_behind_the_keys_are_kept():
    reader = Prose([f"a{n} red fox b{n} old hen" for n in range(20)], phrases=1).preprocessing
    assert reader.restricted_to(["red_fox", "the_old_hen"]) is reader
    assert reader.restricted_to(["big_red_fox", "old", 7])("red fox old hen") == ["red_fox", "old", "hen"]
    assert reader("old hen") == ["old_hen"]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ['The "big" dog ran home.', "It rained all day.", 'A "small" cat left.', "We slept."]),
        ("en", ['He said "go."', "She went.", '"Why?" he asked.', '"Because."']),
        (
            "en",
            ["The 'big' dogs' bowl fell.", 'It is 5" wide.', 'Mine is 6" wide.', "A ``small'' one isn't."],
        ),
        (
            "de",
            [
                "„Halt!“ rief er.",
                "„Es regnet.",
                "Wir bleiben.“",
                "Der »alte« Hund schlief.",
                "Das »neue« Haus stand.",
            ],
        ),
        ("fr", ["Il dit « Bonjour.", "Tout va bien. »", "Elle rit."]),
        ("en", ["Half \ud83d of an emoji.", "It goes on."]),
    ],
)
def test_quotes_neither_hide_nor_make_sentence_ends(language, expected):
    assert list(texts_of([" ".join(expected)], None, True, language)) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["Fox seen in town", "Council votes on the new harbour bridge", "Rain again?", "Hen wins prize"]
        * 100,
        [f"Post number {n} about the red fox" for n in range(400)],
        [f"post number {n} about the red fox" for n in range(400)],
        ["so tired today", "anyone up for lunch at the new place by the river", "lol", "see you all soon!"]
        * 100,
        ["First title", "Second title"],
        ["how to boil an egg", "why is my rice wet?", "best pan for fish?"],
        ["今天天气很好", "我们一起去公园散步然后吃饭", "好"] * 9,
        ["A title", "Its paragraph is one line" + " that goes on" * 20 + ".", "Another title"],
    ],
)
def test_texts_that_stand_one_to_a_line_stay_apart(write, lines):
    for source in write("\n".join(lines)), ["\n".join(lines)]:
        assert list(texts_of(source, None, True, "en")) == lines


@pytest.mark.parametrize("width", [30, 72, 120])
def test_wrapped_text_needs_no_empty_lines(write, width):
    text = textwrap.fill(" ".join([PARAGRAPH] * 300), width)
    assert list(texts_of(write(text), None, True, "en")) == SENTENCES * 300


def test_a_sentence_that_was_broken_by_hand_is_joined():
    text = "The fox\njumped over the old wall and\nran."
    assert list(texts_of([text], None, True, "en")) == [text.replace("\n", " ")]


@pytest.mark.parametrize("split", [True, False])
def test_a_long_line_is_read_in_parts(write, monkeypatch, split):
    text = " ".join([PARAGRAPH] * 12_000)
    path = write(f"Before\n{text}\nAfter")
    expected = Prose(["Before", text, "After"], sentences=split).fingerprint()
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 10_000)
    monkeypatch.setattr(tokenizing, "BLOCK_CHARACTERS", 5_000)
    monkeypatch.setattr(sources, "DERIVED_TOKENS", 5_000)
    tracemalloc.start()
    try:
        corpus = Prose(path, sentences=split, workers=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert corpus.fingerprint() == expected
    assert peak < 3 * corpus.ids.nbytes + 6 * corpus.offsets.nbytes + 500_000


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "L'école d\u2019un ami qu'il aime jusqu'à aujourd'hui", "école ami aime aujourd'hui"),
        ("it", "Dell'arte un'amica d'oro", "arte amica oro"),
    ],
)
def test_elided_words_are_stop_words_too(language, text, tokens):
    corpus = Prose([text], language=language, stop_words=True)
    assert corpus[0] == corpus.preprocessing(text) == tokens.split()


def test_elision_in_queries_and_in_files_from_before_it():
    reader = Preprocessing("fr")
    assert Preprocessing("ca")("L'home") == ["l", "home"]
    assert reader.keys_for(["L'école", "coup d'état"]) == ["école", "coup_d_état"]
    saved = as_saved(reader)
    assert restored(saved)("l'école") == ["l", "école"]
    del saved.fields["elisions"]
    assert restored(saved).key_for("L'école") == "l'école"


def test_tatweel_is_no_part_of_a_word():
    assert Preprocessing("ar")("كتـــاب ـــ كتاب") == ["كتاب", "كتاب"]
    saved = as_saved(Preprocessing("ar"))
    assert restored(saved)("كتـاب") == ["كتاب"]
    del saved.fields["drops_tatweel"]
    assert restored(saved)("كتـاب") == ["كتـاب"]


@pytest.mark.parametrize("language", ["no", "nb", "nn"])
def test_any_code_for_norwegian_serves_every_step(language):
    for step in "stem", "lemmatize":
        assert Preprocessing(language, stop_words=True, **{step: True})("og bilen") == ["bil"]


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        (
            "a.tsv",
            'id\ttext\n1\t"so it began\n2\tthe hen sat\n3\tso it ended"\n',
            ['"so it began', "the hen sat", 'so it ended"'],
        ),
        ("a.tsv", 'id\ttext\n1\t"Stop" said the hen\n2\t"open', ['"Stop" said the hen', '"open']),
        ("a.tsv", 'id\ttext\n1\t"say ""hi""\n\nnow"\n2\t"a\tb"', ['say "hi"\n\nnow', "a\tb"]),
        ("a.tsv", 'text\tid\n"open\t1\nshut"\t2\n\t\n', ['"open', 'shut"', ""]),
        ("a.tsv", 'text\n"Stop" said, the hen\n', ['"Stop" said, the hen']),
        ("a.csv", "id,text\n1,a\n,\nid,text\n\n4,b\n", ["a", "", "text", "b"]),
        ("a.csv", 'text\na, b\n\n""\ntext\nc\n\n', ["a, b", "", "", "text", "c"]),
        ("a.jsonl", '{"text": "a \\ud83d b \\ud83d\\ude00"}\n{"text": NaN}', ["a \ufffd b 😀", ""]),
    ],
)
def test_row_n_is_text_n(write, name, content, rows):
    assert list(texts_of(write(content, name), "text", False, "en")) == rows


@given(
    st.lists(
        st.text('ab ,"\n', max_size=6).map(lambda text: f"<{text.replace(' ', '_')}>"), min_size=1, max_size=5
    )
)
def test_tables_that_pandas_writes_read_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "table.txt"
    frame = pd.DataFrame({"id": 1, "text": texts, "label": 2})
    for separator in ",\t":
        for columns in ["id", "text"], ["text", "id"], ["id", "text", "label"]:
            frame[columns].to_csv(path, sep=separator, index=False)
            assert list(texts_of(path, "text", False, "en")) == texts


def test_a_table_in_memory_gives_its_texts_or_an_error(write):
    frame = pd.DataFrame({"id": ["a", "b"], "text": ["Red fox", "Hen"]})
    for corpus in Prose(frame[["text"]]), Prose(frame[["text"]].values), Prose(frame, column="text"):
        assert list(corpus) == [["red", "fox"], ["hen"]]
    for source in frame, frame.values, {"a": "Red fox"}, b"Red fox", [str(write("Red fox"))]:
        with pytest.raises(TypeError):
            Prose(source)


def test_markup_is_not_taken_for_prose(write):
    with pytest.raises(ValueError, match="XML or HTML"):
        Prose(write("<!DOCTYPE html>\n<p>Red fox.</p>"))


def test_steps_refuse_one_str_where_words_are_meant():
    reader = Preprocessing()
    for call in reader.respell, reader.keys_for:
        with pytest.raises(TypeError, match="not one string"):
            call("fox")
