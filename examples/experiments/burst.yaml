# Events make 20 batches a second, and 200 in the first half second of every two. The trainer can take
# 100 a second from a worker that is 40 ms away, there and back, if the window covers that distance.
version: 1
name: A burst of events
seconds: 4
warm_up_seconds: 8
repeats: 3

graph: {nodes: 20000, degree: 10, features: 16}
plan: {fanout: [5], negatives: 1, batch_size: 32}
flow: {memory: 64MiB}
events: {rate: 640, burst_rate: 6400, every_seconds: 2, burst_seconds: 0.5}
trainer: {pace: steady, step_ms: 10}
workers:
  - {threads: 2, delay_ms: 20}

policies:
  - window: [1, 2, 4, 8, 16, self-tuning]
  - {window: self-tuning, lag: latest}
