"""Keywords in XMP, IPTC and EXIF, inside a photo or in its sidecar."""
