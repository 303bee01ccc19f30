import net from "node:net"
import tls from "node:tls"
import type { Server } from "../server.ts"

/** `onConnect` runs once the server's certificate, if there is one, has been checked. */
export const dial = (server: Pick<Server, "host" | "port" | "tls">, onConnect?: () => void): net.Socket => {
  const { host, port } = server
  const socket = server.tls
    ? tls.connect({ host, port, servername: net.isIP(host) ? undefined : host, ...server.tls }, onConnect)
    : net.connect({ host, port }, onConnect)
  return socket.setNoDelay(true)
}
