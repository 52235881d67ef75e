package src.world.entities.blocks;

/** Enums travel by name, so the package and the class are named as in the game. */
public final class Block {
    public enum StateType {
        LIVE, BREAK
    }
}
