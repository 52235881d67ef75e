// The tab's title, which has a mark while any game waits for this player.

const waiting = { here: false, elsewhere: false };
let text = document.title;

function show() {
  const title = `${waiting.here || waiting.elsewhere ? "● Your turn · " : ""}${text}`;
  if (document.title !== title) document.title = title;
}

export function setTitle(words) {
  text = `${words} · gameserver`;
  show();
}

/** `where` is "here", for the room on this page, or "elsewhere". */
export function markTurn(where, isMyTurn) {
  waiting[where] = isMyTurn;
  show();
}
