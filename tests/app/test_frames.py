import signal
import subprocess
import sys

FRAME = 1_000_000
DRAW = f"""
import signal, sys
from aitboard.app.terminal import buffer_frames
buffer_frames()
signal.signal(signal.SIGUSR1, lambda *_: print("interrupted"))
sys.__stderr__.write("x" * {FRAME})
sys.__stderr__.flush()
"""


def test_a_frame_arrives_whole_although_a_signal_cuts_its_write_short():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-u", "-c", DRAW], **pipes) as child:
        first = child.stderr.read(1)
        child.send_signal(signal.SIGUSR1)
        assert child.stdout.readline() == b"interrupted\n"
        assert len(first + child.stderr.read()) == FRAME
