// The drawings that this tab has shown its player. While a match runs, the server gives only the public past.

const KEPT = 600;

/** `at` gives the drawing that followed the entry of that time, if the tab has seen it. */
export function keepOwnDrawings(me, room) {
  const drawings = new Map();
  let awaited = null; // the time of the entry whose drawing has not come yet
  let latest = room.drawing;

  function keep() {
    const { drawing } = room;
    if (drawing && drawing !== latest && awaited !== null && me.isOnline) {
      drawings.set(awaited, drawing);
      if (drawings.size > KEPT) drawings.delete(drawings.keys().next().value);
      awaited = null;
    }
    latest = drawing;
  }

  const stops = [
    room.on("started", () => {
      drawings.clear();
      awaited = me.isOnline ? 0 : null; // on coming back, it may be far on
    }),
    room.on("entry", ({ at }) => (awaited = at)),
    room.on("change", keep),
    me.on("offline", () => (awaited = null)),
  ];
  return { at: (time) => drawings.get(time), stop: () => stops.forEach((stop) => stop()) };
}
