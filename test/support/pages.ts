import fs from "node:fs"

/** The code of a Markdown page's blocks in one language, in order. */
export const blocksOf = (page: string, language: string) =>
  [...fs.readFileSync(page, "utf8").matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map(
    ([, code]) => code!,
  )
