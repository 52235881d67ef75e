// Who the player is: the options for `connect`. This one is a guest.

// The secret of an earlier visit takes the guest back to its seat, as after a reload.
export const login = {
  name: `Player ${Math.floor(Math.random() * 1000)}`,
  secret: sessionStorage.getItem("secret") ?? undefined,
};
