"""Prints a screenshot as a PNG in base64, with the pointer where OSWorld's server draws it. It runs on Python 3.6."""

import base64
import ctypes
import io
import struct

import pyautogui
from PIL import Image


class CursorImage(ctypes.Structure):
    """The start of an XFixesCursorImage."""

    _fields_ = [
        ("position", ctypes.c_short * 2),
        ("size", ctypes.c_ushort * 2),
        ("hot_spot", ctypes.c_ushort * 2),
        ("serial", ctypes.c_ulong),
        ("pixels", ctypes.POINTER(ctypes.c_ulong)),
    ]


xlib, xfixes = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXfixes.so.3")
xlib.XOpenDisplay.restype = ctypes.c_void_p
xfixes.XFixesGetCursorImage.restype = ctypes.POINTER(CursorImage)
cursor = xfixes.XFixesGetCursorImage(ctypes.c_void_p(xlib.XOpenDisplay(None))).contents
width, height = cursor.size
pixels = b"".join(struct.pack("<I", argb & 0xFFFFFFFF) for argb in cursor.pixels[: width * height])
pointer = Image.frombytes("RGBA", (width, height), pixels, "raw", "BGRA")

screen, png = pyautogui.screenshot(), io.BytesIO()
screen.paste(pointer, tuple(cursor.position), pointer)
screen.save(png, "PNG")
print(base64.b64encode(png.getvalue()).decode())
