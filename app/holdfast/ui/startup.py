"""Starts Qt, or says why it cannot start. Call this before importing anything else of ``ui``.

Qt aborts the process when it finds no display or lacks a library, so its last words are replaced.
"""

import builtins
import ctypes
import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Final

from holdfast.domain.errors import Refused
from holdfast.i18n import _

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

DEBIAN_PACKAGES: Final = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libx11-xcb1 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-sync1 "
    "libxcb-xfixes0 libgssapi-krb5-2 fonts-noto-core"
)
FEDORA_PACKAGES: Final = (
    "mesa-libEGL mesa-libGL fontconfig dbus-libs libxkbcommon-x11 xcb-util-cursor xcb-util-wm "
    "xcb-util-keysyms"
)
_DISPLAY_VARIABLES: Final = ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY")
_M_ARENA_MAX: Final = -8
_ERROR_BOX_IN_FRONT: Final = 0x10010


def create_application() -> "QApplication":
    """The named and themed application; the same one if called again. Raises ``Refused``."""
    pythons_own = builtins.__import__
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise _missing_library(error) from error
    # PySide's hook reads and keeps the source of every later module, for a __feature__ not used.
    builtins.__import__ = pythons_own
    from holdfast.ui import icons, theme, translation

    application = QApplication.instance()
    if not isinstance(application, QApplication):
        _prepare_for_threads()
        application = _start_qt()
        translation.install(application)
    application.setApplicationName("Holdfast")
    application.setDesktopFileName("holdfast")
    application.setWindowIcon(icons.application_icon())
    theme.install(application)
    _filter_input(application)
    return application


@cache
def _filter_input(application: "QApplication") -> None:
    """Once. To ask ``findChild``, PySide would first make the types of Qt's style: 10 ms."""
    from holdfast.ui.widgets.touch_gestures import TouchGestureFilter
    from holdfast.ui.widgets.typing_guard import StrayTypingGuard

    StrayTypingGuard(application)
    TouchGestureFilter(application)


def report_failure_to_start(message: str) -> None:
    """It needs nothing of Qt's, which may be what failed."""
    if sys.platform == "win32" and sys.stderr is None:
        # holdfastw.exe has no terminal.
        ctypes.windll.user32.MessageBoxW(None, message, "Holdfast", _ERROR_BOX_IN_FRONT)
    else:
        print(message, file=sys.stderr, flush=True)


def _prepare_for_threads() -> None:
    # Qt calls into Python all the time, and each call waits this long for a busy thread.
    sys.setswitchinterval(0.0002)
    if sys.platform == "linux":
        # Or each thread keeps a heap of its own, big enough for the vault's whole cache.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _start_qt() -> "QApplication":
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    def report(kind: QtMsgType, _context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            # Qt aborts if this returns, and cannot be unwound.
            why = _why_not_started() if sys.platform == "linux" else _missing_library(message)
            report_failure_to_start(why.message)
            os._exit(1)

    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise _no_display()
    usual = qInstallMessageHandler(report)
    # The theme's base. For ``setStyle`` to answer, PySide would first make the style's types.
    application = QApplication(["holdfast", "-style", "Fusion"])
    qInstallMessageHandler(usual)
    return application


def _why_not_started() -> Refused:
    """Qt blames the same library whatever is wrong, so its plugin is loaded to find out."""
    from PySide6.QtCore import QLibraryInfo

    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms/libqxcb.so")
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        return _missing_library(error)
    return _no_display()


def _no_display() -> Refused:
    message = _(
        "Holdfast found no display to open its window on. Start it from a desktop session, or "
        "over “ssh -X”, and check DISPLAY and QT_QPA_PLATFORM if you have set them. "
        "The commands work without a display: see “holdfast --help”."
    )
    return Refused("no-display", message)


def _missing_library(error: Exception | str) -> Refused:
    if sys.platform == "linux":
        message = _(
            "Holdfast's window needs a system library that is missing ({cause}).\n"
            "On Debian or Ubuntu, run:\n    sudo apt install {debian}\n"
            "On Fedora, run:\n    sudo dnf install {fedora}"
        )
    else:
        message = _(
            "Holdfast's window could not load a library ({cause}). "
            "Install the system's updates, then install Holdfast again."
        )
    filled = message.format(cause=error, debian=DEBIAN_PACKAGES, fedora=FEDORA_PACKAGES)
    return Refused("missing-library", filled)
