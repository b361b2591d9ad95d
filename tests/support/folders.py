"""Reading a folder whole, also while a server or a vault is at work in it."""

from contextlib import suppress


def files_under(folder):
    """Each file's bytes, by path. One that is removed after it was listed is left out."""
    found = {}
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            if path.is_file() and path.suffix != ".lock":
                found[path] = path.read_bytes()
    return found
