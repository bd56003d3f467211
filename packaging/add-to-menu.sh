#!/bin/sh
# Adds the Patchword in this folder to your applications menu. Run it again after moving the folder.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/patchword.desktop
# A desktop entry quotes a path as a shell does, and then doubles backslashes and percent signs.
program=$(printf %s "$here/patchword" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')

mkdir -p "$share/applications" "$share/icons/hicolor/scalable/apps"
cp "$here/patchword.svg" "$share/icons/hicolor/scalable/apps/"
{
    grep -v '^Exec=' "$here/patchword.desktop"
    printf 'Exec="%s" %%f\n' "$program"
} > "$entry"
echo "Added $entry"
