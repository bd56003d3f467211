"""Outlines that other programs wrote: mask files, and shapes in labelme, COCO and VOC files."""
