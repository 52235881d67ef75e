// The tab's title, which has a mark while anything waits for this player.

let isTurnHere = false;
let elsewhere = null;
let text = document.title;

function show() {
  const mark = isTurnHere ? "Your turn" : elsewhere;
  const title = mark ? `● ${mark} · ${text}` : text;
  if (document.title !== title) document.title = title;
}

export function setTitle(words) {
  text = `${words} · gameserver`;
  show();
}

/** For the room on this page. */
export function markTurn(isMyTurn) {
  isTurnHere = isMyTurn;
  show();
}

/** A few words for the most pressing thing that is not on this page, or none. */
export function markElsewhere(words) {
  elsewhere = words;
  show();
}
