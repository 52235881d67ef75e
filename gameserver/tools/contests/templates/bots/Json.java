// Java has no JSON of its own. Here a value is a Map, List, String, Long, Double, Boolean or null.
// A whole number that is too large for a Long is a BigInteger.

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

final class Json {
    private final String text;
    private int at = 0;

    private Json(String text) {
        this.text = text;
    }

    /** Read a line from the server, which is always well formed. */
    static Object read(String text) {
        return new Json(text).value();
    }

    /** Write a value on one line, in ASCII. */
    static String write(Object value) {
        if (value instanceof Map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, item) -> members.add(quote("" + key) + ":" + write(item)));
            return members.toString();
        }
        if (value instanceof Iterable) {
            StringJoiner items = new StringJoiner(",", "[", "]");
            ((Iterable<?>) value).forEach(item -> items.add(write(item)));
            return items.toString();
        }
        boolean isBare = value == null || value instanceof Number || value instanceof Boolean;
        return isBare ? String.valueOf(value) : quote(value.toString());
    }

    private static String quote(String string) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : string.toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') quoted.append(String.format("\\u%04x", (int) c));
            else quoted.append(c);
        }
        return quoted.append('"').toString();
    }

    private Object value() {
        if (take("{")) {
            Map<String, Object> members = new LinkedHashMap<>();
            while (!take("}")) {
                String key = (String) value();
                take(":");
                members.put(key, value());
                take(",");
            }
            return members;
        }
        if (take("[")) {
            List<Object> items = new ArrayList<>();
            while (!take("]")) {
                items.add(value());
                take(",");
            }
            return items;
        }
        if (take("\"")) return string();
        if (take("true")) return true;
        if (take("false")) return false;
        return take("null") ? null : number();
    }

    private String string() {
        StringBuilder string = new StringBuilder();
        for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
            if (c != '\\') string.append(c);
            else if ((c = text.charAt(at++)) == 'u') string.append((char) Integer.parseInt(text.substring(at, at += 4), 16));
            else string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(c)));
        }
        return string.toString();
    }

    private Number number() {
        int start = at;
        while (at < text.length() && "+-.0123456789Ee".indexOf(text.charAt(at)) >= 0) at++;
        String word = text.substring(start, at);
        if (!word.matches("-?[0-9]+")) return Double.valueOf(word);
        BigInteger whole = new BigInteger(word);
        if (whole.bitLength() < 64) return whole.longValue();
        return whole;
    }

    /** Pass over this word, if it comes next. */
    private boolean take(String word) {
        while (at < text.length() && text.charAt(at) <= ' ') at++;
        boolean isNext = text.startsWith(word, at);
        if (isNext) at += word.length();
        return isNext;
    }
}
