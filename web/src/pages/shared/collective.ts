// A collective matched across ranks, as the server gives it.

export interface Collective {
  id: number;
  name: string;
  type: string;
  role: string | null;
  step: number | null;
  state: string;
  includes_waiting: boolean;
  ranks: number | null;
  members: number;
  size_bytes: number | null;
  transfer_ns: number | null;
  wait_ns: number | null;
  late_rank: number | null;
  algorithm_gb_per_s: number | null;
  bus_gb_per_s: number | null;
}

export interface Participant {
  rank: number | null;
  capture: string;
  slice: number | null;
  /** On the aligned clock. */
  start_ns: string;
  duration_ns: number;
  wait_ns: number | null;
  is_late: boolean;
}

/** One rank's wait for another. */
export interface Hop {
  collective: number;
  name: string;
  role: string | null;
  waiting_rank: number | null;
  waiting_capture: string;
  late_rank: number | null;
  late_capture: string;
  wait_ns: number;
  /** Why the late rank was late. */
  cause: string;
}

export interface CollectiveDetail extends Collective {
  participants: Participant[];
  missing_ranks: number[];
  chain: Hop[];
}
