"""Lets go of every key and button, and turns Caps Lock off. An episode can end with any of them on."""

from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext.xtest import fake_input

display = Display()
for code in range(8, 256):
    fake_input(display, X.KeyRelease, code)  # X ignores the release of what is not down.
for button in (1, 2, 3):
    fake_input(display, X.ButtonRelease, button)
if display.screen().root.query_pointer().mask & X.LockMask:
    for change in (X.KeyPress, X.KeyRelease):
        fake_input(display, change, display.keysym_to_keycode(XK.XK_Caps_Lock))
display.sync()
