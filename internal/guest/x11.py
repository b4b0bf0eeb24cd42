"""Sends keys by their symbols, so that they arrive right on any layout. It runs on Python 3.6.

The one argument is a script's calls, as JSON in base64. No message may hold the text in them.
"""

import base64
import contextlib
import json
import os
import re
import signal
import sys
import time
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from Xlib import XK, X
from Xlib.display import Display
from Xlib.error import XError
from Xlib.ext.xtest import fake_input
from Xlib.protocol import event, rq
from Xlib.xobject.drawable import Window

Call = Dict[str, Any]

LIMIT_SECONDS = 113  # The guest kills a command at 120 s, which would leave no time to clean up.
PATIENCE_SECONDS = 60
PAUSE_SECONDS = 0.1  # As pyautogui's, after each chord.


class Refusal(Exception):
    """A cause and a remedy for the user."""


class XkbUse(rq.ReplyRequest):  # python-xlib has no XKB of its own.
    _request = rq.Struct(rq.Card8("opcode"), rq.Opcode(0), rq.RequestLength(), rq.Card16("major"), rq.Pad(2))
    _reply = rq.Struct(rq.ReplyCode(), rq.Pad(1), rq.Card16("sequence_number"), rq.ReplyLength(), rq.Pad(24))


class XkbLock(rq.Request):
    _request = rq.Struct(
        rq.Card8("opcode"), rq.Opcode(5), rq.RequestLength(),
        rq.Card16("device"), rq.Card8("affect"), rq.Card8("locks"), rq.Pad(8),
    )  # fmt: skip


def state(display: Display) -> int:
    return int(display.screen().root.query_pointer().mask)


@contextlib.contextmanager
def caps_lock_off(display: Display) -> Iterator[None]:
    """Presses no key, since a layout may have none for Caps Lock."""
    opcode, core_keyboard = display.query_extension("XKEYBOARD").major_opcode, 0x100
    XkbUse(display=display.display, opcode=opcode, major=1)
    try:
        XkbLock(display=display.display, opcode=opcode, device=core_keyboard, affect=X.LockMask, locks=0)
        yield
    finally:
        XkbLock(display=display.display, opcode=opcode, device=core_keyboard, affect=X.LockMask, locks=X.LockMask)


def wait_for_reader(display: Display) -> None:
    """Waits until the application with the focus has read the keys sent so far.

    It looks a key up in the keymap only when it reads it, so until then a borrowed key must keep its symbol.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    with contextlib.suppress(XError, FileNotFoundError, ProcessLookupError):  # The application has closed.
        has_read = reader_test(display)
        while not has_read():
            if time.monotonic() > deadline:
                raise Refusal("the application with the focus did not read its keys; check that it is not stuck")
            time.sleep(0.002)


def reader_test(display: Display) -> Callable[[], bool]:
    root, window = display.screen().root, display.get_input_focus().focus
    while not isinstance(window, int) and window != root:
        if display.intern_atom("_NET_WM_PING") in numbers(display, window, "WM_PROTOCOLS"):
            return ping(display, window)
        for pid in numbers(display, window, "_NET_WM_PID"):
            if os.path.exists(f"/proc/{pid}"):
                return watch(display, pid)
        window = window.query_tree().parent
    time.sleep(0.5)  # There is nobody to ask.
    return lambda: True


def numbers(display: Display, window: Window, name: str) -> List[int]:
    found = window.get_full_property(display.intern_atom(name), X.AnyPropertyType)
    return list(found.value) if found else []


def ping(display: Display, window: Window) -> Callable[[], bool]:
    """An application handles events in order, so its answer to a ping comes after it has read the keys."""
    data = [display.intern_atom("_NET_WM_PING"), int(time.monotonic() * 1000) % 2**31, window.id, 0, 0]
    display.screen().root.change_attributes(event_mask=X.SubstructureNotifyMask)
    protocols = display.intern_atom("WM_PROTOCOLS")
    window.send_event(event.ClientMessage(window=window, client_type=protocols, data=(32, data)))

    def answered() -> bool:
        window.get_attributes()  # This raises if the window is gone.
        events = [display.next_event() for _ in range(display.pending_events())]
        return any(e.type == X.ClientMessage and list(e.data[1][:2]) == data[:2] for e in events)

    return answered


def watch(display: Display, pid: int) -> Callable[[], bool]:
    """A process with keys to read wants the processor or the X server. It has read them once it is idle or ran 2 s."""
    process = Path(f"/proc/{pid}")

    def processor_seconds() -> float:
        fields = (process / "stat").read_bytes().rpartition(b") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def threads() -> Tuple[List[bytes], List[bytes]]:
        statuses = b""
        for status in process.glob("task/*/status"):
            with contextlib.suppress(OSError):  # The thread has ended.
                statuses += status.read_bytes()
        return re.findall(rb"State:\s(.)", statuses), re.findall(rb"ctxt_switches:\s(\d+)", statuses)

    def is_idle() -> bool:
        time.sleep(0.01)
        states, switches = threads()
        display.sync()  # A process that sleeps only until the X server answers it wakes within these two turns.
        display.sync()
        return set(states) <= {b"S", b"Z"} and threads() == (states, switches)

    before = processor_seconds()
    return lambda: all(is_idle() for _ in range(5)) or processor_seconds() > before + 2


def keysym_of(key: str) -> int:
    """A key is one character, or X's name for it."""
    name = {"\n": "Return", "\t": "Tab"}.get(key, key)
    if len(name) == 1:
        return ord(name) if ord(name) < 0x100 else 0x1000000 + ord(name)
    if name.startswith("XF86"):
        XK.load_keysym_group("xf86")
    keysym = int(XK.string_to_keysym(name))
    if not keysym:
        raise Refusal("its python-xlib does not know one of the keys; upgrade it")
    return keysym


class Keyboard:
    """Uses the layout's own key for a symbol where there is one, and otherwise borrows a key that has no symbol."""

    def __init__(self, display: Display) -> None:
        self.display = display
        first, last = display.display.info.min_keycode, display.display.info.max_keycode
        # X takes on the keymap of the device that was used last. Releasing a key that is up makes that ours.
        fake_input(display, X.KeyRelease, first)
        rows = dict(enumerate(display.get_keyboard_mapping(first, last - first + 1), first))
        modifiers = display.get_modifier_mapping()
        self.shift = max(modifiers[X.ShiftMapIndex], key=lambda code: code > 0 and rows[code][0] == XK.XK_Shift_L)
        taken = {first}.union(*modifiers)  # Some applications take the first keycode for no key.
        self.spare = [code for code, row in rows.items() if not any(row) and code not in taken]
        self.own: Dict[int, Tuple[int, bool]] = {}  # For each symbol: its key, and whether it needs Shift.
        group = state(display) >> 13 & 3
        for shift in (False, True):
            for code, row in rows.items():
                # The core keymap has fixed columns for two layouts. Keys such as Return are the same in all.
                if group < 2 or row[shift] >> 8 == 0xFF:
                    self.own.setdefault(row[2 * (group == 1) + shift], (code, shift))
        self.borrowed: Dict[int, int] = {}
        self.changed: List[int] = []
        self.unread = False
        self.held: List[int] = []

    def prepare(self, keysyms: List[int]) -> None:
        """Borrows keys for as many of the symbols as it can, from the first on."""
        self.let_read()
        missing = sorted(set(keysyms) - set(self.own), key=keysyms.index)
        self.borrowed = dict(zip(missing, self.spare))
        self.changed = self.spare[: max(len(self.changed), len(self.borrowed))]
        for keysym, code in self.borrowed.items():
            # Given one symbol alone, X would make a capital small.
            with_shift = ord(chr(keysym).upper()) if keysym < 128 else keysym
            self.display.change_keyboard_mapping(code, [(keysym, with_shift)])

    def has(self, keysym: int) -> bool:
        return keysym in self.own or keysym in self.borrowed

    def hold(self, keysyms: List[int]) -> None:
        if not all(map(self.has, keysyms)):
            self.prepare(keysyms)
        if not all(map(self.has, keysyms)):
            raise Refusal("its keymap has too few unused keycodes for keys that the layout lacks; free some")
        for keysym in keysyms:
            code, shift = self.own.get(keysym) or (self.borrowed[keysym], False)
            self.unread = self.unread or keysym in self.borrowed
            for key in [self.shift, code] if shift else [code]:
                if key not in self.held:
                    self.held.append(key)
                    fake_input(self.display, X.KeyPress, key)

    def release(self) -> None:
        while self.held:
            fake_input(self.display, X.KeyRelease, self.held[-1])
            self.held.pop()
        self.display.sync()

    def type(self, text: str) -> None:
        keysyms = [keysym_of(character) for character in text]
        for i, keysym in enumerate(keysyms):
            if text[i] in "\n\t":
                self.let_read()  # These may move the focus, or keep the application busy.
            if not self.has(keysym):
                self.prepare(keysyms[i:])
            self.hold([keysym])
            self.release()

    def let_read(self) -> None:
        if self.unread:
            self.unread = False
            wait_for_reader(self.display)

    def close(self) -> None:
        try:
            self.release()
            self.let_read()
        finally:
            for code in self.changed:
                self.display.change_keyboard_mapping(code, [(X.NoSymbol, X.NoSymbol)])


def mouse() -> ModuleType:
    import pyautogui  # It is slow to load, and keys do not need it.

    pyautogui.FAILSAFE = False
    module: ModuleType = pyautogui
    return module


def perform(call: Call, keyboard: Keyboard) -> None:
    name, seconds, clicks = call["func"], call.get("seconds", 0), call.get("clicks", 0)
    at: Tuple[Optional[int], Optional[int]] = (call["at"]["x"], call["at"]["y"]) if "at" in call else (None, None)
    if name == "type":
        keyboard.type(call.get("text", ""))
    elif name == "chord":
        keyboard.hold([keysym_of(key) for key in call["keys"]])
        keyboard.release()
        time.sleep(PAUSE_SECONDS)
    elif name == "hold":
        keyboard.hold([keysym_of(key) for key in call["keys"]])
        keyboard.display.sync()  # The mouse has a connection of its own, which must not overtake this one.
    elif name == "release":
        keyboard.release()
    elif name == "sleep":
        time.sleep(seconds)
    elif name in ("move", "moveTo"):
        # With the button down this is a drag, which an application sees only if it takes time.
        mouse().moveTo(*at, duration=0.5 if state(keyboard.display) & X.Button1Mask else 0)
    elif name == "click":
        mouse().click(*at, button=call["button"], clicks=clicks, interval=seconds)
    elif name == "dragTo":
        mouse().dragTo(*at, button=call["button"], duration=seconds)
    elif name in ("scroll", "hscroll"):
        getattr(mouse(), name)(clicks, *at)
    elif name in ("mouseDown", "mouseUp"):
        getattr(mouse(), name)(button=call["button"])
    else:
        raise Refusal("the script mixes pyautogui's keys with the x11 program's")


def give_up(*_: object) -> None:
    raise Refusal("it ran out of time or was told to stop; check that the desktop is not overloaded")


def main(calls: List[Call]) -> None:
    for stop in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(stop, give_up)
    signal.alarm(LIMIT_SECONDS)
    display = Display()
    errors: List[XError] = []
    display.set_error_handler(lambda error, _: errors.append(error))
    keys = [key for call in calls for key in call.get("keys") or call.get("text", "")]
    sends_characters = any(len(key) == 1 for key in keys) and "Caps_Lock" not in keys
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(display.sync)
        keyboard = cleanup.enter_context(contextlib.closing(Keyboard(display)))
        if sends_characters and state(display) & X.LockMask:
            cleanup.enter_context(caps_lock_off(display))
        for call in calls:
            perform(call, keyboard)
    if any(error.code != X.BadWindow for error in errors):  # A pinged window may have closed.
        raise Refusal("its X server refused a key or a change of the keymap; see that server's log")


try:
    main(json.loads(base64.b64decode(sys.argv[1]).decode()))
except Refusal as refusal:
    print(refusal, file=sys.stderr)
    sys.exit(3)
