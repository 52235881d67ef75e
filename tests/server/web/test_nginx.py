"""The set-up of `docs/proxies.md`, taken from the page, with real nginx and Chromium."""

import re
import socket
import ssl
import subprocess
from contextlib import ExitStack
from http.client import HTTPSConnection

import pytest
from playwright.sync_api import expect

from tests.support import needs
from tests.support.daemon import Daemon, eventually
from tests.support.qr import read_screenshot

PAGE = (needs.ROOT / "docs/proxies.md").read_text()
AROUND = """
daemon off; pid nginx.pid; error_log stderr;
{}
http {{
    access_log off; client_body_temp_path tmp; proxy_temp_path tmp;
    fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    {}
}}
"""


def block(language, number=0):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)[number]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The daemon, and nginx's port."""
    nginx, openssl = needs.program("nginx"), needs.program("openssl")
    folder = tmp_path_factory.mktemp("nginx")
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run([openssl, *make.split()], cwd=folder, check=True, capture_output=True)
    with ExitStack() as stack:
        daemon = stack.enter_context(Daemon(folder, block("toml").replace(":8400:", ":0:")))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = block("nginx").replace("listen 443", f"listen 127.0.0.1:{port}")
        server = server.replace(":8400", f":{daemon['web'][1]}").replace("/etc/ssl/games/", "")
        (folder / "nginx.conf").write_text(AROUND.format(block("nginx", 1), server))
        command = [nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
        stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)

        def is_up():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        eventually(is_up)
        yield daemon, port
    assert "Traceback" not in daemon.log


def test_a_match_is_played_and_replayed_under_the_sub_path(site, visit):
    root = f"https://127.0.0.1:{site[1]}/games/"
    page, asked = visit("about:blank", ignore_https_errors=True), []
    page.on("response", lambda response: asked.append((response.url, response.status)))
    page.goto(root[:-1])
    expect(page.get_by_text(root[:-1], exact=True)).to_be_visible()
    page.get_by_role("link", name="Start a game").click()
    page.locator("[name=game][value=gomoku]").check()
    page.locator("#entrance [name=name]").fill("Ada")
    page.get_by_role("button", name="Create a room").click()
    page.wait_for_url(re.compile(rf"{root}rooms/\d+"))
    expect(page.locator("#qr")).to_be_visible()
    assert read_screenshot(page) == [f"{root}join#{page.locator('#code').inner_text()}"]
    friend = visit(page.url, ignore_https_errors=True)
    friend.locator("#sit [name=name]").fill("Bob")
    friend.get_by_role("button", name="Take a seat").click()
    for each in friend, page:
        each.get_by_role("button", name="Ready", exact=True).click()
    page.get_by_role("link", name="Link", exact=True).click()
    page.wait_for_url(re.compile(rf"{root}matches/\w+"))
    expect(page.get_by_text("Bob").first).to_be_visible()
    page.get_by_role("link", name="Leaderboard").click()
    page.wait_for_url(f"{root}leaderboard")
    assert [each for each in asked[1:] if not each[0].startswith(root) or each[1] >= 400] == []


def test_a_client_is_known_by_its_own_address_whatever_it_claims(site):
    daemon, port = site
    context = ssl.create_default_context(cafile=daemon.folder / "cert.pem")
    context.check_hostname = False
    client = HTTPSConnection("127.0.0.1", port, source_address=("127.0.0.9", 0), context=context)
    client.request("GET", "/games/admin/rooms", headers={"X-Forwarded-For": "192.0.2.1"})
    assert client.getresponse().status == 401
    client.close()
    eventually(lambda: re.search(r"operator_refused.*127\.0\.0\.9", daemon.log))


def test_a_page_on_an_allowed_site_can_post_json_and_read_the_answer(site, start_daemon, browser):
    other = site[0].url
    daemon = start_daemon(block("toml").replace(":8400:", ":0:") + f'origins = ["{other}/"]')
    post = """async url => {
        const headers = {"Content-Type": "application/json"};
        return (await fetch(url, {method: "POST", body: "{}", headers})).status;
    }"""
    with browser.new_page() as page:
        page.goto(f"{other}/healthz")
        assert page.evaluate(post, f"{daemon.url}/api/bots") == 400


def test_it_allows_as_many_connections_as_the_tutorials_file_which_is_tested_with_2000():
    tutorial = (needs.ROOT / "docs/ship-a-game.md").read_text()
    assert all(line in tutorial for line in block("nginx", 1).splitlines())
