"""A date, typed or picked from a calendar."""

from datetime import date

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QMouseEvent, QTextCharFormat, QWheelEvent
from PySide6.QtWidgets import QDateEdit

from holdfast.ui import formats


class DateEdit(QDateEdit):
    """Always holds a date; put a check box beside an optional one. Listen to ``dateChanged``."""

    def __init__(self, value: date) -> None:
        super().__init__()
        self.setCalendarPopup(True)
        self.setDisplayFormat(formats.date_pattern())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.set_value(value)

    def value(self) -> date:
        shown = self.date()
        return date(shown.year(), shown.month(), shown.day())

    def set_value(self, value: date) -> None:
        self.setDate(QDate(value.year, value.month, value.day))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # Qt's red weekends cannot be read in the dark scheme. Asking for the calendar makes it.
        for day in Qt.DayOfWeek:
            self.calendarWidget().setWeekdayTextFormat(day, QTextCharFormat())
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling down a form must not change a deadline.
        event.ignore()
