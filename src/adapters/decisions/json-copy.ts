/**
 * A frozen copy of JSON data. It throws a TypeError for what JSON would lose in silence (a Map, a Set, NaN, a function),
 * since two different effects would then pass for one. It refers to nothing outside itself: a worker runs its source.
 */
export const jsonCopy = (data: unknown): unknown => {
  const copy = (given: unknown, depth: number): unknown => {
    if (typeof given === "string" || typeof given === "boolean" || given === null) return given
    if (typeof given === "number" && Number.isFinite(given)) return given + 0
    if (typeof given !== "object") {
      throw new TypeError(
        `it holds ${typeof given === "number" || given === undefined ? given : `a ${typeof given}`}, which JSON cannot`,
      )
    }
    if (depth > 500) throw new TypeError("it holds itself, or nests deeper than 500 levels")
    if (Array.isArray(given)) {
      const items: Array<unknown> = []
      for (const item of given) items.push(copy(item, depth + 1))
      return Object.freeze(items)
    }
    const source = given as Record<string, unknown>
    if (typeof source["toJSON"] === "function") return copy(source["toJSON"](), depth + 1)
    const prototype = Object.getPrototypeOf(given)
    const keys = Object.keys(source)
    // An instance with no members of its own keeps its state where JSON does not look.
    if (prototype !== Object.prototype && prototype !== null && keys.length === 0) {
      throw new TypeError(`it holds a ${prototype.constructor?.name}, which JSON cannot`)
    }
    const members: Record<string, unknown> = {}
    for (const key of keys) {
      if (source[key] === undefined) continue
      // A rejection's reason is never compared, and is often an error.
      const isError = depth === 0 && key === "reason" && source[key] instanceof Error
      const value = isError ? String(source[key]) : copy(source[key], depth + 1)
      if (key === "__proto__") Object.defineProperty(members, key, { value, enumerable: true })
      else members[key] = value
    }
    return Object.freeze(members)
  }
  return data === undefined ? data : copy(data, 0)
}
