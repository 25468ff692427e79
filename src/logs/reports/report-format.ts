/** One test in a report, or the whole of an element that may describe one. */
export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

export interface TestCase {
  name: string;
  /** The class or file that it belongs to, if `name` may lack it. */
  owner?: string;
  file?: string;
  line?: string;
  outcome: "passed" | "failed" | "skipped" | "passed on retry";
  /** The class of what was thrown. */
  type?: string;
  message?: string;
  trace?: string;
  /** The next step, for a failure that is no test to run again. */
  advice?: string;
}

/** One kind of XML test report. */
export interface ReportFormat {
  tool: string;
  roots: string[];
  /** The elements that are held in memory, one at a time, and given to `read`. */
  cases: string[];
  /** A case with several errors gives one for each. */
  read(element: Element, parent: Pick<Element, "name" | "attributes">): TestCase[];
}

/** The first element below `element` along a path of names. */
export function child(element: Element | undefined, ...[name, ...rest]: string[]): Element | undefined {
  return name === undefined
    ? element
    : child(
        element?.children.find((one) => one.name === name),
        ...rest,
      );
}
