import { NO_BYTES } from "../../../kernel/model/raw.ts"
import type { Send } from "../../../kernel/services/replayer.ts"
import type { Source } from "../../../kernel/settings/oracles.ts"
import { parseExact } from "./json.ts"
import { cellsOf, type Column, isRecord, memberOf, type Records, tooManyRows, unreadable } from "./records.ts"

/** Empty pages in a row that a list may give while its cursor still moves. */
const MOST_EMPTY_PAGES = 100

const getPage = async (send: Send, path: string, number: number): Promise<unknown> => {
  const answer = await send({ method: "GET", path, headers: [["accept", "application/json"]], body: NO_BYTES })
  if ("failure" in answer) throw unreadable(`page ${number} got no answer: ${answer.detail}`)
  if (answer.status !== 200) throw unreadable(`page ${number} was answered with status ${answer.status}`)
  const page = parseExact(answer.body)
  if ("problem" in page) throw unreadable(`on page ${number}, ${page.problem}`)
  return page.value
}

const itemsOf = (page: unknown, source: Source): ReadonlyArray<unknown> => {
  const members = Array.isArray(page) || !isRecord(page) ? [page] : Object.values(page)
  const lists = (source.items === undefined ? members : [memberOf(page, source.items)]).filter(Array.isArray)
  if (lists.length !== 1) throw unreadable("a page has no one list of records. Name it in `items`")
  return lists[0]!
}

/** Follows a list's cursor to its end. A short page is not the end: only an empty one or a null cursor is. */
export const readPages = async (
  send: Send,
  source: Source,
  columns: ReadonlyArray<Column>,
  signal: AbortSignal,
): Promise<Records> => {
  const cells: Array<Array<string>> = []
  const cursors = new Set<string>()
  const resume = `${source.path}${source.path!.includes("?") ? "&" : "?"}${encodeURIComponent(source.after ?? "after")}=`
  for (let path = source.path!, number = 1, empty = 0; !signal.aborted; number++) {
    const page = await getPage(send, path, number)
    const items = itemsOf(page, source)
    if (cells.length + items.length > source.maxRows) throw tooManyRows(source)
    for (const item of items) cells.push(cellsOf(item, columns))
    empty = items.length === 0 ? empty + 1 : 0

    if (source.next === undefined && empty > 0) break
    const cursor = source.next === undefined ? cells.at(-1)![0] : memberOf(page, source.next)
    if (source.next !== undefined) {
      // A mistyped `next` must not read as a list that ends after one page.
      if (cursor === undefined && number === 1 && empty === 0)
        throw unreadable(`page 1 has no ${source.next}. Check \`next\``)
      if (cursor === undefined || cursor === null || cursor === "") break
    }
    if (typeof cursor !== "string" || cursor === "")
      throw unreadable(`page ${number} gives no cursor. Check \`next\` and \`columns\``)
    if (cursors.has(cursor) && empty > 0) break
    if (cursors.has(cursor) || empty > MOST_EMPTY_PAGES) {
      throw unreadable(
        `its cursor does not advance on page ${number}. Check that \`after\` names the cursor's parameter`,
      )
    }
    cursors.add(cursor)
    path = resume + encodeURIComponent(Buffer.from(cursor).toString())
  }
  return { cells, placeOf: (index) => `record ${index + 1}` }
}
