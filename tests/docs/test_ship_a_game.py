"""Follows `docs/ship-a-game.md` on free ports, with real nginx and Chromium."""

import re
import socket
import subprocess
import sys

from playwright.sync_api import expect

from benchmarks.backends import free_port
from gameserver.framework.wire.sockets import raise_file_limit
from gameserver.tools.load.websocket import handshake, json_frame
from tests.docs.test_tutorials import BLOCK, run
from tests.support import needs
from tests.support.browser import browser, visit  # noqa: F401
from tests.support.daemon import Daemon, eventually, listen, run_cli
from tests.support.relay import Relay

DAEMON, PROXY, LOGIN, RESULTS = "8400", "8080", "9000", "9001"


def free_ports(names):
    return {name: free_port() for name in names}


def follow(folder, ports):
    page = (needs.ROOT / "docs/ship-a-game.md").read_text()
    page = re.sub("|".join(ports), lambda port: str(ports[port[0]]), page)
    for language, title, text in BLOCK.findall(page):
        if title:
            (folder / title).write_text(text)
        elif language == "sh":
            subprocess.run(text, shell=True, cwd=folder, check=True)
        elif language == "console":
            run(*text.removeprefix("$ ").splitlines(), cwd=folder)


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def status(page):
    return expect(page.get_by_role("status"))


def start_match(*pages):
    pages[0].get_by_role("button", name="Play").click()
    status(pages[0]).to_have_text("Waiting for an opponent…")
    pages[1].get_by_role("button", name="Play").click()


def mark(page, column, row):
    (cell := page.get_by_title(f"Column {column}, row {row}")).click()
    expect(cell).not_to_be_empty()


def test_two_users_play_through_a_cut_and_a_kill_and_the_result_arrives(tmp_path, stack, visit):  # noqa: F811
    def start(port, *command):
        process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
        stack.callback(stack.enter_context(process).terminate)
        eventually(lambda: is_open(ports[port]))
        return process

    needs.program("openssl")
    follow(tmp_path, ports := free_ports([DAEMON, PROXY, LOGIN, RESULTS]))
    daemon = stack.enter_context(Daemon(tmp_path, (tmp_path / "gameserver.toml").read_text()))
    start(PROXY, needs.program("nginx"), "-e", "stderr", "-p", ".", "-c", "nginx.conf")
    start(LOGIN, sys.executable, "login.py")
    relay = stack.enter_context(Relay(lambda: ("127.0.0.1", ports[PROXY])))
    ada = visit(relay.url, http_credentials={"username": "ada", "password": "one"})
    bo = visit(relay.url, http_credentials={"username": "bo", "password": "two"})
    status(ada).to_have_text("Hello, Ada.")
    start_match(ada, bo)
    mark(ada, 1, 1)

    relay.is_down = True
    relay.cut()
    status(bo).to_have_text("Reconnecting…")
    relay.is_down = False
    mark(bo, 1, 2)
    mark(ada, 2, 1)

    daemon.stop(9)
    status(bo).to_have_text("Reconnecting…")
    daemon.start()
    mark(bo, 4, 4)
    mark(ada, 3, 1)
    status(ada).to_have_text("You won!")
    status(bo).to_have_text("You lost.")

    eventually(lambda: "ConnectionRefusedError" in daemon.log)
    results = start(RESULTS, sys.executable, "results.py").stdout
    assert results.readline() + results.readline() == "user-1 win\nuser-2 loss\n"
    rated = eventually(lambda: daemon.get("/api/leaderboard/tictactoe")["players"])
    assert [each["name"] for each in rated] == ["Ada", "Bo"]
    guest = run_cli("bot", "tictactoe", "--server", daemon.url)
    assert "Guests cannot" in guest.stderr


def test_the_new_front_end_plays_as_guests_and_outlasts_a_reload(tmp_path, stack, visit):  # noqa: F811
    run_cli("new", "game", "mine", "--web", cwd=tmp_path)
    config = (tmp_path / "gameserver.toml").read_text().replace(":8400:", ":0:")
    daemon = stack.enter_context(Daemon(tmp_path, config))
    start_match(first := visit(daemon.url), second := visit(daemon.url))
    mark(first, 1, 1)
    second.reload()
    second.get_by_title("Column 1, row 1").click()
    expect(second.get_by_role("alert")).to_have_text("That cell is taken.")
    for page, cell in (second, (1, 2)), (first, (2, 2)), (second, (1, 3)), (first, (3, 3)):
        mark(page, *cell)
    status(first).to_have_text("You won!")
    start_match(second, first)
    status(second).to_have_text("Your turn.")


def test_the_proxy_holds_2000_websockets(tmp_path, stack, start_daemon):
    ports = free_ports([PROXY]) | {DAEMON: start_daemon(listen("web"))["web"][1]}
    blocks = BLOCK.findall((needs.ROOT / "docs/ship-a-game.md").read_text())
    (text,) = (text for _, title, text in blocks if title == "nginx.conf")
    (tmp_path / "nginx.conf").write_text(re.sub("|".join(ports), lambda p: str(ports[p[0]]), text))
    command = needs.program("nginx"), "-e", "stderr", "-p", ".", "-c", "nginx.conf"
    stack.callback(stack.enter_context(subprocess.Popen(command, cwd=tmp_path)).terminate)
    eventually(lambda: is_open(ports[PROXY]))
    address = "127.0.0.1", ports[PROXY]
    raise_file_limit()
    players = []
    while len(players) < 2000:
        some = [stack.enter_context(socket.create_connection(address, 30)) for _ in range(100)]
        players += some
        for player in some:
            player.sendall(handshake(address, "/ws"))
        for player in some:
            assert b" 101 " in player.recv(4096)
            player.sendall(json_frame({"type": "hello", "name": f"Guest {player.fileno()}"}))
    for player in players:
        player.sendall(json_frame({"type": "my_rooms", "id": "still here"}))
    for player in players:
        heard = b""
        while b"still here" not in heard:
            heard += (data := player.recv(65536))
            assert data, heard
