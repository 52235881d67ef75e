package src.net.packets;

/** Enums travel by name, so the package and the class are named as in the game. */
public final class Packet {
    public enum Types {
        CONNECTPLAYER, DISCONNECTPLAYER, NEWPLAYER, GAMESTART, ACTENTITYPOSITION, NEWENTITY,
        REMOVEENTITY, ACTENEMY, ACTDAMAGEENEMY, ACTOTHERPLAYER, ACTBREAKBLOCK, ACTSCORE,
        ACTENTITYCOLOR, MESSAGE
    }
}
