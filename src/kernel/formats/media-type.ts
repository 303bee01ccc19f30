export type Format = "json" | "ndjson" | "xml" | "form" | "events" | "html" | "text"

const PATTERNS: ReadonlyArray<readonly [RegExp, Format]> = [
  [/[/+](?:x-)?(?:ndjson|jsonl|jsonlines)$|^application\/stream\+json$/, "ndjson"],
  [/[/+](?:x-)?json$|^application\/x-amz-json/, "json"],
  [/^text\/html$/, "html"],
  [/[/+]xml$/, "xml"],
  [/^application\/x-www-form-urlencoded$/, "form"],
  [/^text\/event-stream$/, "events"],
]

/** How text of a media type (see `mediaTypeOf`) is read, by masking and comparison alike. */
export const formatOf = (mediaType: string): Format =>
  mediaType === "application/json" ? "json" : (PATTERNS.find(([pattern]) => pattern.test(mediaType))?.[1] ?? "text")
