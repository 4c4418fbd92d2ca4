"""How a test hears from inside a sandbox, where no file that is written lasts: through a terminal."""

import os
import pty
import threading
import tty


class SideChannel:
    """Commands write lines to `path`, and read from it those that were sent."""

    def __init__(self):
        self._ours, self._theirs = pty.openpty()
        tty.setraw(self._theirs)
        self.path = os.ttyname(self._theirs)
        self._lines = []
        self._caught_up = threading.Semaphore(0)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with open(self._ours, "rb", closefd=False) as stream:
            for line in stream:
                if line == b"\0close\n":
                    break
                if line == b"\0mark\n":
                    self._caught_up.release()
                else:
                    self._lines.append(line.decode().rstrip("\n"))
        os.close(self._ours)
        os.close(self._theirs)

    def lines(self):
        """All that has been written so far."""
        os.write(self._theirs, b"\0mark\n")
        assert self._caught_up.acquire(timeout=60)
        return list(self._lines)

    def take(self):
        """The same, which is then forgotten."""
        lines = self.lines()
        del self._lines[: len(lines)]
        return lines

    def send(self, lines):
        os.write(self._ours, "".join(f"{line}\n" for line in lines).encode())

    def close(self):
        os.write(self._theirs, b"\0close\n")
