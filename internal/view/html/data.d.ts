// The data of a profile's page. The Go types of the same names say what each field means.

type Cost = [samples: number, percent: number][] | null | undefined;

interface Target { id: number; offset: number; name: string; why?: string; where?: string; cost?: Cost; share?: number }

interface Summary { id: number; name: string; whole?: string; image: string; cost: Cost; total?: Cost; own?: boolean; hosts?: Target[] }

interface Finding { kind: string; percent: number; origin: Target; source?: string; text: string; advice?: string; evidence?: Target[] }

interface Branch {
  at: Target; text: string; taken: number; mispredicted: number; rate: number; cycles?: number; ipc?: number; targets?: number;
}

interface Index {
  events: { name: string }[];
  functions: Summary[];
  inlined?: Summary[];
  findings?: Finding[];
  branches?: Branch[];
  branchCount?: number;
  hasCalls: boolean;
  byID: Map<number, Summary>;
}

interface Extra { gap?: number; to?: Target[] }

interface Listing { offset: number[]; text: string[]; extra: Record<number, Extra>; callers?: Target[]; moreCallers?: number }

interface Tree extends Paths {
  function: number[];
  offset: number[];
  call: number[];
  why: Record<number, string>;
  threads: { name: string }[];
  slices: number;
  seconds: number;
  cells: Record<"node" | "thread" | "slice" | "samples" | "weight", number[]>;
}
