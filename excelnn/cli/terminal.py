"""What all commands share: progress bars, and errors as plain messages."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click

from excelnn.errors import ExcelnnError
from excelnn.progress import Advance

_PATIENCE = 0.7  # seconds that a piece of work may take without a bar


class Commands(click.Group):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """The whole of a short process, which need not take its objects apart before it ends."""
        os.environ.setdefault(
            "PYDANTIC_DISABLE_PLUGINS", "1"
        )  # to seek them, it reads every installed package
        gc.disable()
        atexit.register(gc.freeze)
        return super().__call__(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")  # not every console can show every name
        try:
            with _stopping_cleanly():
                return super().invoke(ctx)
        except ExcelnnError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt as stop:
            sys.unraisablehook = lambda _: None  # what was cut off may complain as it is cleared away
            with suppress(OSError):  # the terminal may be gone
                click.echo("\nStopped. No file was left half written, and earlier files are whole.", err=True)
            ctx.exit(128 + (stop.args[0] if stop.args else signal.SIGINT))


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """`kill` and a closed terminal act as Ctrl-C does, so that scratch files are cleared away."""

    def stop(number: int, frame: object) -> None:
        raise KeyboardInterrupt(number)

    with ExitStack() as restore:
        for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
            # Under nohup, SIGHUP stays ignored.
            if (
                signal.getsignal(number) == signal.SIG_DFL
                and threading.current_thread() is threading.main_thread()
            ):
                restore.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        except Exception as error:
            # Cut off at a bad moment, a library may fail to tidy up. The user still only asked to stop.
            cause: BaseException | None = error
            while cause := cause and cause.__context__:
                if isinstance(cause, KeyboardInterrupt):
                    raise cause from None
            raise


@contextmanager
def progress(label: str, total: int) -> Iterator[Advance]:
    """A bar that appears once the work turns out to be slow, even if the work has nothing to report yet."""
    bar = click.progressbar(length=total, label=label, file=sys.stderr, update_min_steps=max(total // 200, 1))
    lock, waiting = threading.Lock(), 0
    with ExitStack() as shown:

        def show() -> None:
            with lock:
                shown.enter_context(bar)

        def advance(done: int) -> None:
            nonlocal waiting
            waiting += done
            if bar.entered:
                with lock:
                    bar.update(waiting)
                waiting = 0

        timer = threading.Timer(_PATIENCE, show)
        timer.start()
        try:
            yield advance
        finally:
            timer.cancel()
            timer.join()
