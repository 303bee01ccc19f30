import type { Secrets } from "../../kernel/model/raw.ts"
import { isWord, Known } from "./known.ts"
import { detached } from "../../kernel/model/text.ts"

const GENERATION = 8192
const LONGEST = 8192

interface Generation {
  readonly known: Known
  /** By value. */
  readonly tokens: Map<string, string>
}

const generation = (): Generation => ({ known: new Known(), tokens: new Map() })

/** The secrets of recent responses. Memory stays flat because the older of two generations is dropped whole. */
export class Recent {
  private young = generation()
  private old = generation()

  remember(secrets: Secrets): void {
    for (const [token, secret] of secrets) {
      // A plain word, such as a cookie that names a tab, would go on to mask a route.
      if (secret.length > LONGEST || this.young.tokens.has(secret) || isWord(secret)) continue
      if (this.young.tokens.size >= GENERATION) [this.old, this.young] = [this.young, generation()]
      const value = detached(secret)
      this.young.known.add(value)
      this.young.tokens.set(value, token)
    }
  }

  get known(): ReadonlyArray<Known> {
    return [this.young.known, this.old.known]
  }

  /** The token that a response gave the value. A number keeps it in a later URL, so that replay can carry it there. */
  tokenOf(value: string): string | undefined {
    return this.young.known.has(value) || this.old.known.has(value)
      ? (this.young.tokens.get(value) ?? this.old.tokens.get(value))
      : undefined
  }
}
