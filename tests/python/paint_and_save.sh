#!/usr/bin/env bash
# Acts as a user who paints one stroke in the axial slice, saves and quits. It moves the pointer, so
# it needs a display of its own, of 1366x768: paint_and_save.sh PROGRAM WORKSPACE
set -euo pipefail

"$1" "$2" &
program=$!

# The title has an asterisk after the name for as long as there are unsaved changes.
window_titled() {
  xdotool search --sync --onlyvisible --name "^$1 .*Voxelsmith$"
}

window=$(window_titled 'work\.vxs')
xdotool windowfocus --sync "$window" key b \
  mousemove --window "$window" 470 250 mousedown 1 \
  mousemove --window "$window" 520 250 mouseup 1
window_titled 'work\.vxs\*' >/dev/null
xdotool key ctrl+s
window_titled 'work\.vxs' >/dev/null
xdotool key ctrl+q
wait "$program"
