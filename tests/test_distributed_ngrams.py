"""Ranks keep the same table of n-grams, whichever form each has it in."""

import subprocess
import sys
from pathlib import Path

from tests.samples import as_text, topic_sentences

SCRIPT = """
import numpy as np, fastvec
from mpi4py.MPI import COMM_WORLD as world
from fastvec.formats import native
from fastvec.models.callbacks import CallbackAny2Vec

small = dict(corpus_file="input.txt", vector_size=8, bucket=5000, sample=0, epochs=3, workers=1)
small["distributed"] = True
ASKED = ["t0w0", "t1w1", "unseen"]

def agreed(model):
    vectors = model.wv[ASKED]
    assert np.array_equal(vectors, world.bcast(vectors))
    return vectors

class FirstRankReads(CallbackAny2Vec):
    def on_epoch_end(self, model):
        if model.rank == 0:
            model.wv.vectors_ngrams.sum()

class KeepsFirstEpoch(CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if model.rank == 0 and len(model.loss_history) == 1:
            with open("run", "rb") as file:
                saved = native.read(file, "run", None)
            native.save("compact", saved)
            fields = saved.fields["wv"].fields
            fields["vectors_ngrams"] = fastvec.load("run").wv.vectors_ngrams
            del fields["ngram_rows"], fields["ngram_buckets"], fields["ngram_seed"]
            native.save("full", saved)

plain = agreed(fastvec.FastText(**small))
np.testing.assert_allclose(agreed(fastvec.FastText(**small, callbacks=[FirstRankReads()])), plain, atol=1e-4)

unbroken = agreed(fastvec.FastText(**small, seed=None, checkpoint="run", callbacks=[KeepsFirstEpoch()]))
for checkpoint in "compact", "full":
    resumed = fastvec.FastText(**small, seed=None, checkpoint=checkpoint, resume=True)
    assert resumed.resumed_epochs == 1
    np.testing.assert_allclose(agreed(resumed), unbroken, atol=1e-4)
"""


def test_one_rank_reads_the_full_table_or_resumes_from_one(write, tmp_path):
    write(as_text(topic_sentences(2000)))
    command = [Path(sys.executable).with_name("mpiexec"), "-n", "2", sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
