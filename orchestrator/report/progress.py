"""Shows the pipeline's events while it runs."""

from typing import TYPE_CHECKING, TextIO

from orchestrator.model.events import Event
from orchestrator.report.console import STYLES, Line, LineWriter
from orchestrator.report.text import format_seconds, one_line

if TYPE_CHECKING:
    from rich.live import Live


class TerminalProgress:
    """A listener. Inside `with`, a terminal gets a spinner in place of the lines for started stages."""

    def __init__(self, stream: TextIO) -> None:
        self._writer = LineWriter(stream)
        self._live: Live | None = None
        self._running: dict[tuple[str, str], str] = {}

    def __enter__(self) -> "TerminalProgress":
        terminal = self._writer.terminal
        if terminal and terminal.is_interactive:
            import rich.live

            # Left to itself, Live would send stdout, where --json goes, to our stream.
            self._live = rich.live.Live(
                console=terminal, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._live.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def __call__(self, event: Event) -> None:
        if self._live:
            self._update_spinner(self._live, event)
        if event.status != "progress" and not (self._live and event.status == "started"):
            self._writer.write([_line(event)])

    def _update_spinner(self, live: "Live", event: Event) -> None:
        from rich.spinner import Spinner
        from rich.text import Text

        key = (event.run, event.stage)
        if event.status in ("started", "progress"):
            self._running[key] = " ".join(
                part for part in (f"[{event.run}]", event.stage, event.detail) if part
            )
        elif event.status != "note":
            self._running.pop(key, None)

        label = Text(self._writer.clean(one_line("; ".join(self._running.values()))))
        label.truncate(max(live.console.width - 2, 1), overflow="crop")
        if not label:
            live.update("")
        elif isinstance(spinner := live.get_renderable(), Spinner):
            spinner.update(text=label)
        else:
            live.update(Spinner("line", label, style="cyan"), refresh=True)


def _line(event: Event) -> Line:
    line = [(f"[{one_line(event.run)}] " if event.run else "", "dim")]
    if event.status == "note":
        return [*line, ("note: ", "cyan"), (event.detail, "")]
    line += [(f"{event.stage} ", ""), (event.status, STYLES.get(event.status, ""))]
    if event.status != "started":
        line.append((f" in {format_seconds(event.seconds)}", ""))
    if event.detail:
        line.append((f": {event.detail}", ""))
    return line
