"""``lassolab serve``"""

import gc
import sys
from contextlib import suppress
from pathlib import Path

import click

from lassolab.cli.options import PATH, study_argument


@click.command("serve")
@study_argument
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets in other devices, as in a classroom.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="0 takes a free one, and so changes the link each time.",
)
@click.option(
    "--public-url",
    metavar="URL",
    help="Where a proxy offers the study, such as https://study.example.org.",
)
@click.option("--qr", type=PATH, metavar="FILE.png", help="Write the link as a QR code.")
@click.option(
    "--until-stdin-closes", is_flag=True, help="Stop when the program that started it goes."
)
def command(
    study_path: Path,
    host: str,
    port: int,
    public_url: str | None,
    qr: Path | None,
    until_stdin_closes: bool,
) -> None:
    """Let people take part from a browser.

    The first line printed is the link, which a restart does not change. Every stroke is saved as
    it is drawn, so the server can be stopped at any time, with Ctrl+C.
    """
    from lassolab.study.file import StudyFile
    from lassolab.study.links import study_link, write_qr_code
    from lassolab.web.serving import Server, listen, origins

    with StudyFile(study_path) as study, listen(host, port) as listener:
        server = Server(study)
        addresses = [public_url] if public_url else origins(host, listener.getsockname()[1])
        link, *others = (study_link(study, address) for address in addresses)
        if qr is not None:
            write_qr_code(link, qr)
        click.echo("\n".join([link, *(f"On another network: {other}" for other in others)]))
        if until_stdin_closes:  # that program takes whatever is on stderr for trouble
            server.stop_at_end_of(sys.stdin.fileno())
        else:
            click.echo(f"Serving {study_path}. Ctrl+C stops it.", err=True)
            if host == "127.0.0.1" and not public_url:
                hint = "Only this computer can open it. For a class, add --host 0.0.0.0."
                click.echo(hint, err=True)
        # A full collection stalls everyone, so make them rare, and leave the libraries out.
        gc.freeze()
        gc.set_threshold(20_000, 20, 50)
        with suppress(KeyboardInterrupt):
            server.run(listener)
