import { type Header, isHopByHop } from "../../kernel/model/exchange.ts"
import type { Target } from "../../kernel/services/lab.ts"
import { isAllowedHost } from "../../kernel/settings/allowlist.ts"

/** How long requests under way get to finish once recording stops. */
export const GRACE_MS = 5000

/** With the client's Host, legacy's links lead back through the proxy. A remote host may route by its own name. */
export const keepsHost = ({ url }: Target): boolean => url.startsWith("http:") && isAllowedHost(new URL(url).hostname)

/** Whether a request's header is the client's to say, rather than set anew by whoever sends it. */
export const isRecorded = ([name]: Header): boolean => !isHopByHop(name) && !/^(?:host|content-length)$/i.test(name)
