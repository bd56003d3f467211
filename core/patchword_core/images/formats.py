"""Which files are photos, by their suffixes. A clip is a photo too."""

JPEG_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"})
HEIC_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
RAW_SUFFIXES = frozenset({
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc",
    ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2",
    ".srf", ".srw", ".x3f",
})  # fmt: skip
TIFF_SUFFIXES = frozenset({".tif", ".tiff"})
JPEG_2000_SUFFIXES = frozenset({".jp2", ".j2k", ".jpf", ".jpx"})
CLIP_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".3gp", ".avi"})
# Files that are never rewritten to embed keywords.
SIDECAR_ONLY_SUFFIXES = JPEG_2000_SUFFIXES | CLIP_SUFFIXES | {".bmp"}
PHOTO_SUFFIXES = (
    JPEG_SUFFIXES
    | HEIC_SUFFIXES
    | RAW_SUFFIXES
    | TIFF_SUFFIXES
    | JPEG_2000_SUFFIXES
    | CLIP_SUFFIXES
    | {".png", ".webp", ".avif", ".bmp", ".gif"}
)
# Pictures and clips that are not read, and are counted so that none goes missing unmentioned.
UNREAD_KINDS = {
    suffix: kind
    for kind, suffixes in {
        "JPEG XL picture": ".jxl",
        "JPEG XR picture": ".jxr .wdp .hdp",
        "layered picture": ".psd .psb .xcf .kra .afphoto",
        "HDR picture": ".exr .hdr",
        "Netpbm picture": ".pbm .pgm .ppm .pnm .pfm",
        "older picture": ".tga .pcx .pcd .pct .pict .dib .sgi .fpx .djvu .jps .dds",
        "drawing": ".svg .eps .ai",
        "RAW picture": ".raw .gpr .ori .cap .eip .k25 .bay",
        "microscope picture": ".czi .nd2 .lif .lsm .oib .oir .vsi .svs .ndpi .mrxs .dm3 .dm4",
        "scientific picture": ".dcm .dicom .nii .fits .fts .ecw .sid .ntf .btf .jpc",
        "360° picture": ".insp",
        "clip": ".mkv .webm .mts .m2ts .m2t .mpg .mpeg .mod .tod .vob .wmv .asf .flv .ogv .dv "
        ".mxf .3g2 .tlv .h264 .h265 .264 .dav .m2v .ts .qt .insv .360 .lrv .braw .r3d",
    }.items()
    for suffix in suffixes.split()
}


def suffix_of(name: str) -> str:
    """A name's suffix, in lower case with its dot. Several times quicker than pathlib's."""
    dot = name.rfind(".")
    return name[dot:].lower() if dot > name.rfind("/") else ""


def without_suffix(name: str) -> str:
    return name[: len(name) - len(suffix_of(name))]


def is_raw(name: str) -> bool:
    return suffix_of(name) in RAW_SUFFIXES


def is_clip(name: str) -> bool:
    return suffix_of(name) in CLIP_SUFFIXES


def decoding_version(name: str) -> int:
    """A number that rises when such files give other pixels, which outdates what is cached."""
    return 1 if suffix_of(name) in TIFF_SUFFIXES else 0
