"""A photo that holds a keyword which its sidecar lacks."""

import pytest

from support.intake import dng, scan, tagged_jpeg, write, xmp

MARKS = {
    "darktable": 'xmlns:dt="http://darktable.sf.net/" dt:xmp_version="5"',
    "digiKam": 'digiKam:PickLabel="0"',
    "Adobe": 'xmlns:p="http://ns.adobe.com/photoshop/1.0/" p:SidecarForExtension="NEF"',
    "nobody": "",
}


@pytest.mark.parametrize(
    ("manager", "photo", "wins"),
    [
        ("darktable", "a.jpg", True),
        ("digiKam", "a.jpg", True),
        ("Adobe", "a.NEF", True),
        ("Adobe", "a.jpg", False),
        ("nobody", "a.jpg", False),
    ],
)
def test_a_managers_sidecar_wins_and_any_other_is_pooled(tmp_path, manager, photo, wins):
    inside = xmp(["gull", "wrong"])
    if photo == "a.NEF":
        dng(tmp_path / photo, packet=inside)
    else:
        tagged_jpeg(tmp_path / photo, inside)
    sidecar = xmp(["gull"]).replace("<rdf:Description>", f"<rdf:Description {MARKS[manager]}>", 1)
    toolkit = "XMP Core 4.4.0-Exiv2" if manager == "digiKam" else "another"
    write(tmp_path / "a.xmp", sidecar.replace("<x:xmpmeta ", f'<x:xmpmeta x:xmptk="{toolkit}" '))
    found = scan(tmp_path)
    assert found.captioned == {photo: ("gull",) if wins else ("gull", "wrong")}
    (note,) = found.notes
    assert f"“wrong” in {photo}" in note and ("count as removed" in note) == wins
    assert scan(tmp_path, sources=("embedded",)).captioned == {photo: ("gull", "wrong")}
