"""Real MPI jobs."""

import gzip
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, TextFiles
from fastvec.corpus import text_files as text_module
from fastvec.corpus.shares import share_of
from tests.samples import as_text, topic_purity, topic_sentences

SENTENCES = topic_sentences(6000)
PRELUDE = """
import sys, numpy as np, fastvec
from mpi4py.MPI import COMM_WORLD as world
from fastvec.models.runs import Run
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.training.glove import tiles
tiles.TILE_PAIRS = 100
small = dict(corpus_file="input.txt", vector_size=16, sample=0, workers=1, distributed=True)
"""


@pytest.fixture
def launch(write, tmp_path):
    write(as_text(SENTENCES))

    def launch(*arguments, ranks=2):
        command = [Path(sys.executable).with_name("mpiexec"), "-n", str(ranks), sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)

    return launch


@pytest.mark.parametrize("parts", [2, 3, 7])
def test_shares_make_up_the_whole(write, monkeypatch, parts):
    text = as_text(SENTENCES[:300])
    files = TextFiles(
        [
            write(text, "a"),
            write("", "b"),
            write(text.replace("\n", "\r\n"), "c"),
            write(gzip.compress(b"x y"), "d.gz"),
        ]
    )
    for source in files, SENTENCES, np.arange(900).reshape(-1, 3):
        shares = [Corpus(share_of(source, part, parts)) for part in range(parts)]
        assert [sentence for share in shares for sentence in share] == list(Corpus(source))
        assert max(map(len, shares)) < 1.1 * min(map(len, shares))
    monkeypatch.setattr(text_module, "BLOCK_BYTES", 500)
    unbroken = [
        write(text.encode("utf-16"), "e"),
        write(text.replace("\n", " "), "f"),
        write(gzip.compress(text.encode()), "g.gz"),
    ]
    for source in *map(TextFiles, unbroken), Corpus(SENTENCES[:300]):
        shares = [Corpus(share_of(source, part, parts)) for part in range(parts)]
        assert sum((Counter(share.word_counts.as_dict()) for share in shares), Counter()) == Counter(
            text.split()
        )
        assert all(share.token_count for share in shares)


@pytest.mark.parametrize("model", ["word2vec", "fasttext --bucket 999", "glove", "doc2vec"])
def test_command_agrees_on_the_vocabulary_and_learns(launch, tmp_path, model):
    done = launch(*f"-m fastvec train input.txt --distributed -o out --sample 0 --model {model}".split())
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Wrote") == 1
    trained, alone = fastvec.load(tmp_path / "out"), fastvec.Word2Vec(SENTENCES, epochs=1)
    assert trained.wv.index_to_key == alone.wv.index_to_key
    assert np.array_equal(trained.wv.expandos["count"], alone.wv.expandos["count"])
    assert trained.corpus_total_words == 60_000
    assert topic_purity(trained.wv) > 0.98


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_end_with_the_same_weights_and_one_processs_loss(launch, ranks):
    script = """
for cls, options in (fastvec.Word2Vec, dict(sg=1, hs=1)), (fastvec.GloVe, {}), (fastvec.GloVe, dict(symmetric=0)):
    model, alone = cls(**small, **options), cls(**small | options | dict(distributed=False))
    for array in model.weights.trainable_arrays():
        assert np.array_equal(array, world.bcast(array))
    assert abs(model.loss_history[-1] / alone.loss_history[-1] - 1) < 0.25, (model.loss_history, alone.loss_history)
    assert model.train(corpus_file="input.txt", epochs=1) == alone.train(corpus_file="input.txt", epochs=1)
stepwise, whole = (fastvec.Word2Vec(distributed=ranks) for ranks in (True, False))
assert stepwise.scan_vocab(corpus_file="input.txt") == whole.scan_vocab(corpus_file="input.txt")
assert stepwise.raw_vocab == whole.raw_vocab
"""
    done = launch("-c", PRELUDE + script, ranks=ranks)
    assert done.returncode == 0, done.stderr


def test_rows_that_travel_during_a_round_change_no_bit_with_timing(launch):
    script = """
import time
from fastvec.training import driver
from fastvec.training.distributed import merging, timetable
timetable.TOUCHES_APART_IF_LATE = 40
run_epoch = driver.Driver.run_epoch
driver.Driver.run_epoch = lambda self, plan, deadline=None: run_epoch(self, plan._replace(overlap=1), deadline)
small["workers"] = 2
send, sent = merging.Merger.send, []
def counting(self):
    sent.append(self._unsent)
    send(self)
merging.Merger.send = counting
quick = fastvec.Word2Vec(**small, sg=1, epochs=3)
assert any(sent)
def late(self):
    time.sleep(0.002 * world.rank)
    send(self)
merging.Merger.send = late
driver.MEETING_SECONDS = 0
class Fail(CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if sys.argv[1] == "fail" and model.loss_history:
            raise OSError("the disk caught fire")
slow = fastvec.Word2Vec(**small, sg=1, epochs=3, checkpoint="run", resume=True, callbacks=[Fail()])
assert slow.resumed_epochs == 1
for array, same in zip(quick.weights.trainable_arrays(), slow.weights.trainable_arrays()):
    assert np.array_equal(array, same) and np.array_equal(array, world.bcast(array))
alone = fastvec.Word2Vec(**small | dict(distributed=False), sg=1, epochs=3)
assert abs(quick.loss_history[-1] / alone.loss_history[-1] - 1) < 0.1
"""
    assert "the disk caught fire" in launch("-c", PRELUDE + script, "fail").stderr
    resumed = launch("-c", PRELUDE + script, "resume")
    assert resumed.returncode == 0, resumed.stderr


def test_doc2vec_gives_every_rank_the_documents_of_one_process(launch):
    script = """
from fastvec.models.doc2vec import TaggedDocument, TaggedLineDocument
lines = [line.split() for line in open("input.txt")]
tagged = [TaggedDocument(words, [f"line {number}", words[0]]) for number, words in enumerate(lines)]
tagged[5] = TaggedDocument([], ["empty"])
def most_alike(model):
    unit = model.dv.get_normed_vectors()[::20]
    return (unit @ unit.T - 2 * np.eye(len(unit))).argmax(axis=1)
for options in (
    dict(dm=0),
    dict(dm_concat=1, window=2, corpus_file=None, documents=TaggedLineDocument("input.txt")),
    dict(corpus_file=None, documents=tagged, workers=2),
):
    model, alone = (fastvec.Doc2Vec(**small | options | dict(distributed=ranks)) for ranks in (True, False))
    assert model.dv.index_to_key == alone.dv.index_to_key and model.wv.index_to_key == alone.wv.index_to_key
    assert (model.corpus_count, model.corpus_total_words) == (6000, alone.corpus_total_words)
    for array in *model.weights.trainable_arrays(), model.infer_vector(lines[0]):
        assert np.array_equal(array, world.bcast(array))
    assert abs(model.loss_history[-1] / alone.loss_history[-1] - 1) < 0.1, (model.loss_history, alone.loss_history)
    if model.dbow:
        shares_a_word = [set(lines[20 * one]) & set(lines[20 * other]) for one, other in enumerate(most_alike(model))]
        assert np.mean(list(map(bool, shares_a_word))) > 0.9
assert not model.dv["empty"].any()
print("all agree", flush=True)
fastvec.Doc2Vec(tagged[world.rank :], distributed=True)
"""
    done = launch("-c", PRELUDE + script)
    assert "all agree" in done.stdout, done.stderr
    assert "rank 1 has other documents than rank 0" in done.stderr


@pytest.mark.parametrize("model", ["Word2Vec", "Doc2Vec", "GloVe"])
def test_failing_rank_ends_the_job_which_then_resumes(launch, model):
    script = f"""
save, saves = Run._save, []
def failing(self):
    save(self)
    saves.append(1)
    if sys.argv[1] == "fail" and world.rank == 1 and len(saves) == 5:
        raise OSError("the disk caught fire")
Run._save = failing
model = fastvec.{model}(**small, epochs=4, checkpoint="run", checkpoint_seconds=1e-9, resume=True)
resumed = len(saves)
unbroken = fastvec.{model}(**small, epochs=4, checkpoint="other", checkpoint_seconds=1e-9)
assert len(saves) - 2 * resumed == 5
assert np.array_equal(model.wv.vectors, unbroken.wv.vectors) and model.loss_history == unbroken.loss_history
"""
    failed = launch("-c", PRELUDE + script, "fail")
    assert failed.returncode
    assert "the disk caught fire" in failed.stderr
    resumed = launch("-c", PRELUDE + script, "resume")
    assert resumed.returncode == 0, resumed.stderr


@pytest.mark.parametrize("end", ["sys.exit(3)", "1 / 0", "import os; os.kill(os.getpid(), 9)"])
def test_rank_that_ends_between_calls_leaves_no_one_waiting(launch, end):
    script = f"model = fastvec.Word2Vec(**small)\nif world.rank: {end}\nmodel.train(corpus_file='input.txt')"
    assert launch("-c", PRELUDE + script).returncode


def test_unconnected_processes_are_refused(write, tmp_path):
    command = [
        sys.executable,
        "-m",
        "fastvec",
        "train",
        write("a b\n" * 9),
        "--distributed",
        "-o",
        tmp_path / "out",
    ]
    done = subprocess.run(command, env={**os.environ, "SLURM_NTASKS": "32"}, capture_output=True, text=True)
    assert done.returncode
    assert "SLURM_NTASKS=32" in done.stderr
    assert not (tmp_path / "out").exists()


def test_ranks_on_one_machine_divide_it(launch):
    script = """
from fastvec.core.limits import usable_cores, usable_memory
from fastvec.training.distributed.cluster import cluster_for
cluster = cluster_for(True)
assert cluster.cores() == max(usable_cores() // 2, 1)
assert 0 < cluster.available_memory() < cluster.memory() == usable_memory() // 2
"""
    done = launch("-c", script)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("error", "status"), [("KeyboardInterrupt", 130), ("Terminated", 143)])
def test_signal_ends_the_job_without_a_traceback_once_all_have_cleaned_up(launch, tmp_path, error, status):
    script = f"""
import time
from fastvec.core.signals import Terminated
from fastvec.training.distributed.cluster import cluster_for
cluster = cluster_for(True)
with cluster.together():
    if cluster.rank == 0:
        time.sleep(0.5)
        open("cleaned", "w").close()
    raise {error}
"""
    done = launch("-c", script)
    assert done.returncode == status
    assert "Traceback" not in done.stderr
    assert (tmp_path / "cleaned").exists()


def test_pause_within_a_stage_leaves_equal_weights_and_changes_no_result(launch):
    script = """
from fastvec.training import driver
driver.MEETING_SECONDS = 0
whole = fastvec.GloVe(**small, epochs=2)
run_epoch, pauses = driver.Driver.run_epoch, []
def pausing(self, plan, deadline=None):
    deadline = driver.Deadline(0 if world.rank else None)
    while (tally := run_epoch(self, plan, deadline)) is None:
        pauses.append(self._position.task)
        for array in model.word_vectors, model.context_vectors:
            assert np.array_equal(array, world.bcast(array))
    return tally
driver.Driver.run_epoch = pausing
model = fastvec.GloVe(**small | dict(corpus_file=None))
model.build_vocab(corpus_file="input.txt")
model.train(corpus_file="input.txt", epochs=2)
assert max(pauses) > 1
assert np.array_equal(model.wv.vectors, whole.wv.vectors)
"""
    done = launch("-c", PRELUDE + script)
    assert done.returncode == 0, done.stderr


def test_every_rank_notices_a_word_that_only_another_has_spoiled(launch):
    script = """
from fastvec.training.distributed.cluster import MpiCluster
import contextlib
MpiCluster.together = contextlib.nullcontext
texts = [["a", "b"]] * 9 + [["c", "d"]] * 9
model = fastvec.Word2Vec(texts, sample=0, epochs=1, distributed=True)
class Spoil(CallbackAny2Vec):
    def on_epoch_end(self, model):
        model.wv.vectors[model.wv.key_to_index["d"]] = np.nan
try:
    model.train(texts, callbacks=[Spoil()])
except fastvec.TrainingDivergedError:
    print("noticed")
"""
    assert launch("-c", PRELUDE + script).stdout.count("noticed") == 2


@pytest.mark.parametrize("model", ["Word2Vec", "GloVe"])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_signal_to_one_rank_leaves_a_checkpoint_and_nothing_else(launch, tmp_path, model, name):
    script = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
class Signal(CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if sys.argv[1] == "signal" and world.rank == 1 and len(model.loss_history) == 2:
            signal.raise_signal(signal.{name})
options = dict(epochs=4, checkpoint="run", checkpoint_seconds=600, resume=True, callbacks=[Signal()])
model = fastvec.{model}(**small, **options)
assert (model.resumed_epochs, len(model.loss_history)) == (2, 4)
"""
    ended = launch("-c", PRELUDE + script, "signal")
    assert ended.returncode
    assert "Traceback" not in ended.stderr
    assert sorted(os.listdir(tmp_path)) == ["input.txt", "run"]
    resumed = launch("-c", PRELUDE + script, "resume")
    assert resumed.returncode == 0, resumed.stderr
