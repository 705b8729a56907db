"""Evaluation sets, in the layouts of the published ones, with words and ratings made up here."""

import pytest
from gensim.test.utils import datapath

from fastvec.formats.questions import has_analogies, read_analogies, read_pairs

PAIRS = [("ant", "bee", 7.5), ("cow", "hen", 3.0), ("fox", "owl", 0.25)]
QUESTIONS = [["good", "better", "rough", "rougher"], ["ant", "ants", "bee", "bees"]]


def table(row, header=None):
    rows = [
        row.format(
            id=index, a=a, b=b, r=rating, low=rating - 1, high=rating + 1, comma=str(rating).replace(".", ",")
        )
        for index, (a, b, rating) in enumerate(PAIRS)
    ]
    return "\n".join([header, *rows] if header else rows) + "\n"


LAYOUTS = {
    "plain": table("{a}\t{b}\t{r}"),
    "SimLex-999": table(
        "{a}\t{b}\tN\t{r}\t2.72\t2.81\t2\t7.25\t1\t0.41",
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\tconc(w2)\tconcQ\tAssoc(USF)\tSimAssoc333\tSD(SimLex)",
    ),
    "WordSim-353": table("{a},{b},{r}", "Word 1,Word 2,Human (mean)"),
    "WordSim-353 judges csv": table("{a},{b},{r},9,6,8", "Word 1,Word 2,Human (mean),1,2,3"),
    "WordSim-353 judges tab": table("{a}\t{b}\t{r}\t9\t6\t8", "Word 1\tWord 2\tHuman (mean)\t1\t2\t3"),
    "WordSim-353 agreed": table("t\t{a}\t{b}\t{r}", "# t = topically related"),
    "MEN natural": table("{a} {b} {r:f}"),
    "MEN lemmas": table("{a}-n {b}-j {r:f}"),
    "Rare Words": table("{a}\t{b}\t{r}\t7\t7\t6"),
    "SimVerb-3500": table("{a}\t{b}\tV\t{r}\tSYNONYMS"),
    "MTurk": table("{a},{b},{r}"),
    "SCWS": table('{id}\t{a}\tn\t{b}\tv\tthe " <b> {a} </b> , 3 ran\ta <b> {b} </b> sat\t{r}\t1\t9'),
    "HyperLex": table(
        "{a} {b} N hyp-1 {r} 9.2 0.5 5 6 6", "WORD1 WORD2 POS TYPE AVG_SCORE AVG_SCORE_0_10 STD SCORES.."
    ),
    "mean last": table("{a},{b},1,9,{r}", "Word1,Word2,1,2,Average Score"),
    "mean last, unnamed": table("{a},{b},{low},{high},{r}"),
    "no mean": table("{id},{a},{b},nouns,{low},{high}", "ID,Word 1,Word 2,PoS,Annotator 1,Annotator 2"),
    "pandas": table("{id},{a},{b},{r}", ",left,right,similarity"),
    "spreadsheet": table('"{a}";"{b}";{comma};;', "My ratings;;;;\n;;;;\nfirst;second;rating;;"),
    "aligned": table("{a}\t\t{b}\t{r}"),
    "spaces in the header": table("{a} {b} {r}", "Word 1 Word 2 Human (mean)"),
    "rating first": table("{r}\t{a}\t{b}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pairs(write, layout):
    path = write(LAYOUTS[layout])
    assert not has_analogies(path, "utf-8")
    assert read_pairs(path, "\t", "utf-8") == PAIRS


def test_odd_words(write):
    path = write('ice cream\t"\t5\n:\t;\t4\n1990\ta, b\t3\n')
    assert not has_analogies(path, "utf-8")
    assert read_pairs(path, "\t", "utf-8") == [("ice cream", '"', 5), (":", ";", 4), ("1990", "a, b", 3)]
    assert read_pairs(write("17 4 0.5\n4 9 1\n"), "\t", "utf-8") == [("17", "4", 0.5), ("4", "9", 1)]
    assert read_pairs(write("a||b||2\n"), "||", "utf-8") == [("a", "b", 2)]


def test_parts_of_speech_stay_for_vectors_that_have_them(write):
    pairs = read_pairs(write(LAYOUTS["MEN lemmas"]), "\t", "utf-8", keys={"ant-n"})
    assert pairs[0] == ("ant-n", "bee-j", 7.5)


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    "bad",
    [
        "elk\tyak",
        "elk\tyak\t",
        "elk\tyak\tnan",
        "elk\tyak\t7.x",
        "elk\tyak\tabout 7",
        "elk\tyak\t#DIV/0!",
        "elk\t\t5",
        "elk\tyak\t7\t5",
        "elk yak 5",
    ],
)
def test_malformed_pair_is_named(write, place, bad):
    lines = LAYOUTS["plain"].splitlines()
    lines.insert(place, bad)
    with pytest.raises(ValueError, match=f"line {place + 1} of .*elk"):
        read_pairs(write("\n".join(lines)), "\t", "utf-8")


def test_missing_mean_is_not_taken_from_a_judge(write):
    with pytest.raises(ValueError, match="line 4 of"):
        read_pairs(write(LAYOUTS["Rare Words"] + "elk\tyak\t\t7\t7\t6\n"), "\t", "utf-8")


def test_part_of_speech_is_not_taken_for_a_missing_word(write):
    with pytest.raises(ValueError, match="line 2 of"):
        read_pairs(write(table("{b}\tN\t{r}\t2.7", "word2\tPOS\tSimLex999\tconc")), "\t", "utf-8")


def test_unclear_rating_is_refused(write):
    with pytest.raises(ValueError, match="unclear which is the rating"):
        read_pairs(write(table("{a},{b},{comma}")), "\t", "utf-8")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (": one\ngood better rough rougher\n# note\n:two\nant ants bee bees\n", ["one", "two"]),
        ("good better rough rougher\nant\tants\tbee\tbees\n", [""]),
        ("word1,word2,word3,target\ngood,better,rough,rougher\nant, ants, bee, bees\n", [""]),
        ("good better rough JJ_JJR rougher\nNN_NNS ant ants bee bees\n", ["JJ_JJR", "NN_NNS"]),
    ],
)
def test_analogies(write, text, names):
    path = write(text)
    assert has_analogies(path, "utf-8")
    sections = read_analogies(path, "utf-8")
    assert [section.name for section in sections] == names
    assert [question for section in sections for question in section.questions] == QUESTIONS


def test_microsofts_two_files(write):
    path = write("good better rough\nant ants bee\n", "word_relationship.questions")
    with pytest.raises(ValueError, match=r"\.answers file"):
        read_analogies(path, "utf-8")
    write("JJ_JJR rougher\nNN_NNS bees\n", "word_relationship.answers")
    assert has_analogies(path, "utf-8")
    assert read_analogies(path, "utf-8") == [("JJ_JJR", QUESTIONS[:1]), ("NN_NNS", QUESTIONS[1:])]


def test_malformed_question_is_named(write):
    with pytest.raises(ValueError, match=r"line 3 of .* is not four words: 'ant ants bee'"):
        read_analogies(write(": one\na b c d\nant ants bee\n"), "utf-8")


def test_gensims_copies_load_whole():
    assert len(read_pairs(datapath("wordsim353.tsv"), "\t", "utf-8")) == 353
    assert len(read_pairs(datapath("simlex999.txt"), "\t", "utf-8")) == 999
    sections = read_analogies(datapath("questions-words.txt"), "utf-8")
    assert (len(sections), sum(len(section.questions) for section in sections)) == (14, 19544)
