"""Measures the rates behind the estimate in docs/distributed.md, and does its arithmetic.

    python -m benchmarks.cluster_estimate

Every rate is that of one core, in processor time. It takes 6 GB of memory.
"""

import time

import numpy as np
from mpi4py import MPI

import fastvec
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.training.distributed.changes import Changes
from fastvec.training.distributed.messages import Message, Span
from fastvec.training.distributed.timetable import Timetable

MACHINES, CORES = 32, 32
TOKENS, WORDS, SIZE, ALPHA = 100e9, 2_000_000, 300, 0.0125
ROUNDS, CHUNKS_PER_ROUND = 196, 16
# Assumed, in bytes a second.
NETWORK, MEMORY = 100e9 / 8, 200e9
# Writing a message reads two arrays and fills two. Applying it reads four and changes two.
MEMORY_PASSES = 10
# Assumed, for the ranks to meet and to wake their threads.
SECONDS_PER_ROUND = 0.005
# Far more than the caches hold.
MEASURED_ROWS = 200_000
MEASURED_TOKENS = 10_000_000


class EpochClock(CallbackAny2Vec):
    def __init__(self):
        self.ends = []

    def on_epoch_end(self, model):
        self.ends.append(time.process_time())


def seconds_of(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def zipf_shares():
    shares = 1 / np.arange(1, WORDS + 1)
    return shares / shares.sum()


def training_rate():
    """Tokens a second, for skip-gram on a model of the full size."""
    shares = zipf_shares()
    tokens = np.random.default_rng(0).choice(WORDS, MEASURED_TOKENS, p=shares)
    corpus = fastvec.Corpus(tokens.reshape(-1, 100))
    model = fastvec.Word2Vec(sg=1, vector_size=SIZE, workers=1)
    model.build_vocab_from_freq(dict(enumerate((TOKENS * shares).tolist())))
    # The first epoch also maps the memory and builds tables.
    clock = EpochClock()
    model.train(corpus, epochs=2, callbacks=[clock])
    return MEASURED_TOKENS / (clock.ends[1] - clock.ends[0])


def merging_rates(threads):
    """Bytes a second: of writing and applying a message, and of MPI's adding two."""
    rng = np.random.default_rng(0)
    matrix = rng.random((MEASURED_ROWS, SIZE), np.float32)
    changes = Changes(matrix, np.arange(MEASURED_ROWS))
    changes.agree(0, MEASURED_ROWS)
    spans = [Span(changes, range(MEASURED_ROWS), np.full(SIZE, SIZE**-0.5, np.float32))]
    message = Message(threads)
    merging, adding = [], []
    for _ in range(5):
        matrix += 0.01
        writing = seconds_of(message.write, spans)
        adding.append(seconds_of(MPI.SUM.Reduce_local, matrix.ravel(), message.total[: matrix.size]))
        merging.append(writing + seconds_of(message.apply))
    return message.total.nbytes / np.median(merging), matrix.nbytes / np.median(adding)


def timetable():
    touches = TOKENS * zipf_shares()
    return Timetable(
        touches, touches > 0, MACHINES, ROUNDS, TOKENS / MACHINES / CORES, ALPHA, may_be_late=True
    )


def exchanged_bytes(table):
    """What a rank exchanges in an epoch, and how much of that while training waits."""
    urgent = sum(len(due.places) for stage in range(ROUNDS - 1) for due in table.due(stage) if due.is_urgent)
    two_matrices = 2 * 4 * (SIZE + 2)
    return table.exchanges * two_matrices, (urgent + WORDS) * two_matrices


def main():
    training = training_rate()
    merging, adding = merging_rates(threads=2)
    exchanged, urgent = exchanged_bytes(timetable())
    print(f"training {training / 1e6:.2f} million tokens/s")
    print(f"merging {merging / 1e9:.1f} GB/s, adding {adding / 1e9:.1f} GB/s")
    print(f"exchanged {exchanged / 1e9:.0f} GB, of which {urgent / 1e9:.0f} GB while training waits")

    alone = TOKENS / CORES / training
    all_reduce = 2 / NETWORK + 1 / adding
    merge = max(1 / (CORES * merging), MEMORY_PASSES / MEMORY)
    others = exchanged - urgent
    meanwhile = others * all_reduce
    parts = {
        "training": max(alone / MACHINES + meanwhile / CORES, meanwhile),
        "waiting for the last chunks": alone / MACHINES / CHUNKS_PER_ROUND,
        "merging the busiest rows": urgent * merge,
        "their all-reduce, while the others are merged": max(urgent * all_reduce, others * merge),
        "planning": 2 * seconds_of(timetable),
        "meeting": ROUNDS * SECONDS_PER_ROUND,
    }
    for name, seconds in parts.items():
        print(f"{name}: {seconds:.1f} s")
    print(f"merging the others: {others * merge:.1f} s")
    print(f"all-reduce during training: {meanwhile:.1f} s")
    total = sum(parts.values())
    print(f"{total:.0f} s, against {alone:.0f} s on one machine: {alone / total:.1f} times")


if __name__ == "__main__":
    main()
