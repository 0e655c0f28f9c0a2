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
  rows: { cells: string[]; tone: Tone }[];
}

interface Section {
  scenario: string;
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
  p99: Figure;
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
  /** Only with several pairs. */
  paths: { pair: number; subscriber: number; box: Box | null }[];
}

interface TrendScenario {
  scenario: string;
  cases: TrendCase[];
}

interface TrendCase {
  title: string;
  echo: boolean;
  flood: boolean;
  lines: (Variant & { points: TrendPoint[] })[];
}

type TrendPoint = [run: number, status: string, p50: Figure, p99: Figure, throughput: Figure, cpu: Figure];
