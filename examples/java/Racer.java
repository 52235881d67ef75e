import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import src.net.packets.Packet.Types;

/** One player's connection to an objectpackets server, over Java's own object streams. */
final class Racer {
    /** Stands for the sender's id in a packet. */
    static final int ME = -1;

    private static final int FIRST_PLAYER_ID = 1_000_000_000;
    private static final int TIMEOUT_MILLIS = 60_000;

    final String name;
    final Set<Types> typesSeen = EnumSet.noneOf(Types.class);
    int id;
    int positionsReceived;

    private final Socket socket = new Socket();
    private final ObjectOutputStream out;
    private final ObjectInputStream in;

    Racer(InetSocketAddress server, String name) throws IOException {
        this.name = name;
        socket.connect(server, TIMEOUT_MILLIS);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        out = new ObjectOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        out.flush();
        // This waits for the server's stream header (OP-1).
        in = new ObjectInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    /** Enters a room that holds these players, and learns our id from our colour's echo (OP-4). */
    void join(float red, float green, float blue, Racer... present) throws IOException {
        send(Types.CONNECTPLAYER, name);
        send(Types.ACTENTITYCOLOR, ME, red, green, blue, 1f);
        for (Racer other : present) {
            expect(Types.NEWPLAYER, other.id, other.name); // OP-3
        }

        Object[] echo = receive("its own colour");
        if (echo.length < 2 || !(echo[1] instanceof Integer given) || given < FIRST_PLAYER_ID) {
            throw mismatch("its own colour with a player's id", echo); // OP-8
        }
        id = given;
        check(echo, Types.ACTENTITYCOLOR, id, red, green, blue, 1f);

        for (Racer other : present) {
            other.expect(Types.NEWPLAYER, id, name);
            other.expect(echo);
        }
    }

    void send(Object... packet) throws IOException {
        out.writeObject(packet);
        out.flush();
        typesSeen.add((Types) packet[0]);
    }

    /** Reads the next packet, which must be exactly this one. */
    void expect(Object... expected) throws IOException {
        check(receive(Arrays.toString(expected)), expected);
    }

    void leave() throws IOException {
        socket.close();
    }

    private void check(Object[] packet, Object... expected) throws ProtocolException {
        if (!Arrays.equals(packet, expected)) {
            throw mismatch(Arrays.toString(expected), packet);
        }
        typesSeen.add((Types) packet[0]);
        if (packet[0] == Types.ACTENTITYPOSITION) {
            positionsReceived++;
        }
    }

    private Object[] receive(String awaited) throws IOException {
        try {
            Object[] packet;
            do { // A server's CONNECTPLAYER only introduces classes and constants.
                packet = (Object[]) in.readObject();
            } while (packet.length > 0 && packet[0] == Types.CONNECTPLAYER);
            return packet;
        } catch (IOException | ClassNotFoundException | ClassCastException cause) {
            throw new IOException(name + " was waiting for " + awaited + ": " + cause, cause);
        }
    }

    private ProtocolException mismatch(String expected, Object[] packet) {
        return new ProtocolException(
                name + " expected " + expected + ", but got " + Arrays.toString(packet));
    }
}
