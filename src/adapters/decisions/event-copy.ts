import copier from "fast-copy"

// The package's declarations are CommonJS, and describe an ES default export.
const copyAnything = copier as unknown as <A>(value: A) => A

const NOT_PLAIN = Symbol()

const copyPlain = (value: unknown, depth: number): unknown => {
  if (typeof value !== "object" || value === null) return value
  if (depth > 32) return NOT_PLAIN
  if (Array.isArray(value)) {
    const items = value.slice()
    for (let at = 0; at < items.length; at++) {
      if ((items[at] = copyPlain(items[at], depth + 1)) === NOT_PLAIN) return NOT_PLAIN
    }
    return items
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return NOT_PLAIN
  const copy: Record<string, unknown> = { ...value }
  for (const key in copy) {
    const member = copy[key]
    if (typeof member === "object" && (copy[key] = copyPlain(member, depth + 1)) === NOT_PLAIN) return NOT_PLAIN
  }
  return copy
}

/** A deep copy. Plain data takes a path several times as fast as the one for dates, maps, instances and cycles. */
export const copyEvent = <A extends object>(event: A): A => {
  const copy = copyPlain(event, 0)
  return copy === NOT_PLAIN ? copyAnything(event) : (copy as A)
}
