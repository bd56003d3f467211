"""Synthetic landscapes drawn from a seed, with their true words and masks."""

from patchword_core.workflows.demo_scenes.canvas import WORDS, Scene
from patchword_core.workflows.demo_scenes.folder import write_scenes
from patchword_core.workflows.demo_scenes.landscape import draw_scene

__all__ = ["WORDS", "Scene", "draw_scene", "write_scenes"]
