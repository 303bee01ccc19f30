import { visible } from "../../kernel/model/text.ts"
import { code, prose } from "./markdown.ts"

/** How the sentences that a bundle and a terminal share are written. */
export interface Style {
  readonly code: (text: string) => string
  readonly prose: (text: string) => string
  /** `label` is styled already. `file` is a path inside the bundle. */
  readonly link: (label: string, file: string) => string
}

/** Markdown for a file at the top of the bundle. */
export const MARKDOWN: Style = { code, prose, link: (label, file) => `[${label}](${file})` }

/** Markdown for a file under diffs/. */
export const NESTED_MARKDOWN: Style = { code, prose, link: (label, file) => `[${label}](../${file})` }

export const PLAIN: Style = { code: visible, prose: visible, link: (label) => label }
