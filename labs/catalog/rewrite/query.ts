export type Row = Readonly<Record<string, string | number | boolean>>

const matches = (row: Row, key: string, wanted: ReadonlyArray<string>): boolean => {
  const [, field = "", operator] = /^(.*?)(_gte|_lte|_ne)?$/.exec(key) ?? []
  const value = row[field]
  // A parameter that names no field is ignored, unless it has an operator.
  if (value === undefined) return operator === undefined
  if (operator === "_gte") return wanted.some((bound) => value >= bound)
  if (operator === "_lte") return wanted.some((bound) => value <= bound)
  return wanted.includes(String(value)) !== (operator === "_ne")
}

export const filter = (rows: ReadonlyArray<Row>, query: URLSearchParams): Array<Row> =>
  rows.filter((row) => [...query.keys()].every((key) => matches(row, key, query.getAll(key))))

// The fault that the README admits to: legacy orders text by code unit, so "eBike" follows "Zinc".
const compare = (a: Row[string] | undefined, b: Row[string] | undefined): number =>
  typeof a === "string" && typeof b === "string" ? a.localeCompare(b, "en") : Number(a) - Number(b)

export const sort = (rows: ReadonlyArray<Row>, query: URLSearchParams): Array<Row> => {
  const fields = query.get("_sort")?.split(",") ?? []
  const orders = query.get("_order")?.toLowerCase().split(",") ?? []
  return rows.toSorted((a, b) =>
    fields.reduce((order, field, at) => order || compare(a[field], b[field]) * (orders[at] === "desc" ? -1 : 1), 0),
  )
}

export interface Page {
  readonly rows: ReadonlyArray<Row>
  readonly headers: Readonly<Record<string, string>>
}

const numbered = (rows: ReadonlyArray<Row>, url: URL): Page => {
  const page = Math.max(1, Number(url.searchParams.get("_page")) || 1)
  const size = Number(url.searchParams.get("_limit")) || 10
  const shown = rows.slice((page - 1) * size, page * size)
  const last = Math.ceil(rows.length / size)
  const neighbours = { first: 1, prev: page - 1, next: page + 1, last }
  const links = Object.entries(shown.length === 0 || last === 1 ? {} : neighbours)
    .filter(([, number]) => number >= 1 && number <= last)
    .map(([rel, number]) => `<${url.href.replace(`page=${page}`, `page=${number}`)}>; rel="${rel}"`)
  return { rows: shown, headers: { link: links.join(", "), "access-control-expose-headers": "X-Total-Count, Link" } }
}

export const paginate = (rows: ReadonlyArray<Row>, url: URL): Page => {
  const [page, start, end, limit] = ["_page", "_start", "_end", "_limit"].map((key) => url.searchParams.get(key))
  if (!page && !end && !limit) return { rows, headers: {} }
  const cut = page
    ? numbered(rows, url)
    : {
        rows: rows.slice(Number(start), end ? Number(end) : Number(start) + Number(limit)),
        headers: { "access-control-expose-headers": "X-Total-Count" },
      }
  return { rows: cut.rows, headers: { ...cut.headers, "x-total-count": String(rows.length) } }
}
