import type { Path } from "../rules/field.ts"

// What a field's name suggests about its values.

const ID_NAME = /(?:^|_)(?:id|uuid|guid|ref|reference|number)s?$|token|session|nonce|cursor|[cx]srf/
const DURATION_NAME = /(?:^|_)(?:ms|took|pid)$|millis|duration|elapsed|latency|time$/

export const snakeCase = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_").toLowerCase()

export const isIdName = (name: string): boolean => ID_NAME.test(snakeCase(name))

export const isDurationName = (name: string): boolean => DURATION_NAME.test(snakeCase(name))

/** The last key of a field, which for an XML element's text is the element's. */
export const nameOf = (path: Path): string =>
  String(path.findLast((step) => typeof step === "string" && step !== "#text"))
