import type { RawResponse } from "../../kernel/model/raw.ts"
import { fromAnswer, requestNamedIn } from "./answers.ts"
import { attempt, attemptAll, type Draft, type Found, Unusable } from "./draft.ts"
import { type Assigned, assignedBy } from "./scripts.ts"
import { expand, type Variables } from "./variables.ts"

/** One request of a file, which may read the answers of those before it. */
export interface Link {
  readonly place: string
  readonly method: string
  /** By which later requests read its answer. */
  readonly name?: string
  /** Its scripts. */
  readonly before: ReadonlyArray<string>
  readonly after: ReadonlyArray<string>
  /** What the file and its environment define. */
  readonly variables: ReadonlyMap<string, string>
  readonly drafts: (variables: Variables) => Array<Draft>
}

/** What scripts gave a variable, the newest first. They often set one only if the answer has the value. */
interface Setting {
  readonly template: string
  readonly earlier: Setting | undefined
}

/** What the requests of one pass over a file share: the answers that are read later, and the variables of scripts. */
export class Chain {
  readonly #environment: Variables
  readonly #answers = new Map<string, RawResponse | undefined>()
  readonly #settings = new Map<string, Setting>()

  constructor(environment: Variables) {
    this.#environment = environment
  }

  entriesOf(link: Link): Array<Found> {
    for (const script of link.before) this.#set(assignedBy(script, undefined))
    let readsAnswer = false
    const ahead: Variables = (variable) => {
      const request = requestNamedIn(variable)
      if (request === undefined)
        return this.#settings.get(variable)?.template ?? link.variables.get(variable) ?? this.#environment(variable)
      if (!this.#answers.has(request))
        throw new Unusable("it reads the answer of a request that no `# @name` above it names")
      readsAnswer = true
      // A link may stand for a whole URL, or all of it after the host.
      return /(?:location|href|url|link|next)$/i.test(variable) ? "/0" : "0"
    }
    const found = attemptAll(link.place, () => link.drafts(ahead))
    const entries = readsAnswer ? [this.#waiting(link, found[0]!)] : found
    if (link.name === undefined && link.after.length === 0) return entries
    const own = `-${this.#answers.size}`
    const assigned = link.after.flatMap((script) => assignedBy(script, own))
    this.#set(assigned)
    const names = [link.name, assigned.length > 0 ? own : undefined].filter((name) => name !== undefined)
    for (const name of names) if (!this.#answers.has(name)) this.#answers.set(name, undefined)
    const answered = (answer: RawResponse): void => names.forEach((name) => this.#answers.set(name, answer))
    return entries.map((entry) => ({ ...entry, answered }))
  }

  #set(assigned: ReadonlyArray<Assigned>): void {
    for (const [name, template] of assigned) {
      if (template === undefined) this.#settings.delete(name)
      else this.#settings.set(name, { template, earlier: this.#settings.get(name) })
    }
  }

  /** `guess` has a stand-in for each value of an answer, and may have no path, if the whole URL is such a value. */
  #waiting({ place, method, drafts, ...link }: Link, guess: Found): Found {
    const [own, settings] = [new Map(link.variables), new Map(this.#settings)]
    const answers: Variables = (variable) => {
      const request = requestNamedIn(variable)
      return request === undefined ? "" : fromAnswer(variable, this.#answers.get(request))
    }
    const isMet = ({ template }: Setting): boolean =>
      "draft" in attempt(place, () => ({ method, url: expand(template, answers) }))
    const variables: Variables = (variable) => {
      if (requestNamedIn(variable) !== undefined) return answers(variable)
      let setting = settings.get(variable)
      while (setting?.earlier !== undefined && !isMet(setting)) setting = setting.earlier
      return setting?.template ?? own.get(variable) ?? this.#environment(variable)
    }
    return {
      place,
      draft: "draft" in guess ? guess.draft : { method, url: "/" },
      completed: () => attempt(place, () => drafts(variables)[0]!),
    }
  }
}
