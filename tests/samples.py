"""Generated inputs whose right answers are known."""

import numpy as np

from fastvec._native.lengths import unit_rows

TOPICS, TOPIC_WORDS = 5, 12
STRAYS = 0.1


def topic_sentences(count=1500, length=10, seed=0):
    """Each sentence draws its words, named like "t3w7", from one topic, but for some strays."""
    rng = np.random.default_rng(seed)
    shape = count, length
    topics = np.where(
        rng.random(shape) < STRAYS, rng.integers(TOPICS, size=shape), np.arange(count)[:, None] % TOPICS
    )
    words = rng.integers(TOPIC_WORDS, size=shape)
    return [
        [f"t{t}w{w}" for t, w in zip(*row, strict=True)]
        for row in zip(topics.tolist(), words.tolist(), strict=True)
    ]


def as_text(sentences):
    return "".join(" ".join(sentence) + "\n" for sentence in sentences)


def purity(vectors, labels, neighbours=5):
    """The share of nearest neighbours that have a row's own label."""
    labels, unit = np.asarray(labels), unit_rows(vectors)
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -np.inf)
    return (labels[np.argsort(-cosines, axis=1)[:, :neighbours]] == labels[:, None]).mean()


def topic_purity(wv):
    return purity(wv.vectors, [key[:2] for key in wv.index_to_key])


def community_walks(communities, members, inside, outside, walks, length, seed=0):
    """Random walks on a graph in which node n belongs to community n // members."""
    rng = np.random.default_rng(seed)
    nodes = np.arange(communities * members)
    chances = np.where(nodes[:, None] // members == nodes // members, inside, outside)
    edges = np.triu(rng.random(chances.shape) < chances, 1)
    edges[nodes[:-1], nodes[1:]] = True
    edges |= edges.T
    neighbours, degrees = np.argsort(~edges, axis=1, kind="stable"), edges.sum(axis=1)
    steps = [rng.choice(nodes, walks)]
    while len(steps) < length:
        steps.append(neighbours[steps[-1], rng.integers(degrees[steps[-1]])])
    return np.stack(steps, axis=1).astype(np.int32)


def zipf_sentences(count, length, words, seed=0):
    ranks = words ** np.random.default_rng(seed).random((count, length))
    return [[f"w{rank}" for rank in row] for row in ranks.astype(int).tolist()]


class TaggedSentence(list):
    """A list of tokens that is a tagged document too, so that every model takes it."""

    def __init__(self, words, tag):
        super().__init__(words)
        self.tags = [tag]

    @property
    def words(self):
        return list(self)


def tagged(sentences, first=0):
    return [TaggedSentence(words, number) for number, words in enumerate(sentences, first)]
