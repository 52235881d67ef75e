import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import src.net.packets.Packet.Types;
import src.world.entities.Entity;
import src.world.entities.blocks.Block;
import src.world.entities.enemies.Enemy;
import src.world.entities.player.PlayerCommon;
import src.world.entities.player.powers.PowerUp;

/** Writes codecs/objectpackets/conformance/streams into the folder that it is given. */
public final class Streams {
    private static final Object RESET = new Object();
    private static String folder;

    public static void main(String[] args) throws IOException {
        folder = args[0];
        write("every_packet", "Jo",
            packet(Types.ACTENTITYPOSITION, 5000, 12.5f, -3.25f, 0f, 1f),
            packet(Types.NEWENTITY, 5001, Entity.Type.PLATOFRMRD, 1f, 2f, 3f, 4f, true),
            packet(Types.REMOVEENTITY, 5001),
            packet(Types.ACTENEMY, 5002, Enemy.StateType.ATTACK, 0.75f, false),
            packet(Types.ACTDAMAGEENEMY, 5002, 1, 0.5f, -0.5f, 5f),
            packet(Types.ACTOTHERPLAYER, -1, PlayerCommon.AnimationType.RUN, true,
                PlayerCommon.StateType.RUN, PowerUp.Type.SWORD),
            packet(Types.ACTBREAKBLOCK, 5003, Block.StateType.BREAK),
            packet(Types.ACTSCORE, -1, 300),
            packet(Types.ACTENTITYCOLOR, 5002, 1f, 0.5f, 0.25f, 1f),
            packet(Types.MESSAGE, "Jo", "Hola"),
            packet(Types.GAMESTART));

        Integer entity = 5000;
        Object[] removal = packet(Types.REMOVEENTITY, entity);
        write("references", "Jo", packet(Types.MESSAGE, "Jo", "Jo"),
            packet(Types.ACTDAMAGEENEMY, entity, entity, 0f, 0f, 0f), removal, removal);
        write("reset", "Jo", removal, RESET, removal, RESET, RESET,
            packet(Types.MESSAGE, "Jo", "Jo"));
        write("nulls", null, packet(Types.MESSAGE, null, null),
            packet(Types.ACTOTHERPLAYER, -1, null, false, PlayerCommon.StateType.IDLE, null));
        write("modified_utf8", "Jo",
            (Object) packet(Types.MESSAGE, "\u017b\u00f3\u0142w", "\0\ud83d\udc22"));
        write("long_string", "\u73a9".repeat(22_000));

        List<Object> old = new ArrayList<>(List.of((Object) removal));
        for (int i = 0; i < 500; i++) {
            old.add(packet(Types.ACTENTITYPOSITION, 5000, (float) i, 0f, 0f, 0f));
        }
        old.add(packet(Types.MESSAGE, "Jo", "Still me"));
        old.add(removal);
        write("old_references", "Jo", old.toArray());

        write("other_class", "Jo", (Object) packet(Types.MESSAGE, "Jo", new HashMap<>()));
        write("other_number", "Jo", (Object) packet(Types.REMOVEENTITY, 5000L));
        write("no_array", "Jo", "Hola");
        write("nested_array", "Jo", (Object) packet(Types.MESSAGE, "Jo", packet("Hola")));
        write("too_few_fields", "Jo", (Object) packet(Types.MESSAGE, "Jo"));
        write("too_many_fields", "Jo", (Object) packet(Types.REMOVEENTITY, 5000, 5001));
        write("wrong_field", "Jo", (Object) packet(Types.REMOVEENTITY, 5000f));
    }

    private static Object[] packet(Object... elements) {
        return elements;
    }

    private static void write(String file, String player, Object... objects) throws IOException {
        try (var out = new ObjectOutputStream(new FileOutputStream(folder + "/" + file + ".bin"))) {
            out.writeObject(packet(Types.CONNECTPLAYER, player));
            for (Object object : objects) {
                if (object == RESET) {
                    out.reset();
                } else {
                    out.writeObject(object);
                }
            }
        }
    }
}
