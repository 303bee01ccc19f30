import { isIPv4 } from "node:net"

const isLoopback = (host: string): boolean =>
  host === "localhost" || host === "::1" || (isIPv4(host) && host.startsWith("127."))

/**
 * Whether the harness may connect to a host: it is on loopback, or stands in `allowHosts`, alone or with this port.
 * It goes by spelling, so no name is ever looked up.
 */
export const isAllowedHost = (hostname: string, allowHosts: ReadonlyArray<string> = [], port?: number): boolean => {
  const bare = hostname.toLowerCase().replace(/^\[(.*)\]$/, "$1")
  const bracketed = bare.includes(":") ? `[${bare}]` : bare
  const spellings = new Set([bare, bracketed, `${bracketed}:${port}`])
  return isLoopback(bare) || allowHosts.some((entry) => spellings.has(entry.toLowerCase()))
}
