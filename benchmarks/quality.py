"""Scores vectors with NumPy and scikit-learn alone, so that fastvec does not judge itself.

Scores are out of 100. Vectors are anything with `index_to_key` and `vectors`, the commonest key first.
"""

import lzma
import re
from collections import defaultdict
from functools import cache
from itertools import batched

import numpy as np
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize

ANALOGY_WORDS = 30_000
# A set of which fewer pairs are known gives no score.
FEWEST_PAIRS = 20
SPLITS = 5
RECOMMENDATIONS = 10
# The weight of an item in a user's history, relative to the next one.
DECAY = 0.6
LABEL = "__label__"


@cache
def fields_of(path):
    return [line.split() for line in path.read_text(encoding="utf-8").lower().splitlines()]


def numbered(keys):
    return {key: row for row, key in enumerate(keys)}


def analogy_score(vectors, path):
    """The accuracy on the questions whose four words are all common."""
    rows = numbered(vectors.index_to_key[:ANALOGY_WORDS])
    unit = normalize(vectors.vectors[:ANALOGY_WORDS])
    questions = [[rows[word] for word in line] for line in fields_of(path) if rows.keys() >= set(line)]
    right = 0
    for batch in map(np.array, batched(questions, 1000, strict=False)):
        cosines = (unit[batch[:, 1]] + unit[batch[:, 2]] - unit[batch[:, 0]]) @ unit.T
        cosines[np.arange(len(batch))[:, None], batch[:, :3]] = -np.inf
        right += np.count_nonzero(cosines.argmax(axis=1) == batch[:, 3])
    return 100 * right / max(len(questions), 1)


def pairs_score(vectors, path):
    """Spearman's correlation between cosines and ratings, over the pairs whose words are known."""
    rows = numbered(vectors.index_to_key)
    known = [line for line in fields_of(path) if line[0] in rows and line[1] in rows]
    if len(known) < FEWEST_PAIRS:
        return np.nan
    left, right = (normalize(vectors.vectors[[rows[line[side]] for line in known]]) for side in (0, 1))
    return 100 * spearmanr((left * right).sum(axis=1), [float(line[2]) for line in known]).statistic


def word_scores(vectors, folder):
    """The score on each set of a folder, and their mean under "score"."""
    scores = {path.stem: pairs_score(vectors, path) for path in sorted(folder.glob("*.tsv"))}
    scores["analogy"] = analogy_score(vectors, folder / "questions-words.txt")
    return scores | {"score": np.nanmean(list(scores.values()))}


def mean_score(vectors, folder):
    return float(word_scores(vectors, folder)["score"])


def node_score(vectors, path):
    """Micro-F1 as in DeepWalk: learn labels from half of the nodes, and name as many as each other has."""
    labels = defaultdict(list)
    for node, label in fields_of(path):
        labels[node].append(label)
    rows = numbered(vectors.index_to_key)
    nodes = [node for node in labels if node in rows]
    features = vectors.vectors[[rows[node] for node in nodes]]
    truth = MultiLabelBinarizer().fit_transform([labels[node] for node in nodes]).astype(bool)
    scores = []
    for split in range(SPLITS):
        learning = np.random.default_rng(split).random(len(nodes)) < 0.5
        classifier = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky"))
        odds = classifier.fit(features[learning], truth[learning]).decision_function(features[~learning])
        wanted = truth[~learning]
        named = np.argsort(np.argsort(-odds)) < wanted.sum(axis=1, keepdims=True)
        # As many are named as are wanted, so precision, recall and F1 are one number.
        scores.append((named & wanted).sum() / wanted.sum())
    return 100 * np.mean(scores)


def hit_rate(model, histories):
    """How often a history's last item is recommended, by the earlier inputs against all outputs."""
    rows = numbered(model.wv.index_to_key)
    hits = 0
    for batch in batched(histories, 1000, strict=False):
        earlier = [[rows[item] for item in history[:-1]] for history in batch]
        tastes = [DECAY ** np.arange(len(seen))[::-1] @ model.wv.vectors[seen] for seen in earlier]
        appeals = np.array(tastes, np.float32) @ model.syn1neg.T
        for history, seen, appeal in zip(batch, earlier, appeals, strict=True):
            appeal[seen] = -np.inf
            if history[-1] in rows:
                hits += np.count_nonzero(appeal >= appeal[rows[history[-1]]]) <= RECOMMENDATIONS
    return 100 * hits / len(histories)


def tagged_texts(path):
    """The labels and the lower-cased words of each line of a compressed file in fastText's format."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        lines = [line.split() for line in file]
    labels = [[word for word in line if word.startswith(LABEL)] for line in lines]
    texts = [" ".join(word for word in line if not word.startswith(LABEL)) for line in lines]
    return labels, [re.findall(r"\w+", text.lower()) for text in texts]


def tagging_score(vectors, training, test):
    """Precision at 1 of a linear classifier on each text's mean unit vector. Takes two `tagged_texts`."""
    rows = numbered(vectors.index_to_key)
    unit = normalize(vectors.vectors)

    def means(texts):
        return normalize([unit[[rows[word] for word in text if word in rows]].sum(axis=0) for text in texts])

    binarizer = MultiLabelBinarizer()
    classifier = Ridge(alpha=0.1).fit(means(training[1]), binarizer.fit_transform(training[0]))
    best = binarizer.classes_[classifier.predict(means(test[1])).argmax(axis=1)]
    return 100 * np.mean([label in labels for label, labels in zip(best, test[0], strict=True)])
