import { Unusable } from "./draft.ts"

const words = (text: string): ReadonlyArray<string> => text.trim().split(/\s+/)

const SHORT: Readonly<Record<string, string>> = {
  A: "user-agent",
  b: "cookie",
  d: "data",
  e: "referer",
  F: "form",
  G: "get",
  g: "globoff",
  H: "header",
  I: "head",
  r: "range",
  T: "upload-file",
  u: "user",
  X: "request",
}

/** The options that shape a request, then those that only bear on the connection or the output. */
const WITH_VALUE = new Set(
  words(`
    user-agent cookie data data-ascii data-binary data-raw data-urlencode json referer form form-string header range
    upload-file user request request-target url url-query oauth2-bearer
    c D E m o U w x Y y cacert capath cert cert-type ciphers connect-timeout connect-to cookie-jar dump-header interface
    keepalive-time key key-type limit-rate max-filesize max-redirs max-time noproxy output output-dir pass proxy
    proxy-header proxy-user resolve retry retry-delay retry-max-time speed-limit speed-time stderr tls-max trace
    trace-ascii unix-socket write-out`),
)

const FLAGS = new Set(
  words(`
    get globoff head
    # 0 1 4 6 f i J j k L N O q S s v basic compressed create-dirs disable fail fail-early fail-with-body http1.0 http1.1
    http2 http2-prior-knowledge http3 include insecure ipv4 ipv6 location location-trusted no-buffer no-keepalive
    no-progress-meter path-as-is post301 post302 post303 progress-bar proxy-insecure raw remote-header-name remote-name
    retry-all-errors retry-connrefused show-error show-headers silent ssl-no-revoke tcp-nodelay tlsv1 tlsv1.2 tlsv1.3
    verbose`),
)

export type Option = readonly [name: string, value: string]

/** A command's arguments by their long names, in order. A bare argument is a `url`. */
export const optionsOf = (args: ReadonlyArray<string>): Array<Option> => {
  const options: Array<Option> = []
  for (let at = 0; at < args.length; at++) {
    const arg = args[at]!
    /** Says whether the option took a value. */
    const add = (name: string, attached: string | undefined): boolean => {
      if (!FLAGS.has(name) && !WITH_VALUE.has(name))
        throw new Unusable(`its argument ${at + 1} is an option that cannot be replayed`)
      const value = FLAGS.has(name) ? "" : (attached ?? args[++at])
      if (value === undefined) throw new Unusable("its last option has no value")
      options.push([name, value])
      return !FLAGS.has(name)
    }
    if (!arg.startsWith("-")) options.push(["url", arg])
    else if (arg.startsWith("--no-") && FLAGS.has(arg.slice(5)) && !/get|globoff|head$/.test(arg)) continue
    else if (arg.startsWith("--")) add(arg.slice(2).split("=", 1)[0]!, /=([^]*)/.exec(arg)?.[1])
    else
      arg
        .slice(1)
        .split("")
        .some((letter, index) => add(SHORT[letter] ?? letter, arg.slice(index + 2) || undefined))
  }
  return options
}
