"""Synthetic landscapes drawn from a seed, with their true words and masks."""

from patchword_core.demo.canvas import WORDS, Scene
from patchword_core.demo.folder import write_scenes
from patchword_core.demo.landscape import draw_scene

__all__ = ["WORDS", "Scene", "draw_scene", "write_scenes"]
