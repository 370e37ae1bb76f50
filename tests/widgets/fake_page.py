"""The browser's side of the conversation, for tests that need no browser."""

import json
import threading
import time


class FakePage:
    def __init__(self, view):
        self.view, self.slots, self.last_id = view, view.get_state(), 0
        self.updates, self.files, self.senders = [], {}, set()
        view._send = self._receive

    def _receive(self, message, buffers=None):
        self.senders.add(threading.current_thread().name)
        if message["method"] == "update":
            self.updates.append(message["state"])
            self.slots |= message["state"]
        elif message["method"] == "custom":
            self.files[message["content"]["file"]] = bytes(buffers[0])

    def send(self, **command):
        self.last_id += 1
        items = [{"id": self.last_id, **command}]
        self.view.set_state({"_request": {"page": "page", "items": items}})
        return self

    def set(self, **values):
        return self.send(set=values)

    def poll_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            self.send()
            time.sleep(0.005)
        return self

    def settle(self):
        return self.poll_until(lambda: not any(map(self.status.get, ("busy", "drafts", "jobs"))))

    def read(self, slot):
        return json.loads(self.slots[slot], parse_constant=_refuse)

    @property
    def status(self):
        return self.read("_status")

    @property
    def beta(self):
        return self.read("_heading")["beta"]

    def blocks(self, panel):
        return self.read(f"_panel/{panel}")["blocks"]

    def column(self, name):
        columns = self.read(self.blocks("modules")[0]["columns"])
        return self.read(next(column["cells"] for column in columns if column["name"] == name))


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")
