import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prices a parcel by zone, for each started half kilogram. */
public class Tariff {
    private static final Pattern ROUTE = Pattern.compile("/postage/(home|abroad)/([1-9]\\d{0,4})");

    public static void main(String[] args) throws IOException {
        int port = Integer.parseInt(System.getenv("PORT"));
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
        server.createContext("/", Tariff::handle);
        server.start();
        System.out.println("Tariff on Java " + System.getProperty("java.version"));
    }

    private static void handle(HttpExchange exchange) throws IOException {
        Matcher route = ROUTE.matcher(exchange.getRequestURI().getRawPath());
        if (!route.matches()) {
            send(exchange, 404, "{\"error\":\"no such tariff\"}");
            return;
        }
        BigDecimal step = new BigDecimal("home".equals(route.group(1)) ? "1.10" : "4.35");
        int steps = (Integer.parseInt(route.group(2)) + 499) / 500;
        BigDecimal price = new BigDecimal("2.50").add(step.multiply(BigDecimal.valueOf(steps)));
        send(exchange, 200, "{\"steps\":" + steps + ",\"price\":" + price.toPlainString() + "}");
    }

    private static void send(HttpExchange exchange, int status, String json) throws IOException {
        byte[] body = json.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, body.length);
        try (OutputStream out = exchange.getResponseBody()) {
            out.write(body);
        }
    }
}
