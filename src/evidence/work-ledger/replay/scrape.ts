import * as Effect from "effect/Effect"
import { InvalidInput, messageOf } from "../../../kernel/model/failure.ts"

/** The text of a Prometheus endpoint. A user name and password in the URL go as Basic credentials, and are never shown. */
export const scrape = (endpoint: string): Effect.Effect<string, InvalidInput> =>
  Effect.tryPromise({
    try: async () => {
      if (!URL.canParse(endpoint) || !/^https?:/i.test(endpoint)) throw new Error("it is not an http(s) URL")
      const url = new URL(endpoint)
      const credentials = decodeURIComponent(`${url.username}:${url.password}`)
      const response = await fetch(Object.assign(url, { username: "", password: "" }), {
        headers: credentials === ":" ? {} : { authorization: `Basic ${Buffer.from(credentials).toString("base64")}` },
        redirect: "manual",
        signal: AbortSignal.timeout(10_000),
      })
      if (!response.ok) throw new Error(`it answered ${response.status}`)
      return `${(await response.text()).trimEnd()}\n`
    },
    catch: (error) =>
      new InvalidInput({
        problem: `Could not scrape --metrics-endpoint: ${messageOf((error as Error).cause ?? error)}.`,
        next: "Name a Prometheus endpoint that answers, or leave the option out.",
      }),
  })
