import type { Findings } from "./finding.ts"

// A rewrite that forgets to escape a name writes a malformed body, and a token in the name's place would mend it.

/** White space that neither JSON nor XML allows. */
const FAULT = "\f"

const WELL_FORMED_JSON = /[^\\\0-\x1f]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4}/g

/** Keeps JSON malformed where a finding is what breaks it. */
export const keepingJsonFaults = (findings: Findings, text: string): Findings =>
  findings.map((finding) =>
    text.slice(finding.start, finding.end).replace(WELL_FORMED_JSON, "") === ""
      ? finding
      : { ...finding, after: FAULT },
  )

const XML_FAULT =
  /<!\[CDATA\[[^]*?(?:\]\]>|$)|<!--[^]*?(?:-->|$)|(&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)|[\0-\x08\v\f\x0e-\x1f])/g

/** Keeps XML malformed where a finding holds its first fault. */
export const keepingXmlFault = (findings: Findings, text: string): Findings => {
  for (const { 1: fault, index } of findings.length === 0 ? [] : text.matchAll(XML_FAULT)) {
    if (fault === undefined) continue
    return findings.map((one) => (one.start <= index && index < one.end ? { ...one, after: FAULT } : one))
  }
  return findings
}
