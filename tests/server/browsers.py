"""Real browsers that reach nothing but loopback, and ways to drive the page."""

import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.support import wait_for

PHONE, LAPTOP, FULL_HD = (
    {"width": w, "height": h} for w, h in ((390, 800), (1512, 860), (1920, 1080))
)
PUBLIC_NAME = "photos.example"
expect.set_options(timeout=30_000)


def chromium(playwright):
    rules = f"MAP {PUBLIC_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags = [
        "--disable-background-networking",
        "--disable-gpu",
        "--no-proxy-server",
        f"--host-resolver-rules={rules}",
    ]
    program = _program("chromium-headless-shell", "chromium")  # the first takes far less time
    return playwright.chromium.launch(executable_path=program, args=flags)


def firefox(playwright):
    """It looks no name up, and sends all but loopback to a closed port there."""
    settings = {"network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 1}
    for scheme in ("http", "ssl"):
        settings |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": 9}
    for switch in ("proxy.failover_direct", "proxy.allow_bypass", "connectivity-service.enabled"):
        settings[f"network.{switch}"] = False
    program = _program("firefox-esr", "firefox")
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=settings
    )


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs `{names[0]}`")


def press(page, name, **options):
    page.get_by_role("button", name=name, exact=True).click(**options)


@contextmanager
def delayed(page, pattern, times=None):
    """Such requests, or the first few, are answered only once the block has ended."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=times)
    yield
    wait_for(lambda: page.wait_for_timeout(1) or held)  # routes are handled only during a call
    with page.expect_request_finished(lambda request: request == held[-1].request):
        for route in held:
            route.continue_()
        page.unroute(pattern)
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn, 100)))")


def visit(page, address):
    """As Back does, and so without loading the page again."""
    page.evaluate(
        "to => (history.pushState(null, '', `/?${to}`), dispatchEvent(new Event('popstate')))",
        address,
    )


def shown(page):
    """The ids of the tiles that are drawn."""
    # This looks on every frame, where `expect` would wait up to a second between two looks.
    return page.wait_for_function(
        """() => document.querySelector("#grid[aria-busy=false] .tile")
            && [...document.querySelectorAll(".tile")].map(tile => tile.dataset.id)"""
    ).json_value()


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")
    page.wait_for_function("words => document.title == `${words} · Likewise`", arg=words)
    return shown(page)


def tile(page, id_):
    return page.locator(f".tile[data-id='{id_}']")


def says(page, progress):
    """Wait until the line that tracks the job starts so, and the marks are saved."""
    expect(page.locator("#progress")).to_contain_text(progress)
    expect(page.locator("#saving")).not_to_contain_text("ing…")


def assert_accessible(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    # The schemes differ only in their colours, so one of them needs only the rules on those.
    for scheme, rules in (
        ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
        ("light", {}),
    ):
        page.emulate_media(color_scheme=scheme)
        options = {"resultTypes": ["violations"], **rules}
        found = page.evaluate("options => axe.run(options).then(all => all.violations)", options)
        assert [v for v in found if v["impact"] in ("serious", "critical")] == []


@contextmanager
def tls_proxy(url, folder):
    """Yields the public address of a proxy on loopback that ends TLS."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", f"/CN={PUBLIC_NAME}"]
    subprocess.run([_program("openssl"), *request, "-keyout", key, "-out", certificate], check=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as outer,
                socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as inner,
            ):
                while True:
                    [source, *_], _, _ = select.select([outer, inner], [], [])
                    if not (data := source.recv(1 << 16)):
                        return
                    (inner if source is outer else outer).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"https://{PUBLIC_NAME}:{proxy.server_address[1]}"
        finally:
            proxy.shutdown()
