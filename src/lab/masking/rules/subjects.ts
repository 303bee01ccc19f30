import type { Place } from "../place.ts"
import { PERSONS } from "./names.ts"

/** A collection of people, addresses or cards, or one member of it. `/users/7/orders` is about orders. */
const ROUTE = new RegExp(
  `/(${PERSONS.replaceAll(",", "|")}|address|card)(?:e?s)?(?:/masked_\\w+|/[^/]*[^/s])?(?:\\.\\w+)?/?$`,
  "i",
)

/** The noun that a request's path gives to the outermost fields of its query and bodies. */
export const subjectOfPath = (path: string): string | undefined => {
  const query = path.indexOf("?")
  return ROUTE.exec(query < 0 ? path : path.slice(0, query))?.[1]
}

export const about = (place: Place, subject: string | undefined): Place =>
  subject === undefined ? place : place.labelled(`${subject} details`)
