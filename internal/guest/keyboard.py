"""Prints whether pyautogui would type text rightly on this display. It changes nothing, and runs on Python 3.6."""

import string

from Xlib import X
from Xlib.display import Display

PLAIN = string.ascii_lowercase + "`1234567890-=[]\\;',./"
SHIFTED = string.ascii_uppercase + '~!@#$%^&*()_+{}|:"<>?'


def keyboard(display: Display) -> str:
    state = display.screen().root.query_pointer().mask
    group = state >> 13 & 3
    if group > 1:
        return "unknown"  # X's core keymap has fixed columns for the first two layouts only.

    def gives(character: str, shift: bool) -> str:
        """pyautogui finds a character's key in the keymap, but takes the need for Shift from a US keyboard."""
        key = display.keysym_to_keycode(ord(character))
        keysym = display.keycode_to_keysym(key, 2 * group + shift) or display.keycode_to_keysym(key, 2 * group)
        return chr(keysym) if keysym < 128 else ""

    for plain, shifted in zip(PLAIN, SHIFTED):
        in_chords = gives(plain, False) == plain and gives(plain, True) == shifted
        in_text = shifted == "<" or gives(shifted, True) == shifted  # "<" is always sent as a chord.
        if not (in_chords and in_text):
            return "other_layout"
    return "caps_lock" if state & (X.LockMask | X.ShiftMask) else "us"


print(keyboard(Display()))
