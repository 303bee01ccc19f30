import type { RawResponse } from "../../kernel/model/raw.ts"
import { fromAnswer, requestNamedIn } from "./answers.ts"
import { attempt, attemptAll, type Found, Unusable } from "./draft.ts"
import type { TrafficFile } from "./file.ts"
import { draftsOf, requestLineOf, type Written } from "./http-request.ts"
import type { Variables } from "./variables.ts"

/** What the requests of one pass over a .http file share: variables, and the answers of those with a `# @name`. */
export class Chain {
  readonly variables: Map<string, string>
  readonly #file: TrafficFile
  readonly #answers = new Map<string, RawResponse | undefined>()

  constructor(file: TrafficFile, variables: ReadonlyMap<string, string>) {
    this.#file = file
    this.variables = new Map(variables)
  }

  entriesOf(place: string, written: Written, name: string | undefined): Array<Found> {
    let readsAnswer = false
    const ahead: Variables = (variable) => {
      const request = requestNamedIn(variable)
      if (request === undefined) return this.variables.get(variable)
      if (!this.#answers.has(request))
        throw new Unusable("it reads the answer of a request that no `# @name` above it names")
      readsAnswer = true
      // A link may stand for a whole URL, or all of it after the host.
      return /(?:location|href|url|link|next)$/i.test(variable) ? "/0" : "0"
    }
    const found = attemptAll(place, () => draftsOf(written, ahead, this.#file))
    const entries = readsAnswer ? [this.#waiting(place, written, found[0]!)] : found
    if (name === undefined) return entries
    if (!this.#answers.has(name)) this.#answers.set(name, undefined)
    return entries.map((entry) => ({ ...entry, answered: (answer) => void this.#answers.set(name, answer) }))
  }

  /** `guess` has a stand-in for each value of an answer, and may have no path, if the whole URL is such a value. */
  #waiting(place: string, written: Written, guess: Found): Found {
    const own = new Map(this.variables)
    const variables: Variables = (variable) => {
      const request = requestNamedIn(variable)
      return request === undefined ? own.get(variable) : fromAnswer(variable, this.#answers.get(request))
    }
    const method = "draft" in guess ? guess.draft.method : (requestLineOf(written.line)?.[0] ?? "GET")
    return {
      place,
      draft: "draft" in guess ? guess.draft : { method, url: "/" },
      completed: () => attempt(place, () => draftsOf(written, variables, this.#file)[0]!),
    }
  }
}
