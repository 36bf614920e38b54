# Three workers are 20 ms away, there and back, and one of them needs 80 ms more for each batch.
# The loader steers round it while the other two have room, so a wide window gains nothing.
version: 1
name: A straggling worker
seconds: 4
warm_up_seconds: 8
repeats: 3

graph: {nodes: 20000, degree: 10, features: 16}
plan: {fanout: [5, 5], batch_size: 64}
flow: {memory: 64MiB}
trainer: {pace: steady, step_ms: 12}
workers:
  - {count: 2, threads: 2, delay_ms: 10}
  - {count: 1, threads: 2, delay_ms: 10, slow_ms: 80}

policies:
  - window: [2, 4, 8, 16, 32, self-tuning]
  - {window: 4, unordered: true}
