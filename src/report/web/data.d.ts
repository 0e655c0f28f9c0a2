// What ../html.cpp writes into the page. Times are nanoseconds; null is a figure that was not measured.

type Figure = number | null;
type Tone = "plain" | "strong" | "faint" | "good" | "warning" | "bad";
type Box = [min: number, p25: number, p50: number, p75: number, max: number, mean: number];

interface PageData {
  title: string;
  subtitle: string;
  blocks: Block[];
  /** Of one run. */
  sections: Section[];
  /** Of a trend. */
  runs: { started: string; changes: string[] }[];
  trends: TrendScenario[];
}

interface Block {
  kind: "heading" | "paragraph" | "notice" | "table";
  text: string;
  tone: Tone;
  detail: string;
  columns: { title: string; numeric: boolean }[];
  rows: { cells: string[]; tone: Tone; cellTones?: Tone[] }[];
}

interface Section {
  /** Its scenario and stream. */
  title: string;
  /** The widest of its one-way times, such as "±12.0 µs"; empty if they have none. */
  clockError: string;
  /** The settings that all its cases have. */
  shared: string;
  varying: string[];
  cases: Case[];
}

interface Case {
  /** In the order of `Section.varying`. */
  settings: { value: Figure; text: string }[];
  echo: boolean;
  flood: boolean;
  paced: boolean;
  entries: Entry[];
}

interface Variant {
  label: string;
  transport: string;
}

interface Entry extends Variant {
  status: string;
  box: Box | null;
  p50: Figure;
  p99: Figure;
  /** The same stream run by itself, if both runs are whole. */
  alone: { p50: Figure; p99: Figure } | null;
  throughput: Figure;
  cpu: Figure;
  repeats: Repeat[];
}

/** Each list of numbers holds x and y in turn. */
interface Repeat {
  repeat: number;
  /** By rank. */
  tail: number[];
  /** By message number. */
  times: number[];
  inFlight: number[];
  readCalls: number[];
  lost: number[];
  /** Only with several pairs or publishers. */
  paths: { pair: number; publisher: number; subscriber: number; box: Box | null }[];
}

interface TrendScenario {
  title: string;
  cases: TrendCase[];
}

interface TrendCase {
  title: string;
  echo: boolean;
  flood: boolean;
  clockError: string;
  lines: (Variant & { points: TrendPoint[] })[];
}

type TrendPoint = [run: number, status: string, p50: Figure, p99: Figure, throughput: Figure, cpu: Figure];
