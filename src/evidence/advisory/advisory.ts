import { plural, visible } from "../../kernel/model/text.ts"

export const LABEL = "advisory, not verdict authority"

/** What a model said about one group of divergences. */
export interface Note {
  readonly signature: string
  readonly field: string
  readonly text: string
  readonly cached: boolean
}

export interface Advisory {
  readonly label: typeof LABEL
  readonly model: string
  readonly notes: ReadonlyArray<Note>
  /** The tokens that this run spent. */
  readonly tokens: number
  /** Why some groups have no note. */
  readonly stopped?: string
  /** All of the above for a terminal. Every line carries the label. */
  readonly text: string
}

export const advisoryOf = (found: Omit<Advisory, "label" | "text">, groups: number): Advisory => {
  const { model, notes, tokens, stopped } = found
  const lines = [
    ...notes.map(({ field, text }) => `${field}: ${text}`),
    `${model} explained ${notes.length} of ${plural(groups, "group")} for ${plural(tokens, "token")}${stopped ? `: ${stopped}` : ""}.`,
  ]
  return { label: LABEL, ...found, text: lines.map((line) => `[${LABEL}] ${visible(line)}`).join("\n") }
}
