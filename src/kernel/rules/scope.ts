/** Whether a step, by its recorded method, path and status, falls in a scope. */
export type Scope = (method: string, path: string, status: number) => boolean

export const withoutQuery = (path: string): string => {
  const query = path.indexOf("?")
  return query < 0 ? path : path.slice(0, query)
}

export const escapeRegExp = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")

const routePattern = (route: string): RegExp => {
  const segments = route.replace(/\/$/, "").split("/").slice(1)
  const source = segments.map((segment) =>
    segment === "**" ? "(?:/.*)?" : /^(?::\w+|\{\w+\}|\*)$/.test(segment) ? "/[^/]+" : `/${escapeRegExp(segment)}`,
  )
  return new RegExp(`^${source.join("")}/?$`)
}

/**
 * Reads any of a method, a route and a status, as in `GET /orders/:id 404`. In a route, `:name` and `*` stand for one
 * segment and `**` for the rest; in a status, `x` stands for a digit.
 */
export const parseScope = (text: string): Scope | undefined => {
  let method: string | undefined
  let route: RegExp | undefined
  let status: RegExp | undefined
  for (const word of text.trim().split(/\s+/)) {
    if (status === undefined && /^[1-5][\dx]{2}$/.test(word)) status = new RegExp(`^${word.replaceAll("x", "\\d")}$`)
    else if (method === undefined && /^[A-Za-z]+$/.test(word)) method = word.toUpperCase()
    else if (route === undefined && /^\/[^?]*$/.test(word)) route = routePattern(word)
    else return undefined
  }
  return (actualMethod, path, actualStatus) =>
    (method === undefined || method === actualMethod) &&
    (route === undefined || route.test(withoutQuery(path))) &&
    (status === undefined || status.test(String(actualStatus)))
}

const PREFIX = /^(?:api|rest|internal|v\d+(?:\.\d+)?)$/i
const WORD = /^[A-Za-z][A-Za-z_.-]*$/

/** The scope that a request most likely shares with its like: `GET /api/products/:id/reviews`. */
export const routeOf = (method: string, path: string): string => {
  let route = `${method} `
  let afterNoun = false
  for (const segment of withoutQuery(path).split("/").slice(1)) {
    const isPrefix: boolean = !afterNoun && PREFIX.test(segment)
    afterNoun = !isPrefix && !afterNoun && WORD.test(segment) && !segment.startsWith("masked_")
    route += isPrefix || afterNoun || segment === "" ? `/${segment}` : "/:id"
  }
  return route
}
