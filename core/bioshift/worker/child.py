"""The process that trains: a request on each line of its input, an outcome on each of its output.

It ends the moment its input closes, so it never outlives whoever asked. Being killed is its usual
way to stop, which is safe because everything that it writes appears whole or not at all.
"""

import gc
import json
import os
import queue
import signal
import sys
import threading


def main() -> None:
    gc.set_threshold(50_000)  # importing torch is then a sixth quicker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # what libraries print is no answer
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    from bioshift.worker.execute import answer
    from bioshift.worker.isolation import Request

    while True:
        print(json.dumps(answer(Request(*json.loads(requests.get())))), file=answers)


if __name__ == "__main__":
    main()
