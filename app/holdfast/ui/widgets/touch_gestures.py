"""Taps, drags and pinches by a finger or a pen, for every window of the application.

A screen need do nothing. A widget that is drawn on or dragged calls ``keep_drags``, and one that
can be pinched is ``Zoomable``.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Final

from PySide6 import QtGui, QtWidgets
from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWindow
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QWidget
from shiboken6 import isValid

from holdfast.ui.widgets.zooming import ZOOM_STEP, Zoomable

_TYPE: Final = QEvent.Type
_LEFT: Final = Qt.MouseButton.LeftButton
_BY_HAND: Final = (QtGui.QInputDevice.DeviceType.TouchScreen, QtGui.QInputDevice.DeviceType.Stylus)
_PRESSES: Final = (_TYPE.MouseButtonPress, _TYPE.MouseButtonDblClick)
_MOUSE: Final = {*_PRESSES, _TYPE.MouseMove, _TYPE.MouseButtonRelease}
_TOUCH: Final = {_TYPE.TouchBegin, _TYPE.TouchUpdate, _TYPE.TouchEnd, _TYPE.TouchCancel}
_WATCHED: Final = {*_MOUSE, *_TOUCH, _TYPE.Wheel, _TYPE.NativeGesture}
_DRAGGED: Final = (QtWidgets.QAbstractSlider, QtWidgets.QSplitterHandle)
_TEXT_BOXES: Final = (QtWidgets.QLineEdit, QtWidgets.QPlainTextEdit)
_KEEPS_DRAGS: Final = "keeps_drags"
#: How far a finger may slip, in pixels, and still have tapped.
_SLIP: Final = 12
_LOOK_FOR_POPUPS_MS: Final = 300


def keep_drags(widget: QWidget) -> None:
    """A finger or pen that begins on this widget works it as a mouse does, and never scrolls."""
    widget.setProperty(_KEEPS_DRAGS, True)


@dataclass
class _HeldPress:
    """A press that no widget has been told of, since it may yet prove to begin a drag."""

    widget: QWidget
    #: In the window, and on the screen.
    place: QPointF
    screen_place: QPointF
    at: int
    may_tap: bool
    moved: bool = False
    is_second_tap: bool = False


class TouchGestureFilter(QObject):
    """Holds a finger's press back until it is lifted, and scrolls instead if it moves.

    It works on the mouse events that Qt or the system makes of a touch. ``QScroller.grabGesture``
    would let the button under a slow drag be pressed, and would have to be asked for each list.
    It watches windows and not widgets, so that few events come through Python.
    """

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self._held: _HeldPress | None = None
        self._last_tap = QPointF()
        self._pinch: QLineF | None = None
        # A list of completions opens without a signal, and takes no focus.
        self._looking = QTimer(self, interval=_LOOK_FOR_POPUPS_MS)
        self._looking.timeout.connect(self._watch_windows)
        application.focusWindowChanged.connect(self._watch_windows)

    @cached_property
    def _scroller(self) -> "_KineticScroller":
        return _KineticScroller(self)

    def _watch_windows(self) -> None:
        for window in QApplication.topLevelWindows():
            window.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if (kind := event.type()) not in _WATCHED or not isinstance(window, QWindow):
            return False
        if isinstance(event, QMouseEvent):
            return event.deviceType() in _BY_HAND and self._follow_finger(window, event)
        if isinstance(event, QtGui.QTouchEvent):
            if kind == _TYPE.TouchCancel and self._held:
                self._held.may_tap = False
            if event.deviceType() in _BY_HAND:
                self._follow_pinch(window, event)
        elif isinstance(event, QtGui.QWheelEvent):
            if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                factor = ZOOM_STEP ** (event.angleDelta().y() / 120)
                return _zoom(window, factor, event.position(), event.position())
        elif (
            isinstance(event, QtGui.QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            return _zoom(window, 1 + event.value(), event.position(), event.position())
        return False

    def _follow_finger(self, window: QWindow, event: QMouseEvent) -> bool:
        if event.type() in _PRESSES:
            return event.button() == _LEFT and self._hold(window, event)
        if not (held := self._held):
            return False
        if event.type() == _TYPE.MouseButtonRelease:
            self._held = None
            self._scroller.release(event.globalPosition(), event.timestamp())
            if held.may_tap and isValid(held.widget) and held.widget.isVisible():
                self._last_tap = held.screen_place
                _replay(window, held, _TYPE.MouseButtonPress)
                if held.is_second_tap:
                    _replay(window, held, _TYPE.MouseButtonDblClick)
                _replay(window, held, _TYPE.MouseButtonRelease)
                self._watch_windows()
        elif not event.buttons() & _LEFT:
            # A pen that hovers: its release went elsewhere.
            self._held = None
        elif not self._pinch:
            return self._drag(window, held, event)
        return True

    def _hold(self, window: QWindow, event: QMouseEvent) -> bool:
        if event.type() == _TYPE.MouseButtonDblClick and self._held:
            # Qt sends it straight after a press, however far that was from the last.
            way = event.globalPosition() - self._last_tap
            self._held.is_second_tap = way.manhattanLength() <= 2 * _SLIP
            return True
        self._looking.start()
        self._held, was_coasting = None, self._scroller.stop()
        widget = _widget_at(window, event.position())
        if widget is None or _keeps_drags(widget):
            return False
        places = event.position(), event.globalPosition()
        # A finger that stops a moving list could not see what it came down on.
        may_tap = not (self._pinch or any(each is was_coasting for each in _lineage(widget)))
        self._held = _HeldPress(widget, *places, event.timestamp(), may_tap)
        return True

    def _drag(self, window: QWindow, held: _HeldPress, event: QMouseEvent) -> bool:
        way = event.globalPosition() - held.screen_place
        if not held.moved and way.manhattanLength() > _SLIP and isValid(held.widget):
            in_text = any(isinstance(each, _TEXT_BOXES) for each in _lineage(held.widget))
            if in_text and abs(way.x()) > abs(way.y()):
                # Along a line of text, it selects.
                self._held = None
                _replay(window, held, _TYPE.MouseButtonPress)
                return False
            held.moved, held.may_tap = True, False
            if area := _area_to_scroll(held.widget, way):
                self._scroller.press(area, held.screen_place, held.at)
        self._scroller.move(event.globalPosition(), event.timestamp())
        return True

    def _follow_pinch(self, window: QWindow, event: QtGui.QTouchEvent) -> None:
        lifted = QtGui.QEventPoint.State.Released
        down = [each.position() for each in event.points() if each.state() != lifted]
        before, self._pinch = self._pinch, QLineF(down[0], down[1]) if len(down) > 1 else None
        if not self._pinch:
            return
        self._scroller.stop()
        if self._held:
            self._held.moved, self._held.may_tap = True, False
        before = before or self._pinch
        if before.length() and self._pinch.length():
            factor = self._pinch.length() / before.length()
            _zoom(window, factor, before.center(), self._pinch.center())


class _KineticScroller(QObject):
    """Moves one area at a time with the finger, and lets it coast. ``QScroller`` does the sums."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._area: QAbstractScrollArea | None = None
        self._scroller = QtWidgets.QScroller.scroller(self)
        tuning = self._scroller.scrollerProperties()
        metric, never = tuning.ScrollMetric, tuning.OvershootPolicy.OvershootAlwaysOff
        tuning.setScrollMetric(metric.DragStartDistance, 0.0)
        tuning.setScrollMetric(metric.HorizontalOvershootPolicy, never)
        tuning.setScrollMetric(metric.VerticalOvershootPolicy, never)
        self._scroller.setScrollerProperties(tuning)

    def press(self, area: QAbstractScrollArea, place: QPointF, at: int) -> None:
        if isinstance(area, QtWidgets.QAbstractItemView):
            area.setVerticalScrollMode(area.ScrollMode.ScrollPerPixel)
            area.setHorizontalScrollMode(area.ScrollMode.ScrollPerPixel)
        self._area = area
        self._scroller.handleInput(self._scroller.Input.InputPress, place, at)

    def move(self, place: QPointF, at: int) -> None:
        if self._area:
            self._scroller.handleInput(self._scroller.Input.InputMove, place, at)

    def release(self, place: QPointF, at: int) -> None:
        if self._area:
            self._scroller.handleInput(self._scroller.Input.InputRelease, place, at)

    def stop(self) -> QAbstractScrollArea | None:
        """Returns the area that was coasting, if one was."""
        area, self._area = self._area, None
        coasting = self._scroller.state() == self._scroller.State.Scrolling
        self._scroller.stop()
        return area if coasting else None

    def event(self, event: QEvent) -> bool:
        area = self._area
        if not isinstance(event, QtGui.QScrollPrepareEvent | QtGui.QScrollEvent):
            return super().event(event)
        if not (area and isValid(area) and area.isVisible()):
            return False
        across, down = area.horizontalScrollBar(), area.verticalScrollBar()
        # A text box counts in lines.
        unit = area.fontMetrics().lineSpacing() if isinstance(area, QtWidgets.QPlainTextEdit) else 1
        if isinstance(event, QtGui.QScrollPrepareEvent):
            event.setViewportSize(QSizeF(area.viewport().size()))
            event.setContentPosRange(QRectF(0, 0, across.maximum(), down.maximum() * unit))
            event.setContentPos(QPointF(across.value(), down.value() * unit))
            event.accept()
        else:
            across.setValue(round(event.contentPos().x()))
            down.setValue(round(event.contentPos().y() / unit))
            # So that whatever follows the focus knows that the person has scrolled.
            down.triggerAction(down.SliderAction.SliderMove)
        return True


def _replay(window: QWindow, held: _HeldPress, kind: QEvent.Type) -> None:
    """As from the mouse, so that the filter lets it pass."""
    down = Qt.MouseButton.NoButton if kind == _TYPE.MouseButtonRelease else _LEFT
    keys = QApplication.keyboardModifiers()
    view = held.widget.parentWidget() if isValid(held.widget) else None
    if (
        isinstance(view, QtWidgets.QTableView)
        and view.selectionMode() == view.SelectionMode.ExtendedSelection
    ):
        # A tablet has no Ctrl key, so a tap adds a row to the selection or takes it out.
        keys |= Qt.KeyboardModifier.ControlModifier
    event = QMouseEvent(kind, held.place, held.place, held.screen_place, _LEFT, down, keys)
    if isValid(window):
        QApplication.sendEvent(window, event)


def _widget_at(window: QWindow, place: QPointF) -> QWidget | None:
    top = QWidget.find(window.winId())
    if top is None or not top.rect().contains(place.toPoint()):
        return None
    return top.childAt(place.toPoint()) or top


def _lineage(widget: QWidget | None) -> list[QWidget]:
    """The widget and those around it, as far as its window."""
    if widget is None:
        return []
    return [widget] if widget.isWindow() else [widget, *_lineage(widget.parentWidget())]


def _keeps_drags(widget: QWidget) -> bool:
    own = widget.property(_KEEPS_DRAGS) or isinstance(widget, _DRAGGED)
    return bool(own and widget.isEnabled())


def _area_to_scroll(widget: QWidget, way: QPointF) -> QAbstractScrollArea | None:
    """The innermost that has more to show on that side."""
    sideways = abs(way.x()) > abs(way.y())
    areas = [each for each in _lineage(widget) if isinstance(each, QAbstractScrollArea)]
    for area in areas:
        bar = area.horizontalScrollBar() if sideways else area.verticalScrollBar()
        onwards = (way.x() if sideways else way.y()) < 0
        if bar.value() != (bar.maximum() if onwards else bar.minimum()):
            return area
    # The finger may yet turn.
    return next((each for each in reversed(areas) if each.verticalScrollBar().maximum()), None)


def _zoom(window: QWindow, factor: float, before: QPointF, after: QPointF) -> bool:
    for each in _lineage(_widget_at(window, after)):
        if isinstance(each, Zoomable):
            top = each.window()
            each.zoom_by(factor, each.mapFrom(top, before), each.mapFrom(top, after))
            return True
    return False
