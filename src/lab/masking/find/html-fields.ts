import { amongSiblings, type Place } from "../place.ts"

/** Elements whose own text is often one value. */
const HOLDERS = /^(?:textarea|span|td|dd|div|p|li|b|strong|code|output)$/
/** After one of these, the last caption no longer speaks of the next text. */
const BREAKS = /^(?:tr|input|select|button|p|li|h\d)$/
const LONGEST_CAPTION = 40

/** Follows a page's tags to tell which field its next text is, by an attribute, a caption or a column's heading. */
export class HtmlFields {
  private holder: Place | undefined
  private captioned: Place | undefined
  private cell: Place | undefined
  private headings: Array<Place> = []
  private columns: ReadonlyArray<Place> = []
  private column = -1
  private heading: "th" | "dt" | undefined

  constructor(private readonly page: Place) {}

  /** `named` is the field that the tag's attributes name. */
  open(tag: string, named: Place | undefined): void {
    this.holder = HOLDERS.test(tag) ? named : undefined
    if (BREAKS.test(tag)) this.captioned = undefined
    if (tag === "th" || tag === "dt") this.heading = tag
    else if (tag === "td" || tag === "dd") this.heading = undefined
    if (tag === "address") this.cell = this.page.labelled(tag)
    else if (tag === "table") this.headings = []
    else if (tag === "tr") [this.column, this.columns] = [-1, amongSiblings(this.headings)]
    else if ((tag === "th" || tag === "td") && ++this.column < 256) {
      this.cell = tag === "td" ? this.columns[this.column] : undefined
    }
  }

  close(tag: string): void {
    this.holder = undefined
    if (tag === this.heading) this.heading = undefined
    if (tag === "td" || tag === "table" || tag === "address") this.cell = undefined
  }

  /** The field of the text that comes now. */
  placeOf(text: string): Place {
    const { page, holder, captioned, cell, heading } = this
    const caption = text.trim()
    this.captioned = undefined
    if (caption.length > LONGEST_CAPTION || (heading === undefined && !caption.endsWith(":"))) {
      return holder ?? captioned ?? cell ?? page
    }
    const field = page.labelled(caption)
    if (heading === "th" && this.column >= 0 && this.column < 256) this.headings[this.column] = field
    if (field.rule !== undefined || field.isPlain) this.captioned = field
    return heading === undefined ? (holder ?? page) : page
  }
}
