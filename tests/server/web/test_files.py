import os
from http.client import HTTPConnection
from random import Random

import pytest

from gameserver.framework.config import make_plan
from gameserver.framework.settings import ConfigError
from tests.support.daemon import Daemon, listen

FILM = Random(0).randbytes(300_000)
FILES = {
    "index.html": b"<h1>Mine</h1>",
    "help/index.html": b"Help",
    "static/js/main.js": b"main",
    "static/site.css": b"mine",
    "assets/a-1f3c.WASM": b"wasm",
    "Build/game.wasm.br": b"br",
    "Build/game.framework.js.gz": b"gz",
    "Build/game.data.br": b"data",
    "source.tar.gz": b"tar",
    "film.mp4": FILM,
    "żółw #1.txt": b"",
    "unknown.kind": b"?",
    ".well-known/security.txt": b"hello",
    ".env": b"PRIVATE",
    ".git/config": b"PRIVATE",
    "../dist-private/notes.txt": b"PRIVATE",
}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    site = tmp_path_factory.mktemp("site") / "dist"
    for name, content in FILES.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(content)
    (site / "inside.html").symlink_to("index.html")
    (site / "outside").symlink_to("../dist-private")
    (site / "circle").symlink_to("circle")
    os.mkfifo(site / "pipe")
    config = 'data = "dist/data"\n' + listen("web", site="dist", site_immutable=["assets"])
    with Daemon(site.parent, config) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log


@pytest.fixture
def get(daemon):
    connection = HTTPConnection(*daemon["web"], timeout=30)

    def get(path, method="GET", **headers):
        connection.request(method, path, None, {k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        response.body = response.read()
        return response

    yield get
    connection.close()


@pytest.mark.parametrize(
    ("path", "name", "kind"),
    [
        ("/", "index.html", "text/html; charset=utf-8"),
        ("/inside.html", "index.html", "text/html; charset=utf-8"),
        ("/help/", "help/index.html", "text/html; charset=utf-8"),
        ("/static/js/main.js", "static/js/main.js", "text/javascript; charset=utf-8"),
        ("/assets/a-1f3c.WASM", "assets/a-1f3c.WASM", "application/wasm"),
        ("/film.mp4?v=1", "film.mp4", "video/mp4"),
        ("/%C5%BC%C3%B3%C5%82w%20%231.txt", "żółw #1.txt", "text/plain; charset=utf-8"),
        ("/unknown.kind", "unknown.kind", "application/octet-stream"),
        ("/.well-known/security.txt", ".well-known/security.txt", "text/plain; charset=utf-8"),
    ],
)
def test_a_file_comes_with_its_type(get, path, name, kind):
    got, head = get(path), get(path, "HEAD")
    assert (got.status, got.body, got.headers["Content-Type"]) == (200, FILES[name], kind)
    assert (head.body, int(head.headers["Content-Length"])) == (b"", len(got.body))
    assert ("immutable" if "assets" in path else "no-cache") in got.headers["Cache-Control"]


def test_the_built_in_pages_stay(get):
    for path in "/matches", "/play", "/leaderboard", "/static/site.css", "/api/games", "/healthz":
        assert (got := get(path)).status == 200
        assert got.body not in FILES.values()
    assert get("/film.mp4", "POST").status == 404


def test_a_folder_gets_its_slash(get):
    assert get("/help?a=b").headers["Location"] == "./help/?a=b"


@pytest.mark.parametrize(
    "path",
    [
        "/../dist-private/notes.txt",
        "/help/%2e%2e%2f%2e%2e/gameserver.toml",
        "/outside/notes.txt",
        "/.env",
        "/.git/config",
        "/circle",
        "/pipe",
        "/assets/",
        "/index.html%00",
        "/index.html/more",
        "/" + "x" * 5000,
    ],
    ids=lambda path: path[:40],
)
def test_nothing_else_is_served(get, path):
    assert get(path).status == 404


def test_the_data_folder_is_never_served(daemon, get):
    names = [each.name for each in (daemon.folder / "dist/data").iterdir()]
    assert {get(f"/data/{name}").status for name in names} == {404}
    assert get(f"/{daemon.config}").status == 404


def test_a_file_is_sent_again_only_when_it_has_changed(daemon, get):
    (page := daemon.folder / "dist/news.txt").write_text("one")
    tag, date = map(get("/news.txt").headers.get, ["ETag", "Last-Modified"])
    assert get("/news.txt", If_None_Match=f'"x", W/{tag}').status == 304
    assert get("/news.txt", If_Modified_Since=date).status == 304
    assert get("/news.txt", If_Modified_Since="soon").status == 200
    page.write_text("two")
    os.utime(page, (1, 1))
    assert get("/news.txt", If_None_Match=tag).body == b"two"
    assert get("/news.txt", If_Modified_Since=date).body == b"two"
    assert get("/news.txt", If_Range=tag, Range="bytes=1-").body == b"two"
    assert get("/news.txt", If_Match=tag).status == 412


@pytest.mark.parametrize(
    ("asked", "status", "part"),
    [
        ("bytes=0-0", 206, slice(0, 1)),
        ("bytes=1000-200000", 206, slice(1000, 200_001)),
        ("bytes=299990-", 206, slice(299_990, 300_000)),
        ("bytes=299990-999999", 206, slice(299_990, 300_000)),
        ("bytes=-10", 206, slice(299_990, 300_000)),
        ("bytes=-999999", 206, slice(0, 300_000)),
        ("bytes=300000-", 416, slice(0)),
        ("bytes=-0", 416, slice(0)),
        ("bytes=5-1", 200, slice(None)),
        ("bytes=0-1,5-6", 200, slice(None)),
        ("lines=1-2", 200, slice(None)),
    ],
)
def test_a_range(get, asked, status, part):
    got = get("/film.mp4", Range=asked)
    assert (got.status, got.body == FILM[part]) == (status, True)
    if status == 206:
        assert got.headers["Content-Range"] == f"bytes {part.start}-{part.stop - 1}/300000"


@pytest.mark.parametrize(("site", "words"), [("absent", "not a folder"), (".", "publish this")])
def test_a_wrong_folder_is_refused(tmp_path, site, words):
    (config := tmp_path / "gameserver.toml").write_text(listen("web", site=site))
    with pytest.raises(ConfigError, match=words):
        make_plan(config)


@pytest.mark.parametrize(
    ("name", "kind", "encoding"),
    [
        ("Build/game.wasm.br", "application/wasm", "br"),
        ("Build/game.framework.js.gz", "text/javascript; charset=utf-8", "gzip"),
        ("Build/game.data.br", "application/octet-stream", "br"),
        ("source.tar.gz", "application/octet-stream", None),
    ],
)
def test_a_packed_file_comes_with_its_encoding(get, name, kind, encoding):
    got = get(f"/{name}")
    assert (got.headers["Content-Type"], got.headers["Content-Encoding"]) == (kind, encoding)
    assert got.body == FILES[name]


def test_a_site_is_isolated_only_if_it_asks(daemon, start_daemon, browser):
    isolated = start_daemon(listen("web", site=str(daemon.folder / "dist"), site_isolated=True))
    with browser.new_page() as page:
        for server, expected in (daemon, False), (isolated, True):
            page.goto(server.url)
            assert page.evaluate("crossOriginIsolated") is expected
