import type { RawResponse } from "../../kernel/model/raw.ts"
import { plural } from "../../kernel/model/text.ts"
import type { TrafficEntry } from "../../kernel/model/traffic.ts"
import { expand } from "../../lab/wire/content-encoding.ts"
import { isProblem } from "../../lab/wire/problem.ts"

/** How legacy answered a traffic file. An expired credential or a missing base path would otherwise pass for behaviour. */
export class Statuses {
  readonly counts: Record<number, number> = {}
  /** Requests that succeeded according to the file, and that legacy now refused. */
  refused = 0

  /** A file's later requests may read values from an answer, so they get it without its content-encoding. */
  readonly watching = (entry: TrafficEntry): TrafficEntry => {
    if ("skipped" in entry) return entry
    const answered = (response: RawResponse): void => {
      this.counts[response.status] = (this.counts[response.status] ?? 0) + 1
      if (response.status >= 400 && entry.response !== undefined && entry.response.status < 400) this.refused++
      if (entry.answered === undefined) return
      const body = expand(response.headers, response.body)
      entry.answered(isProblem(body) ? response : { ...response, body })
    }
    return { ...entry, answered }
  }

  lines(): Array<string> {
    const counts = Object.entries(this.counts)
    if (counts.length === 0) return []
    const doubt = counts.every(([status]) => Number(status) >= 400)
      ? "Every answer is an error"
      : this.refused > 0 && `${plural(this.refused, "request")} that succeeded in the file failed now`
    return [
      `Legacy answered ${counts.map(([status, count]) => `${status} to ${count}`).join(", ")}.`,
      ...(doubt
        ? [`⚠ ${doubt}. Check legacy's \`url\`, its data, and the credentials in the file or in \`headers\`.`]
        : []),
    ]
  }
}
