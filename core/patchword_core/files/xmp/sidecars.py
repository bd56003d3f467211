"""Which XMP sidecar belongs to which photo."""

from patchword_core.files.companions import Companions, match_companions
from patchword_core.files.folders import Listing


def match_sidecars(listing: Listing) -> Companions:
    return match_companions(listing, ".xmp")
