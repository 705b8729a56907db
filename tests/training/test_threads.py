import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from fastvec.core.threads import ordered_map, run_on_threads, share_out


def run_script(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_results_come_in_order_from_few_threads_that_read_little_ahead():
    taken, threads = [], set()

    def square(number):
        threads.add(threading.get_ident())
        time.sleep(0.002 * (number % 3 == 0))
        return number**2

    items = (taken.append(number) or number for number in range(60))
    for number, result in enumerate(ordered_map(square, items, 3)):
        assert result == number**2
        assert len(taken) <= number + 7
    assert 1 < len(threads) <= 3


def test_work_may_be_nested():
    def inner(number):
        found = []
        share_out(found.append, list(ordered_map(abs, range(-number, 0), 2)))
        return sum(found)

    assert list(ordered_map(inner, range(20), 2)) == [number * (number + 1) // 2 for number in range(20)]


def map_all(task, items):
    with closing(ordered_map(task, items, 4)) as results:
        list(results)


def run_all(task, items):
    supply = list(items)[::-1]

    def work(thread):
        for item in iter(lambda: supply.pop() if supply else None, None):
            task(item)

    run_on_threads(work, 4, supply.clear)


@pytest.mark.parametrize("run", [map_all, run_all, share_out])
@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_nothing_runs_on_after_ctrl_c_or_an_error(run, error, request):
    begun, ended = [], []
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def task(number):
        if number == 5 and error is KeyboardInterrupt:
            os.kill(os.getpid(), signal.SIGINT)
        elif number == 5:
            raise error
        if threading.current_thread() is threading.main_thread():
            time.sleep(0.005)
            return
        begun.append(number)
        time.sleep(0.02)
        ended.append(number)

    with pytest.raises(error):
        run(task, range(1000))
    ended_by_then = sorted(ended)
    time.sleep(0.05)
    assert sorted(begun) == ended_by_then
    assert len(begun) < 900


def test_idle_threads_end():
    threads = set(ordered_map(lambda _: threading.current_thread(), range(20), 3))
    for thread in threads:
        thread.join(20)
        assert not thread.is_alive()


def test_caller_works_alone_where_no_thread_can_start(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert list(ordered_map(abs, range(-50, 0), 40)) == list(range(50, 0, -1))
    done = []
    run_all(done.append, range(50))
    assert sorted(done) == list(range(50))


def test_training_and_queries_work_after_the_main_thread_has_returned():
    script = """
import threading, numpy as np, fastvec
def later():
    threading.main_thread().join()
    ids = np.arange(400_000).reshape(-1, 20) % 20_000
    model = fastvec.Word2Vec(ids, epochs=1, workers=3)
    glove = fastvec.GloVe(ids, vector_size=4, epochs=1, workers=3)
    print(len(model.wv.most_similar(model.wv.vectors[0])), len(glove.loss_history))
threading.Thread(target=later).start()
"""
    assert run_script(script) == "10 1\n"


def test_forked_child_has_its_own_threads_and_an_open_map_delays_no_exit():
    script = """
import os, time, warnings
from fastvec.core.threads import ordered_map
warnings.simplefilter("ignore")
unfinished = ordered_map(time.sleep, [0.01] * 100, 3)
next(unfinished)
list(ordered_map(abs, range(9), 3))
if os.fork():
    os.wait()
else:
    unfinished.close()
    print(sum(ordered_map(abs, range(9), 3)))
"""
    assert run_script(script) == "36\n"
