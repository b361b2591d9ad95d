"""Opens Holdfast's window. Nothing slow is loaded before Welcome or Unlock is on screen."""

import sys

from holdfast.domain.errors import Refused
from holdfast.services.vaults import LaptopFolder
from holdfast.ui.startup import create_application


def run() -> int:
    try:
        return _run(LaptopFolder.default())
    except Refused as refusal:
        print(refusal.message, file=sys.stderr)
        return 1


def _run(home: LaptopFolder) -> int:
    application = create_application()
    from holdfast.ui import errors
    from holdfast.ui.frame.main_window import MainWindow
    from holdfast.ui.frame.quitting import closing_on_signals
    from holdfast.ui.single_instance import SingleInstance, bring_forward

    instance = SingleInstance(home.path)
    try:
        if not instance.claim():
            return 0
    except Refused as refusal:
        # Started from an icon, there is no terminal to read.
        errors.present(refusal).exec()
        raise
    try:
        errors.present_uncaught()
        window = MainWindow(home)
        instance.wanted.connect(lambda: bring_forward(window))
        window.start()
        with closing_on_signals():
            return application.exec()
    finally:
        instance.release()
