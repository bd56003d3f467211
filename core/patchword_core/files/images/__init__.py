"""Photos of any supported format as upright sRGB pixels."""

from patchword_core.files.images.loading import LoadedImage, from_memory, load_image, upright_size

__all__ = ["LoadedImage", "from_memory", "load_image", "upright_size"]
