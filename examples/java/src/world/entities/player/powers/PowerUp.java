package src.world.entities.player.powers;

/** Enums travel by name, so the package and the class are named as in the game. */
public final class PowerUp {
    public enum Type {
        SLEEP, SWORD, BOMB, WHEEL, NONE
    }
}
