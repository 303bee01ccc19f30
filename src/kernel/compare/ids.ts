import type { Observation, Request } from "../model/exchange.ts"
import type { CompiledRules } from "../rules/compiled.ts"
import { withoutQuery } from "../rules/scope.ts"
import { idsInLinks, isLink, isPlaceOfId, linkPieces, pieceText } from "./links.ts"
import { LONG_ID, type Renaming } from "./renaming.ts"

/** A request and what it is expected to do. */
export interface Step {
  readonly request: Request
  readonly observed: Observation
}

const NO_ID = /^(?:undefined|null|nil|None|NaN|\[object Object\]|0{8}-[0-]{27})$/

/** Past this many searches of one body, reading all of its URLs is quicker. */
const MOST_SEARCHES = 8

const standsAfterSeparator = (text: string, id: string): boolean => {
  const slash = text.indexOf("/")
  for (let at = slash < 0 ? -1 : text.indexOf(id, slash); at >= 0; at = text.indexOf(id, at + 1)) {
    if (text[at - 1] === "/" || text[at - 1] === "=") return true
  }
  return false
}

/** The ids of one recorded step, held to one renaming. */
export class Ids {
  private searches = 0

  constructor(
    readonly rules: Pick<CompiledRules, "hasIds" | "idNames">,
    readonly renaming: Renaming,
    private readonly step: Step,
  ) {}

  /** Pairs the values of a field under an `id` rule, or says why they cannot be a pair. */
  pair(name: string | number | undefined, recorded: string, live: string): string | undefined {
    if (!isLink(name, recorded)) return this.pairOne(recorded, live)
    const pairings = idsInLinks(recorded, live)
    if (pairings === undefined) return "the URL differs in more than its ids"
    for (const [ours, theirs] of pairings) {
      const problem = this.pairOne(ours, theirs, recorded)
      if (problem !== undefined) return problem
    }
    return undefined
  }

  private pairOne(ours: string, theirs: string, link?: string): string | undefined {
    if (ours !== theirs && NO_ID.test(theirs)) return "this is what a missing id is printed as"
    if (ours !== theirs && this.renaming.liveOf(ours) === undefined && this.isAskedFor(ours, link)) {
      return "the request names this id, so the answer may not rename it"
    }
    return this.renaming.pair(ours, theirs) ? undefined : "the id is paired with another one elsewhere"
  }

  private isAskedFor(id: string, link: string | undefined): boolean {
    const { method, path, body } = this.step.request
    if (id.length >= LONG_ID) return path.includes(id) || (body.kind === "text" && body.text.includes(id))
    const route = withoutQuery(path)
    if (method !== "POST" && route.endsWith(`/${id}`)) return true
    // In POST /users/5/orders, the 5 of a link that begins /users/5 is the request's.
    const end = link === undefined ? -1 : `${route}/`.indexOf(`/${id}/`)
    return end >= 0 && `${link}/`.includes(`${route.slice(0, end)}/${id}/`)
  }

  /** Whether the recording may hold an id in a URL. */
  mayBeLinked(id: string): boolean {
    const { headers, body } = this.step.observed.response
    return (
      ++this.searches > MOST_SEARCHES ||
      (body.kind === "text" && standsAfterSeparator(body.text, id)) ||
      headers.some((header) => standsAfterSeparator(header[1], id))
    )
  }

  /** Whether `live` is `recorded` with the known ids renamed in its path segments and query values. */
  isSameLink(recorded: string, live: string): boolean {
    const ours = linkPieces(recorded)
    const theirs = recorded === live ? ours : linkPieces(live)
    return (
      ours.length === theirs.length &&
      ours.every((piece, at) => {
        const id = pieceText(piece)
        const renamed = this.renaming.liveOf(id)
        if (renamed === undefined || renamed === id || !isPlaceOfId(ours, at, this.rules.idNames))
          return piece === theirs[at]
        return piece === theirs[at] ? !this.isCertain(id, ours[at - 2]) : renamed === pieceText(theirs[at]!)
      })
    )
  }

  /** A short value in a URL may be another table's id, unless it follows the name of the collection that was asked. */
  private isCertain(id: string, collection: string | undefined): boolean {
    return id.length >= LONG_ID || withoutQuery(this.step.request.path).endsWith(`/${collection}`)
  }
}
