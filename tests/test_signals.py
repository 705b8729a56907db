import signal
import subprocess
import sys

SIGTERM_IN_A_FINALIZER = """
import signal, time
from fastvec.core.signals import REPEAT_SECONDS, unwinding_on_sigterm

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

with unwinding_on_sigterm():
    try:
        Garbage()
        for _ in range(300):
            time.sleep(0.1)
        print("not stopped", flush=True)
    finally:
        time.sleep(2 * REPEAT_SECONDS)
        print("cleaned up", flush=True)
"""


def test_sigterm_is_not_lost_in_a_finalizer():
    child = subprocess.run([sys.executable, "-c", SIGTERM_IN_A_FINALIZER], capture_output=True, text=True)
    assert (child.stdout, child.returncode) == ("cleaned up\n", -signal.SIGTERM)
