"""The checklist editor, and the dialogs that publish and download a version."""
