#!/bin/sh
# Puts this bundle in your desktop's menu, and lets it open .forewave projects. --remove undoes that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
program=$(dirname "$here")/forewave-window
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/forewave.desktop
type=$data/mime/packages/forewave.xml
drawing=$data/icons/hicolor/scalable/apps/forewave.svg
picture=$data/icons/hicolor/256x256/apps/forewave.png

case ${1-} in
--remove)
    rm -f "$entry" "$type" "$drawing" "$picture"
    news="Forewave is no longer registered."
    ;;
"")
    case $program in *[\"\`\$\\%]*)
        echo 'A desktop entry cannot name a folder that has any of " ` $ \ %. Move the bundle.' >&2
        exit 2
        ;;
    esac
    install -D -m 644 "$here/forewave.xml" "$type"
    install -D -m 644 "$here/forewave.svg" "$drawing"
    install -D -m 644 "$here/forewave.png" "$picture"
    mkdir -p "$data/applications"
    { grep -v '^Exec=' "$here/forewave.desktop" && printf 'Exec="%s" %%f\n' "$program"; } > "$entry"
    if command -v xdg-mime > /dev/null; then
        mkdir -p "${XDG_CONFIG_HOME:-$HOME/.config}"
        xdg-mime default forewave.desktop application/x-forewave-project
    fi
    news="Forewave is in the menu, and opens .forewave files. Run this again if you move the bundle."
    ;;
*)
    echo "usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

for folder in mime:mime applications:desktop; do
    update=update-${folder#*:}-database
    if [ -d "$data/${folder%:*}" ] && command -v "$update" > /dev/null; then "$update" "$data/${folder%:*}"; fi
done
echo "$news"
