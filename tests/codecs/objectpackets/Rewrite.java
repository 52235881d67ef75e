import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Arrays;

/** Reads packets from standard input, and writes them out as a client that had made them would. */
public final class Rewrite {
    public static void main(String[] args) throws Exception {
        var in = new ObjectInputStream(new BufferedInputStream(System.in));
        var out = new ObjectOutputStream(new BufferedOutputStream(System.out));
        try {
            while (true) {
                Object[] packet = (Object[]) in.readObject();
                boolean isPreamble = packet.length > 8;
                if (!isPreamble) {
                    out.writeObject(Arrays.stream(packet).map(Rewrite::madeAgain).toArray());
                }
            }
        } catch (EOFException end) {
            out.flush();
        }
    }

    private static Object madeAgain(Object value) {
        if (value instanceof Integer number) {
            return Integer.valueOf(number.intValue());
        }
        if (value instanceof String text) {
            return new String(text); // Or every empty string would be the same object.
        }
        return value instanceof Boolean flag ? Boolean.valueOf(flag.booleanValue()) : value;
    }
}
