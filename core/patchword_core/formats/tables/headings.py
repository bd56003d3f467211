"""What people call the columns of a caption table."""

import re
import unicodedata
from typing import Literal

Role = Literal["file", "folder", "word", "keywords", "sentences", "bookkeeping"]

_HEADINGS: dict[Role, str] = {
    "file": """file filename filepath path image imagename imagefile imagefilename imagepath imageid
        img imgname imgpath photo photoname photofile photoid picture name sourcefile datei
        dateiname bild foto fichier nomdefichier nomdufichier archivo imagen bestand bestandsnaam
        plik arquivo""",
    "folder": "folder directory dir subfolder relativepath ordner dossier carpeta",
    "word": "word",
    "keywords": """keyword keywords words tag tags taglist tagslist label labels labelname class
        classes classname category categories categoryname subject subjects hierarchicalsubject
        species commonname term terms concept concepts objects stichwort stichworte stichworter
        schlagwort schlagworte schlagworter motcle motscles motsclefs etiquettes palabrasclave
        etiquetas parolechiave trefwoorden palavraschave nyckelord sokord""",
    "sentences": """caption captions captionabstract description descriptions imagedescription desc
        text sentence sentences comment comments alt alttext prompt beschreibung bildunterschrift
        legende descripcion descrizione didascalia beschrijving omschrijving opis descricao""",
    "bookkeeping": """id index no nr number unnamed score confidence state share split set width
        height date time datetime rating author photographer creator copyright licence license url
        reviewed verified commentnumber problem favorite favourite featured filepublic ispublic
        deleteflag iscrowd occluded truncated annotator latitude longitude timestamp""",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}


def plain(heading: str) -> str:
    """Letters and digits only, without case or accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())


def role_of(heading: str) -> Role | None:
    """Sees through numbering ("Keyword 2"), remarks ("Tags (English)") and "dc:subject"."""
    bare = re.sub(r"\(.*\)|\[.*\]", "", heading).rpartition(":")[2] or heading
    name = plain(bare).rstrip("0123456789")
    if name in _ROLES:
        return _ROLES[name]
    # "Image keywords", "objects.category"
    last = _ROLES.get(plain(re.split(r"[\s_.-]", bare.strip())[-1]))
    return last if last in ("keywords", "sentences") else None
