package src.world.entities.player;

/** Enums travel by name, so the package and the class are named as in the game. */
public final class PlayerCommon {
    public enum AnimationType {
        IDLE, WALK, JUMP, FALL, FALLSIMPLE, DOWN, RUN, CHANGERUN, DASH, FLY, FLYIN, FLYUP, FLYEND,
        ABSORB, DAMAGE, CONSUME, CONSUMEPOWER, SLEEP, ABSORBIDLE, ABSORBWALK, ABSORBRUN, ABSORBFALL,
        ABSORBJUMP
    }

    public enum StateType {
        IDLE, WALK, JUMP, FALL, DOWN, RUN, DASH, FLY, ABSORB, STUN, CONSUME, STAR
    }
}
