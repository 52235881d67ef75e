// A bot for @GAME@, on standard input and output. Print your own notes to System.err.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;
import java.util.Random;

public class Bot {
    private static final Random random = new Random();

    // turn.get("view") is what our seat sees, and turn.get("legal") lists the actions that we may take.
    static Object choose(Map<?, ?> turn) {
        List<?> legal = (List<?>) turn.get("legal");
        return legal.get(random.nextInt(legal.size()));
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Map<?, ?> message = (Map<?, ?>) Json.read(line);
            if ("turn".equals(message.get("type"))) {
                System.out.println(Json.write(choose(message)));
                System.out.flush();
            }
        }
    }
}
