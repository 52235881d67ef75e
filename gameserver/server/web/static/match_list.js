// A paged list of finished matches: see match_list.html. Its search and its page are in the address.

import { $, html, patch, playerName, show, write } from "./dom.js";
import { api, coalesce } from "./http.js";
import { followIdentity, identity } from "./identity.js";
import { duration, gameTitle, moment } from "./words.js";

const PAGE = 12;
const NAMES_SHOWN = 6;
const POLL_MS = 2000;

const filters = $("filters").elements;
const query = () => new URLSearchParams(location.search);
const { account } = $("filters").dataset;
const ownToken = () => (account === identity().name && identity().token) || null;
let oldestShown = null;
let turnedBy = null; // the button whose page is on its way
let scrollWanted = history.state?.scroll;

function row(match) {
  const players = match.players.slice(0, NAMES_SHOWN).flatMap((name, seat) => [
    seat > 0 && html("span", { class: "muted" }, match.players.length === 2 ? " vs. " : ", "),
    playerName({ name, guest: match.guests[seat] }, { class: match.results[seat] === "win" && "winner" }),
  ]);
  const more = match.players.length - NAMES_SHOWN;
  const length = new Date(match.ended_at) - new Date(match.started_at);
  return html(
    "tr",
    {},
    html("th", {}, html("a", { href: `matches/${match.id}` }, gameTitle(match.game))),
    html("td", {}, players, more > 0 && ` and ${more} more`),
    html("td", { class: "result" }, match.verdict),
    html("td", { class: "number muted wide-only" }, duration(length)),
    html("td", { class: "number muted" }, moment(match.ended_at)),
  );
}

function showPage(matches, isSearch, isFirst) {
  const page = matches.slice(0, PAGE);
  oldestShown = page.at(-1)?.id;
  patch($("matches"), page.map(row));
  show($("past"), page.length);
  write($("no-matches"), isSearch ? "No finished match fits this search." : `No ${account && !ownToken() ? "listed " : ""}match has finished yet.`);
  show($("no-matches"), !page.length);
  show($("pager"), !isFirst || matches.length > PAGE);
  $("newer").disabled = isFirst;
  $("older").disabled = matches.length <= PAGE;
  if (turnedBy) showNewPage();
  if (scrollWanted) scrollTo(0, scrollWanted); // the browser tried before there was a list
  scrollWanted = null;
}

/** Its top comes into view. The focus stays on the pager, for one who goes on turning pages. */
function showNewPage() {
  const usable = [turnedBy, $("newer"), $("older")].find((button) => !button.disabled);
  usable?.focus({ preventScroll: true });
  $("past-title").scrollIntoView({ block: "nearest" });
  turnedBy = null;
}

function turn(button, pages) {
  turnedBy = button;
  go(pages, "pushState");
}

const refresh = coalesce(async () => {
  const asked = query();
  const [player, game, before] = [asked.get("player"), asked.get("game"), asked.getAll("before").at(-1)];
  const wanted = { order: "ended", limit: PAGE + 1, before, game, player, account };
  const token = ownToken();
  try {
    const { matches } = await (token ? api("my-matches", wanted, JSON.stringify({ token })) : api("matches", wanted));
    if (String(asked) === String(query())) showPage(matches, player || game, !before);
    write($("list-trouble"), "");
  } catch (failure) {
    write($("list-trouble"), failure.status === 400 ? "There is no such page of matches." : failure.message);
  }
}, 150);

/** `pages` has the `before` of each page that has been turned to. */
function go(pages, how) {
  const wanted = query();
  for (const { name, value } of filters) wanted[value.trim() ? "set" : "delete"](name, value.trim() || undefined);
  wanted.delete("before");
  for (const page of pages) wanted.append("before", page);
  history[how](null, "", location.pathname + (wanted.size ? `?${wanted}` : ""));
  $("newer").disabled = $("older").disabled = true;
  refresh();
}

function followAddress() {
  for (const field of filters) field.value = query().get(field.name) ?? "";
  refresh();
}

$("filters").onsubmit = (event) => event.preventDefault();
// Each further letter of a search is no new place to go back to.
$("filters").oninput = ({ target }) =>
  go([], target.name === "player" && query().has("player") && !query().has("before") ? "replaceState" : "pushState");
$("older").onclick = () => turn($("older"), [...query().getAll("before"), oldestShown]);
$("newer").onclick = () => turn($("newer"), query().getAll("before").slice(0, -1));
addEventListener("popstate", followAddress);
addEventListener("scrollend", () => history.replaceState({ scroll: scrollY }, ""));
document.addEventListener("visibilitychange", refresh);
setInterval(() => document.hidden || refresh(), POLL_MS);
followAddress();
if (account) followIdentity(refresh);
