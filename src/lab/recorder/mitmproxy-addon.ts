/** What the addon tells the harness, one JSON line each. Bytes are base64, and header text is Latin-1. */
export type Message =
  | { readonly type: "listening"; readonly port: number }
  | { readonly type: "request"; readonly id: string; readonly method: string; readonly headers: Wire["headers"] }
  | { readonly type: "failed"; readonly id: string; readonly why: string }
  | {
      readonly type: "answered"
      readonly id: string
      readonly origin: string
      readonly request: Wire & { readonly method: string; readonly path: string }
      readonly response: Wire & { readonly status: number }
    }

interface Wire {
  /** Names and values in turn. */
  readonly headers: ReadonlyArray<string>
  readonly body: string
}

/**
 * The addon that mitmdump loads. It speaks to the harness on descriptor 3: the first line that it reads holds its
 * settings, and each later one a request that may go on, with the headers to send. Flows leave it by no other way.
 */
export const ADDON = String.raw`
import asyncio, base64, json, socket
from mitmproxy import ctx, http


def lines(message):
    return [text.decode("latin-1") for field in message.headers.fields for text in field]


def wire(message, body):
    return {"headers": lines(message), "body": base64.b64encode(body).decode()}


class Harness:
    def __init__(self):
        self.pipe = socket.socket(fileno=3)
        self.settings = json.loads(self.pipe.makefile("rb", buffering=0).readline())
        self.waiting = {}

    async def running(self):
        reader, self.writer = await asyncio.open_connection(sock=self.pipe, limit=self.settings["limit"])
        self.listener = asyncio.create_task(self.listen(reader))
        await self.tell(type="listening", port=ctx.master.addons.get("proxyserver").listen_addrs()[0][1])

    async def listen(self, reader):
        async for line in reader:
            go = json.loads(line)
            self.waiting.pop(go["id"]).set_result(go["headers"])
        ctx.master.shutdown()

    async def tell(self, **message):
        self.writer.write(json.dumps(message).encode() + b"\n")
        await self.writer.drain()

    def is_legacy(self, host, port):
        return (host.lower(), port) == (self.settings["host"], self.settings["port"])

    def refuse(self, flow):
        flow.response = http.Response.make(403, "Only the legacy service is reached through this recorder.\n")

    def http_connect(self, flow):
        if not self.is_legacy(flow.request.host, flow.request.port):
            self.refuse(flow)

    def server_connect(self, data):
        if not self.is_legacy(*data.server.address[:2]):
            data.server.error = "not the legacy service"
        elif data.server.tls:
            # Its certificate is checked against the configured name, whatever the client called it.
            data.server.sni = self.settings["host"]

    async def request(self, flow):
        request, base = flow.request, self.settings["base"]
        path = request.data.path.decode("latin-1")
        scheme = "https" if flow.client_conn.tls else "http"
        origin = f"{scheme}://{request.host_header}"
        if self.settings["forward"]:
            there = self.is_legacy(request.host, request.port) and request.scheme == self.settings["scheme"]
            if not (there and path.startswith(base) and path[len(base) : len(base) + 1] in "/?"):
                return self.refuse(flow)
            origin = f"{request.scheme}://{request.host_header}"
            path = "/" + path[len(base) :].removeprefix("/")
        else:
            request.data.path = (base + path).encode("latin-1")
            if not self.settings["keepHost"]:
                request.host_header = self.settings["authority"]
        sent = dict(wire(request, request.raw_content), method=request.method, path=path)
        flow.metadata["harness"] = {"origin": origin, "request": sent, "body": bytearray()}
        turn = self.waiting[flow.id] = asyncio.Future()
        await self.tell(type="request", id=flow.id, method=request.method, headers=lines(request))
        request.headers = http.Headers((name.encode("latin-1"), value.encode("latin-1")) for name, value in await turn)

    def responseheaders(self, flow):
        if "harness" in flow.metadata:
            body = flow.metadata["harness"]["body"]

            def keep(chunk):
                if len(body) <= self.settings["limit"]:
                    body.extend(chunk)
                return chunk

            flow.response.stream = keep

    async def response(self, flow):
        if (kept := flow.metadata.pop("harness", None)) is None:
            return
        body, status = kept.pop("body"), flow.response.status_code
        if status == 101:
            await self.tell(type="failed", id=flow.id, why="Legacy switched to another protocol.")
        elif len(body) > self.settings["limit"]:
            await self.tell(type="failed", id=flow.id, why="An answer is past the limit on a body.")
        else:
            await self.tell(type="answered", id=flow.id, response=dict(wire(flow.response, body), status=status), **kept)

    async def error(self, flow):
        # The error's own text may quote the traffic.
        if flow.metadata.pop("harness", None) is not None:
            untrusted = "ertificate verify failed" in flow.error.msg
            why = "Legacy's certificate is not trusted." if untrusted else "No complete answer reached the client."
            await self.tell(type="failed", id=flow.id, why=why)


addons = [Harness()]
`
