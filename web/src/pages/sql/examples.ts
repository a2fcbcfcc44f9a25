// The queries that the console offers. A browser test runs each.
export const EXAMPLES = {
  totals: `SELECT name, count(*) AS calls, sum(duration_ns) AS total_ns
FROM slice
GROUP BY name ORDER BY total_ns DESC LIMIT 20`,

  latency: `SELECT capture, rank, dst_slice AS slice, dst_name, latency_ns
FROM link
WHERE kind = 'node_task' ORDER BY latency_ns DESC LIMIT 20`,

  shapes: `SELECT op.name, op.args ->> 'Input Dims' AS shapes, sum(kernel.duration_ns) AS device_ns
FROM kernel JOIN slice AS op ON op.capture = kernel.capture AND op.id = kernel.operator_slice
GROUP BY 1, 2 ORDER BY device_ns DESC LIMIT 20`,

  ranks: `SELECT rank, count(*) AS steps, avg(wall_ns) AS mean_ns, avg(computing_ns) AS computing_ns
FROM step WHERE wall_ns > 0
GROUP BY capture ORDER BY computing_ns DESC`,
};
