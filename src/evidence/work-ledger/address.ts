import * as Effect from "effect/Effect"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { reveal } from "../../kernel/settings/secret.ts"
import type { Settings } from "../../kernel/settings/settings.ts"
import { DEFAULT_TENANT } from "./log/entry.ts"

/** Where a work-ledger is. `name` may be printed; `url` may hold a password. */
export interface Address {
  readonly kind: "sqlite" | "postgres" | "http"
  readonly url: string
  readonly name: string
}

const file = (name: string): Address => ({ kind: "sqlite", url: name, name })

/** A relative `file:` starts at `base`. No error repeats the text, which may hold a password. */
export const parseAddress = (text: string, base: string): Effect.Effect<Address, InvalidInput> =>
  Effect.try({
    try: (): Address => {
      if (text.startsWith("file://")) return file(fileURLToPath(text))
      if (/^file:./.test(text)) return file(path.resolve(base, text.slice("file:".length)))
      const { protocol, host, pathname, search, hash } = new URL(text)
      // An unescaped `/`, `?` or `#` in a password ends the authority early, and moves the password to where it is shown.
      if (`${pathname}${hash}`.includes("@") || /^[^=]*@/.test(search)) throw new TypeError("a misplaced @")
      const name = `${protocol}//${host}${pathname}`
      if (/^postgres(ql)?:$/.test(protocol) && text.startsWith(`${protocol}//`))
        return { kind: "postgres", url: text, name }
      if (/^https?:$/.test(protocol)) return { kind: "http", url: name, name }
      throw new TypeError("an unknown scheme")
    },
    catch: () =>
      new InvalidInput({
        problem: "The work-ledger's address is not a `file:`, `postgres:` or `http(s):` URL.",
        next: "Write it as file:PATH or postgres://USER:PASSWORD@HOST:PORT/DATABASE, with the password percent-encoded.",
      }),
  })

/** The one that harness.config.ts names, or the embedded one. */
export const configuredAddress: Effect.Effect<Address, Failure, Workspace> = Effect.gen(function* () {
  const { root, settings, local } = yield* Workspace
  const url = settings.workLedger?.url
  return url === undefined
    ? file(path.join(yield* local, "work-ledger.db"))
    : yield* parseAddress(yield* reveal(url), root)
})

export const tenantOf = (settings: Settings): string => settings.workLedger?.tenant || DEFAULT_TENANT
