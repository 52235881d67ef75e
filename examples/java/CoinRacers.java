import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.Set;
import src.net.packets.Packet.Types;
import src.world.entities.Entity;
import src.world.entities.blocks.Block;
import src.world.entities.enemies.Enemy;
import src.world.entities.player.PlayerCommon;
import src.world.entities.player.PlayerCommon.AnimationType;
import src.world.entities.player.powers.PowerUp;

/**
 * Two players race in an empty room of an objectpackets server, and check all that they receive.
 *
 * <pre>
 * javac -d OUT $(find examples/java -name '*.java')
 * java -cp OUT CoinRacers HOST PORT [NAME1 NAME2]
 * </pre>
 */
public final class CoinRacers {
    // Escaped, so that the source compiles to the same names in any locale.
    private static final String FIRST_NAME = "T\u00f5nu \ud83d\udc22";
    private static final String SECOND_NAME = "\u73a9\u5bb61";

    // Enough for each player to read past a reset, which the server sends every 2,000 packets.
    private static final int LAPS = 52;
    private static final int STEPS_PER_LAP = 50;

    private static final int ENEMY = 1;
    private static final int BLOCK = 300;

    public static void main(String[] args) {
        if ((args.length != 2 && args.length != 4) || !args[1].matches("\\d{1,5}")) {
            System.err.println("Usage: java CoinRacers HOST PORT [NAME1 NAME2]");
            System.exit(2);
        }
        boolean named = args.length == 4;
        try {
            var server = new InetSocketAddress(args[0], Integer.parseInt(args[1]));
            race(server, named ? args[2] : FIRST_NAME, named ? args[3] : SECOND_NAME);
        } catch (IOException | IllegalArgumentException cause) {
            System.err.println("The race failed: " + cause);
            System.exit(1);
        }
    }

    private static void race(InetSocketAddress server, String firstName, String secondName)
            throws IOException {
        var first = new Racer(server, firstName);
        first.join(1f, 0.5f, 0.25f);
        var second = new Racer(server, secondName);
        second.join(0.25f, 0.5f, 1f, first);
        relay(second, first, Types.MESSAGE, second.name, "Ready, " + first.name + "?");

        first.send(Types.GAMESTART);
        first.expect(Types.GAMESTART);
        second.expect(Types.GAMESTART);

        // Positions come first: until a player has sent one, its chat is held back (OP-10).
        for (int lap = 0; lap < LAPS; lap++) {
            runLap(first, second, lap);
            runLap(second, first, lap);
        }
        fight(first, second);
        relayAsSelf(second, first, Types.ACTSCORE, Racer.ME, 3);
        relayAsSelf(first, second, Types.ACTSCORE, Racer.ME, 7);
        relay(first, second, Types.MESSAGE, first.name, "Good race!");

        second.leave();
        first.expect(Types.DISCONNECTPLAYER, second.id); // OP-5
        first.expect(Types.MESSAGE, "Servidor", second.name + " se ha desconectado");
        first.leave();

        Set<Types> types = EnumSet.copyOf(first.typesSeen);
        types.addAll(second.typesSeen);
        System.out.println("Packet types seen: " + types.size() + " of " + Types.values().length);
        System.out.println(
                "Positions received: " + (first.positionsReceived + second.positionsReceived));
        System.out.println("The first player won 7 to 3.");
    }

    private static void runLap(Racer runner, Racer watcher, int lap) throws IOException {
        for (int step = 0; step < STEPS_PER_LAP; step++) {
            runner.send(position(Racer.ME, lap, step));
        }
        for (int step = 0; step < STEPS_PER_LAP; step++) {
            watcher.expect(position(runner.id, lap, step));
        }
    }

    private static Object[] position(int id, int lap, int step) {
        return new Object[] {Types.ACTENTITYPOSITION, id, step * 0.1f, lap * 1.5f, 6f, -9.8f};
    }

    /** The host spawns and moves an enemy, and its guest defeats that and breaks a block. */
    private static void fight(Racer host, Racer guest) throws IOException {
        relay(host, guest, Types.NEWENTITY, ENEMY, Entity.Type.DRAGON, 4f, 2f, -1f, 0f, true);
        relay(host, guest, Types.NEWENTITY, BLOCK, Entity.Type.BREAKBLOCK, 9f, 2f, 0f, 0f, false);
        relay(host, guest, Types.ACTENTITYCOLOR, ENEMY, 0f, 0.75f, 0f, 1f);
        relay(host, guest, Types.ACTENTITYPOSITION, ENEMY, 3.5f, 2f, -1f, 0f);
        relay(host, guest, Types.ACTENEMY, ENEMY, Enemy.StateType.ATTACK, 0.75f, true);
        relayAsSelf(host, guest, Types.ACTOTHERPLAYER, Racer.ME,
                null, true, PlayerCommon.StateType.IDLE, null);

        relayAsSelf(guest, host, Types.ACTOTHERPLAYER, Racer.ME,
                AnimationType.DASH, false, PlayerCommon.StateType.DASH, PowerUp.Type.SWORD);
        relay(guest, host, Types.ACTDAMAGEENEMY, ENEMY, 2, 0.6f, -0.8f, 5f);
        relay(guest, host, Types.ACTBREAKBLOCK, BLOCK, Block.StateType.BREAK);
        relay(host, guest, Types.REMOVEENTITY, ENEMY);
    }

    /** Sends a packet that must arrive as it is. */
    private static void relay(Racer from, Racer to, Object... packet) throws IOException {
        from.send(packet);
        to.expect(packet);
    }

    /** Sends a packet that must arrive with the sender's id in it. */
    private static void relayAsSelf(Racer from, Racer to, Object... packet) throws IOException {
        from.send(packet);
        Object[] expected = packet.clone();
        expected[1] = from.id;
        to.expect(expected);
    }
}
