/** A time as `minuteOf` and `secondOf` write it. Stored sentences hold such times too. */
export const WRITTEN_TIME = /(\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)? UTC)/g;

export function timeOf(written: string): number {
  return Date.parse(written.replace(" UTC", "Z").replace(" ", "T"));
}

/** Our own sentence with its times in the reader's zone, which is this machine's unless given. Never use it on a quote. */
export function inZone(text: string, timeZone?: string): string {
  return text.replace(WRITTEN_TIME, (written) => {
    if (Number.isNaN(timeOf(written))) return written;
    const second = /:\d\d:/.test(written) ? "2-digit" : undefined;
    const date = { year: "numeric", month: "2-digit", day: "2-digit" } as const;
    // Swedish writes dates as ISO 8601 does.
    const options = { ...date, hour: "2-digit", minute: "2-digit", second, timeZone, timeZoneName: "short" } as const;
    return new Date(timeOf(written)).toLocaleString("sv-SE", options);
  });
}

export function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}
