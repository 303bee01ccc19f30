import type { Answered } from "../model/answer.ts"
import type { DeclaredScope } from "../model/basis.ts"
import type { Request, Response } from "../model/exchange.ts"
import type { Fixture } from "../model/fixture.ts"
import { holdsToken } from "../model/token.ts"

/** Where an event lands, by what the old and the new logic made of it. */
export const BUCKETS = ["sameEffects", "differentEffects", "newlyRejected", "newlyAdmitted", "bothReject"] as const
export type Bucket = (typeof BUCKETS)[number]

/** A side's effects as canonical JSON, or null where it rejected. */
export type Effects = string | null

export const bucketOf = (old: Effects, next: Effects): Bucket => {
  if (old === null) return next === null ? "bothReject" : "newlyAdmitted"
  if (next === null) return "newlyRejected"
  return old === next ? "sameEffects" : "differentEffects"
}

/** Only these buckets can be declared. Different effects never can. */
export const isFlip = (bucket: Bucket): boolean => bucket === "newlyRejected" || bucket === "newlyAdmitted"

/** A unit's `declaredScope` as plain data, which a bundle can hold. */
export const declaredScopeOf = (settings: ReadonlyArray<string | RegExp> = []): DeclaredScope => ({
  ids: settings.filter((entry) => typeof entry === "string"),
  patterns: settings.filter((entry) => typeof entry !== "string").map(({ source, flags }) => ({ source, flags })),
})

export const inScope = (scope: DeclaredScope): ((id: string) => boolean) => {
  const ids = new Set(scope.ids)
  const patterns = scope.patterns.map(({ source, flags }) => new RegExp(source, flags))
  // Unlike `test`, `search` always starts at 0, so a g or y flag carries nothing from one id to the next.
  return (id) => ids.has(id) || patterns.some((pattern) => id.search(pattern) >= 0)
}

export const decisionPath = (id: string): string => `/${encodeURIComponent(id)}`

export const decisionJson = (effects: Effects): string =>
  effects === null ? '{"admitted":false}' : `{"admitted":true,"effects":${effects}}`

const eventIdOf = ({ method, path }: Request): string | undefined => {
  // The id behind a token is unknown here, and an expression must not match the token in its place.
  if (method !== "DECIDE" || holdsToken(path)) return undefined
  try {
    return decodeURIComponent(path.slice(1))
  } catch {
    return undefined
  }
}

const admittedIn = ({ status, body }: Response): string | undefined =>
  status === 200 && body.kind === "text" ? /^\{"admitted":(true|false)[,}]/.exec(body.text)?.[1] : undefined

/** Whether a decision flipped between admitted and rejected, for an event inside the scope. */
export const isDeclaredFlip = (scope: DeclaredScope): ((fixture: Fixture, answer: Answered) => boolean) => {
  const covers = inScope(scope)
  return (fixture, answer) => {
    const id = eventIdOf(fixture.request)
    if (id === undefined || !covers(id)) return false
    const [old, next] = [admittedIn(fixture.observed.response), admittedIn(answer.response)]
    return old !== undefined && next !== undefined && old !== next
  }
}
