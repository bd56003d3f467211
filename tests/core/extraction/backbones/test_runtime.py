import time
from concurrent.futures import ThreadPoolExecutor

from patchword_core.extraction.backbones.runtime import infer


class DirectMLSession:
    """Gives as its output how many runs were under way."""

    running = 0

    def get_providers(self):
        return ["DmlExecutionProvider", "CPUExecutionProvider"]

    def run(self, *_):
        self.running += 1
        time.sleep(0.01)
        at_once = self.running
        self.running -= 1
        return [at_once]


def test_directml_runs_one_graph_at_a_time():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(infer, [DirectMLSession()] * 4, [{}] * 4)) == [[1]] * 4
