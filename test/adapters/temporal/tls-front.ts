import { execFileSync } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import net from "node:net"
import path from "node:path"
import { pipeline } from "node:stream"
import tls from "node:tls"

/** Mutual TLS in front of `address`, with one certificate for both ends. `settings` goes into `runner.temporal`. */
export async function startTlsFront(address: string, folder: string) {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => path.join(folder, name))
  // The worker's TLS library takes no CA's certificate for a server's.
  const extensions = ["subjectAltName=DNS:temporal.test", "basicConstraints=CA:FALSE"].flatMap((each) => [
    "-addext",
    each,
  ])
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split(" ")
  execFileSync("openssl", [...request, ...extensions, "-keyout", key, "-out", cert], { stdio: "ignore" })
  const own = { cert: fs.readFileSync(cert), key: fs.readFileSync(key) }
  const [host, port] = address.split(":")
  const server = tls.createServer({ ...own, ca: own.cert, requestCert: true, ALPNProtocols: ["h2"] }, (socket) =>
    pipeline(socket.setNoDelay(), net.connect({ host, port: Number(port), noDelay: true }), socket, () => {}),
  )
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    settings: {
      address: `127.0.0.1:${server.address().port}`,
      tls: { ca: cert, cert, key, serverName: "temporal.test" },
    },
    stop: () => void server.close(),
  }
}
