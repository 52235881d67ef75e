package src.world.entities.enemies;

/** Enums travel by name, so the package and the class are named as in the game. */
public final class Enemy {
    public enum StateType {
        IDLE, WALK, ATTACK, DAMAGE
    }
}
