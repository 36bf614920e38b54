# The trainer takes 40 ms a step, and a batch takes a few. Every window keeps it fed,
# so what a wide one adds is memory: the budget has room for all 16 batches.
version: 1
name: A slow trainer
seconds: 4
warm_up_seconds: 5
repeats: 3

graph: {nodes: 50000, degree: 10, features: 64}
plan: {fanout: [10, 5], batch_size: 128}
flow: {threads: 2, memory: 256MiB}
trainer: {pace: steady, step_ms: 40}

policies:
  - window: [1, 2, 4, 8, 16, self-tuning]
