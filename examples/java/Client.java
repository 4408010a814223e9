import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * A client of the `split` protocol in docs/reference/protocol.md, for Java 17 with no libraries.
 *
 * <p>It reads rows of numbers, parted by commas or spaces, and prints a label for each. It sends $SPLITWATT_TOKEN if
 * that is set. `split` shows the rows to the server, so beyond loopback it needs wss:// or --insecure.
 * It does not open sealed files, encode categories or retry.
 */
public class Client {
    public static void main(String[] words) {
        String[] args = Arrays.stream(words).filter(word -> !word.equals("--insecure")).toArray(String[]::new);
        boolean insecure = args.length < words.length;
        if (args.length < 2 || args.length > 3) {
            System.err.println("usage: java Client.java device.safetensors ws://HOST:PORT [ROWS_FILE] [--insecure]");
            System.exit(2);
        }
        var out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        try (var input = args.length == 3 ? Files.newInputStream(Path.of(args[2])) : System.in) {
            var url = URI.create(args[1]);
            require(insecure || !isExposed(url), "the rows and any token would go to " + url.getHost()
                    + " unencrypted. Use a wss:// address, or add --insecure if you trust the network.");
            var device = new Device(Path.of(args[0]));
            var server = new Server(url, System.getenv("SPLITWATT_TOKEN"), device.model, device.hidden);
            var rows = new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8));
            var random = new SecureRandom();
            for (String line; (line = rows.readLine()) != null; ) {
                if (line.isBlank()) continue;
                double[] row = Arrays.stream(line.strip().split("\\s*,\\s*|\\s+", -1))
                        .mapToDouble(Double::parseDouble).toArray();
                int key = random.nextInt(device.keyCount);
                out.println(device.label(server.hidden(device.encrypt(row, key)), key));
            }
            server.close();
        } catch (Exception error) {
            Throwable cause = error instanceof ExecutionException ? error.getCause() : error;
            String text = cause.getClass() == IOException.class ? cause.getMessage() : cause.toString();
            if (cause instanceof WebSocketHandshakeException refusal) {
                text = "the server answers with HTTP status " + refusal.getResponse().statusCode();
            }
            System.err.println("error: " + text);
            System.exit(1);
        }
    }

    /** Whether what is sent to this address leaves the machine unencrypted. No name is looked up. */
    static boolean isExposed(URI url) {
        boolean loopback = String.valueOf(url.getHost()).matches("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");
        return !loopback && !"wss".equalsIgnoreCase(url.getScheme());
    }

    static void require(boolean sound, String fault) throws IOException {
        if (!sound) throw new IOException(fault);
    }

    static ByteBuffer little(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** The device's file, and the steps that use it. */
    static final class Device {
        private static final Map<String, String> TYPES =
                Map.of("F32", "float32", "F64", "float64", "I32", "int32", "U8", "uint8");
        final byte[] model;
        final int keyCount, features, hidden, outputs;
        private final List<?> labels;
        private final ByteBuffer keys, betas, low, high;

        Device(Path path) throws Exception {
            byte[] file = Files.readAllBytes(path);
            require(!new String(file, StandardCharsets.ISO_8859_1).startsWith("SWSEALED"), path + " is sealed");
            try {
                int start = 8 + Math.toIntExact(little(file).getLong());
                var header = Json.object(new String(file, 8, start - 8, StandardCharsets.UTF_8));
                var metadata = (Map<?, ?>) header.remove("__metadata__");
                var facts = Json.object((String) metadata.get("splitwatt"));
                require(facts.get("kind").equals("device") && facts.get("version").equals("1"),
                        path + " is not a device's file of version 1");

                var digest = MessageDigest.getInstance("SHA-256");
                digest.update(utf8((String) metadata.get("splitwatt")));
                var tensors = new HashMap<Object, ByteBuffer>();
                for (var entry : header.entrySet()) { // in order of name
                    var tensor = (Map<?, ?>) entry.getValue();
                    int[] offsets = ints(tensor.get("data_offsets"));
                    int end = Math.min(start + offsets[1], file.length);
                    byte[] data = Arrays.copyOfRange(file, start + offsets[0], end);
                    String shape = ((List<?>) tensor.get("shape")).stream()
                            .map(String::valueOf).collect(Collectors.joining("x"));
                    digest.update(utf8(entry.getKey() + ":" + TYPES.get(tensor.get("dtype")) + ":" + shape + ":"));
                    digest.update(data);
                    tensors.put(entry.getKey(), little(data));
                }
                require(HexFormat.of().formatHex(digest.digest()).equals(metadata.get("sha256")), path + " is damaged");

                model = HexFormat.of().parseHex((String) facts.get("model"));
                labels = (List<?>) facts.get("labels");
                keys = tensors.get("keys");
                betas = tensors.get("betas");
                low = tensors.get("low");
                high = tensors.get("high");
                int[] shape = ints(((Map<?, ?>) header.get("betas")).get("shape"));
                keyCount = shape[0];
                hidden = shape[1];
                outputs = shape[2];
                features = low.capacity() / 8;
            } catch (RuntimeException error) {
                throw new IOException(path + " is damaged");
            }
        }

        private static int[] ints(Object list) {
            return ((List<?>) list).stream().mapToInt(item -> Integer.parseInt((String) item)).toArray();
        }

        /** Scale and permute. */
        float[] encrypt(double[] row, int key) throws IOException {
            require(row.length == features, "expected " + features + " numbers in a row, got " + row.length);
            float[] sent = new float[features];
            for (int i = 0; i < features; i++) {
                int from = keys.getInt(4 * (key * features + i));
                require(Double.isFinite(row[from]), "a row holds NaN or infinity");
                double least = low.getDouble(8 * from), half = high.getDouble(8 * from) / 2 - least / 2;
                sent[i] = half > 0 ? (float) Math.max(-1, Math.min(1, (row[from] - (least + half)) / half)) : 0;
            }
            return sent;
        }

        Object label(float[] values, int key) {
            double[] scores = new double[outputs];
            int best = 0;
            for (int c = 0; c < outputs; c++) {
                for (int j = 0; j < hidden; j++) {
                    scores[c] += (double) values[j] * betas.getFloat(4 * ((key * hidden + j) * outputs + c));
                }
                if (scores[c] > scores[best]) best = c;
            }
            return labels.get(outputs == 1 && scores[0] > 0 ? 1 : best);
        }
    }

    /** The operation `hidden` of one model, over a websocket. */
    static final class Server implements WebSocket.Listener {
        private static final int HEADER = 21, TIMEOUT_S = 10;
        private static final byte[] START = {'S', 'W', 1, 0}, OPERATION = utf8("hidden"); // version 1, float32
        private final ByteArrayOutputStream parts = new ByteArrayOutputStream();
        private final WebSocket socket;
        private final byte[] model;
        private final int count;
        private volatile CompletableFuture<byte[]> pending = new CompletableFuture<>();
        private int id;

        Server(URI url, String token, byte[] model, int count) throws Exception {
            this.model = model;
            this.count = count;
            var builder = HttpClient.newHttpClient().newWebSocketBuilder();
            if (token != null && !token.isBlank()) builder.header("Authorization", "Bearer " + token.strip());
            socket = builder.buildAsync(url, this).get(TIMEOUT_S, TimeUnit.SECONDS);
        }

        float[] hidden(float[] values) throws Exception {
            var request = little(new byte[HEADER + OPERATION.length + 4 * values.length]);
            request.put(START).putInt(++id).put(model).putInt(values.length);
            request.put((byte) OPERATION.length).put(OPERATION);
            for (float value : values) request.putFloat(value);
            pending = new CompletableFuture<>();
            // Wrapped anew, because Java 17's websocket scrambles a little-endian buffer.
            socket.sendBinary(ByteBuffer.wrap(request.array()), true).get(TIMEOUT_S, TimeUnit.SECONDS);

            byte[] bytes = pending.get(TIMEOUT_S, TimeUnit.SECONDS);
            if (bytes.length > 0 && bytes[0] == '{') {
                var error = Json.object(new String(bytes, StandardCharsets.UTF_8));
                throw new IOException("the server refused: " + error.get("message") + " (" + error.get("error") + ")");
            }
            var reply = little(bytes);
            require(bytes.length == HEADER + 4 * count && Arrays.equals(bytes, 0, 4, START, 0, 4)
                    && reply.getInt(4) == id && reply.getInt(16) == count && reply.get(20) == 0,
                    "the reply is unsound");
            float[] hidden = new float[count];
            reply.position(HEADER).asFloatBuffer().get(hidden);
            for (float value : hidden) require(Float.isFinite(value), "the reply holds NaN or infinity");
            return hidden;
        }

        void close() {
            socket.sendClose(WebSocket.NORMAL_CLOSURE, "").exceptionally(error -> socket).join();
        }

        /** A message may come in several parts. */
        private CompletionStage<?> collect(WebSocket from, byte[] part, boolean last) {
            parts.writeBytes(part);
            if (parts.size() > HEADER + 4 * count + 4096) {
                onError(from, new IOException("the reply is too long"));
                return null;
            }
            if (last) {
                pending.complete(parts.toByteArray());
                parts.reset();
            }
            from.request(1);
            return null;
        }

        @Override
        public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
            byte[] part = new byte[data.remaining()];
            data.get(part);
            return collect(from, part, last);
        }

        @Override
        public CompletionStage<?> onText(WebSocket from, CharSequence data, boolean last) {
            return collect(from, utf8(data.toString()), last);
        }

        @Override
        public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
            onError(from, new IOException("the server closed the connection with code " + code));
            return null;
        }

        @Override
        public void onError(WebSocket from, Throwable error) {
            pending.completeExceptionally(error);
        }
    }

    /** Just enough JSON, since the JDK has none: sorted maps, lists, and every other value as its text. */
    static final class Json {
        private final String text;
        private int at;

        private Json(String text) {
            this.text = text;
        }

        static Map<?, ?> object(String text) {
            return (Map<?, ?>) new Json(text).value();
        }

        private Object value() {
            if (take('"')) return string();
            if (take('[')) {
                var list = new ArrayList<Object>();
                for (; !take(']'); take(',')) list.add(value());
                return list;
            }
            if (take('{')) {
                var map = new TreeMap<Object, Object>();
                for (; !take('}'); take(',')) {
                    Object name = value();
                    take(':');
                    map.put(name, value());
                }
                return map;
            }
            int start = at++;
            while (",]} ".indexOf(text.charAt(at)) < 0) at++;
            return text.substring(start, at);
        }

        private String string() {
            var found = new StringBuilder();
            for (char c; (c = text.charAt(at++)) != '"'; found.append(c)) {
                if (c != '\\') continue;
                c = text.charAt(at++);
                if (c == 'u') c = (char) Integer.parseInt(text, at, at += 4, 16);
                else c = "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(c));
            }
            return found.toString();
        }

        private boolean take(char c) {
            while (Character.isWhitespace(text.charAt(at))) at++;
            boolean found = text.charAt(at) == c;
            if (found) at++;
            return found;
        }
    }
}
